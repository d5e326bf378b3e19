#pragma once

#include <array>
#include <cmath>

#include "math/affine.h"
#include "scanlight/data.h"

namespace scanlight {

/// East, north and up as the columns of a rotation, in a frame whose up axis is `up`. With y up, north is -z, as
/// in glTF, and so it is with -y up, as in splat viewers.
inline Mat3d frame_from_level(Axis up) {
  switch (up) {
    case Axis::x: return {{0, 1, 0}, {0, 0, 1}, {1, 0, 0}};
    case Axis::minus_x: return {{0, 1, 0}, {0, 0, -1}, {-1, 0, 0}};
    case Axis::y: return {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}};
    case Axis::minus_y: return {{-1, 0, 0}, {0, 0, -1}, {0, -1, 0}};
    case Axis::minus_z: return {{1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
    case Axis::z: break;
  }
  return {};
}

/// The unit vector towards a compass bearing and an elevation.
inline Vec3d direction_from_angles(Axis up, double azimuth_deg, double elevation_deg) {
  const double azimuth = radians(azimuth_deg), elevation = radians(elevation_deg);
  return frame_from_level(up) *
         Vec3d{std::sin(azimuth) * std::cos(elevation), std::cos(azimuth) * std::cos(elevation), std::sin(elevation)};
}

/// Roll about x, then pitch about y, then yaw about z, all about fixed axes, as in ROS.
inline Mat3d rotation_from_angles(const Vec3d& roll_pitch_yaw_deg) {
  Mat3d rotation;
  for (int axis = 0; axis < 3; ++axis) {
    const double half = radians(roll_pitch_yaw_deg[axis]) / 2;
    Vec3d v;
    v[axis] = std::sin(half);
    rotation = rotation_from_quaternion(std::cos(half), v.x, v.y, v.z) * rotation;
  }
  return rotation;
}

/// A bound on how much `m` can lengthen a vector; exact for a rotation with a scale along each axis.
inline double largest_stretch(const Mat3d& m) {
  const auto gershgorin = [](const Mat3d& gram) { return max_component(abs(gram.x) + abs(gram.y) + abs(gram.z)); };
  return std::sqrt(min(gershgorin(transpose(m) * m), gershgorin(m * transpose(m))));
}

}  // namespace scanlight
