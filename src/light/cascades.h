#pragma once

#include <span>
#include <vector>

#include "light/shadow_maps.h"
#include "scene/world.h"

namespace scanlight {

/// An orthographic camera at the sun that draws one cascade.
struct SunView {
  int cascade;
  Lens lens;
  Affine3d world_from_camera;
};

struct CascadeLayout {
  ShadowMaps maps;  ///< Without their depths yet.
  std::vector<SunView> views;
};

/// Each cascade covers just the pixels that use it, and reaches towards the sun past every caster, in view or not.
CascadeLayout lay_out_cascades(const World& casters, const Lens& lens, const Affine3d& world_from_camera,
                               float texel_px, std::span<const DepthRange> blocks);

}  // namespace scanlight
