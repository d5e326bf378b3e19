#pragma once

#include <array>

#include "math/affine.h"

namespace scanlight {

/// w, x, y, z
using Quaternion = std::array<double, 4>;

/// `rotation` must not mirror.
Quaternion quaternion_of(const Mat3d& rotation);

struct Ellipsoid {
  std::array<float, 3> scales;    ///< The longest first.
  std::array<float, 4> rotation;  ///< w, x, y, z
};

/// What a finite matrix makes of the unit ball.
Ellipsoid ellipsoid_of(const Mat3d& shape);

}  // namespace scanlight
