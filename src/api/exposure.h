#pragma once

#include "api/scene_state.h"

namespace scanlight {

/// Where a camera stands for each picture of a batch, and perhaps when.
struct Stations {
  std::span<const Affine3d> world_from_cameras;
  const Track* track = nullptr;
  std::span<const double> times_s;  ///< Empty without a track.
};

/// Renders through any lens and shutter.
Frame expose(const std::shared_ptr<Scene::State>& scene, const Camera& camera, const Stations& stations,
             const Outputs& outputs, const Settings& settings, Inquiry* inquiry = nullptr);

}  // namespace scanlight
