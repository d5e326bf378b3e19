// Poses over time.
#pragma once

#include <optional>
#include <vector>

#include "math/ellipsoid.h"

namespace scanlight {

/// Of a matrix that is close to a rotation.
Quaternion unit_quaternion(const Mat3d& m);
inline Mat3d rotation_of(const Quaternion& q) { return rotation_from_quaternion(q[0], q[1], q[2], q[3]); }

/// Whether `m` is a rotation, but for the rounding of numbers that people type.
bool is_rotation(const Mat3d& m);

/// From a camera's axes to those of a rig or lidar that faces the same way.
inline constexpr Mat3d kBodyFromOptical{{0, -1, 0}, {0, 0, -1}, {1, 0, 0}};

struct Track {
  struct Key {
    double time_s = 0;
    Vec3d position_m;
    Quaternion rotation{1, 0, 0, 0};
  };

  std::vector<Key> keys;  ///< At least one, with rising times.
  Affine3d mount;         ///< Applies before them.

  double start_s() const { return keys.front().time_s; }
  double end_s() const { return keys.back().time_s; }

  /// Along straight lines and great circles between the keys, and still beyond them; without a time, at the first.
  /// `later_s` is added to the time without rounding to the steps of a Unix time.
  Affine3d at(const std::optional<double>& time_s, double later_s = 0) const;
};

}  // namespace scanlight
