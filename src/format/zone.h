#pragma once

#include <string>

#include "math/affine.h"

namespace scanlight {

/// A cell or a portal: a box that may be turned, and flat.
struct Zone {
  std::string name;
  bool is_portal = false;
  Affine3d frame;  ///< To the frame that it stands in, from its centre and axes, which are of unit length.
  Vec3d half_m;

  /// The same zone in another frame.
  Zone transformed(const Affine3d& new_from_old) const {
    const auto [axes, centre_m] = new_from_old * frame;
    const Vec3d scale{length(axes.x), length(axes.y), length(axes.z)};
    return {name, is_portal, {{axes.x / scale.x, axes.y / scale.y, axes.z / scale.z}, centre_m}, half_m * scale};
  }
};

}  // namespace scanlight
