#pragma once

#include <limits>

#include "scanlight/settings.h"

namespace scanlight {

/// world_from_sensor or world_from_object, by rows: pose[row][column].
using Pose = std::array<std::array<double, 4>, 4>;

inline constexpr Pose kIdentity = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

/// The pose of an upright camera. Looking straight up or down, north is at the top of the picture.
SCANLIGHT_API Pose look_at(const Double3& eye, const Double3& target, Axis up = Axis::z);

/// In OpenCV's axes (x right, y down, z forward), with pixel centres at half-integers.
struct SCANLIGHT_API Camera {
  /// Of a picture's sides, after supersampling.
  static constexpr int kLargestSide = 16384;

  Projection projection = Projection::pinhole;
  int width = 0, height = 0;
  double fx = 0, fy = 0;  ///< Pixels; for an orthographic camera, pixels per metre.
  double cx = 0, cy = 0;
  double near = 0.01, far = std::numeric_limits<double>::infinity();  ///< Metres along z.

  /// `fov` is horizontal, in degrees.
  static Camera pinhole(int width, int height, double fov);
  /// The picture spans `view_width` metres.
  static Camera orthographic(int width, int height, double view_width);
};

struct PosedCamera {
  Camera camera;
  Pose pose = kIdentity;
};

}  // namespace scanlight
