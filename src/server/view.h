#pragma once

#include "scanlight/scene.h"
#include "server/message.h"
#include "server/pacer.h"

namespace scanlight::server {

enum class Mode { color, depth, normals, labels, levels, culled };

/// What one page looks at.
struct View {
  std::uint64_t id = 0;
  Shot shot;  ///< Has an eye and a target.
  Mode mode = Mode::color;
  Shot subject;             ///< The one whose culling is shown.
  double clock_s = 0;       ///< Added to the scene's.
  double eye_height_m = 0;  ///< Of a walker; otherwise 0.

  /// Throws for a view that cannot be drawn, or is too large.
  static View from(const Json& message);

  Pose pose(Axis up) const;
  PosedCamera subject_camera(Axis up, const Quality& quality) const;
  /// Sees just the same, with fewer pixels if the quality says so.
  Camera camera(const Quality& quality = {}) const;
  /// The scene's, as this view needs them. Without a quality, for a finished picture.
  Settings settings(const Scene& scene, const std::optional<Quality>& quality = {}) const;
};

}  // namespace scanlight::server
