#pragma once

#include <filesystem>
#include <limits>
#include <span>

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
  double fx = 0, fy = 0;  ///< Pixels; per metre if orthographic, and per radian if equirectangular.
  double cx = 0, cy = 0;
  double near = 0.01, far = std::numeric_limits<double>::infinity();  ///< Metres along z.
  /// In OpenCV's order: k1, k2, p1, p2, k3, k4, k5, k6 for a pinhole, and k1 to k4 for a fisheye.
  std::array<double, 8> distortion{};
  double readout = 0;  ///< Seconds from the top of the picture to its bottom; 0 for a global shutter.

  /// `fov` is horizontal, in degrees.
  static Camera pinhole(int width, int height, double fov);
  /// The picture spans `view_width` metres.
  static Camera orthographic(int width, int height, double view_width);
  /// Equidistant, until it is given a distortion.
  static Camera fisheye(int width, int height, double fov);
  /// The whole sphere, with z in the middle.
  static Camera equirectangular(int width, int height);
  /// Reads a ROS or OpenCV calibration in YAML.
  static Camera load(const std::filesystem::path& path);
  /// The lens of a shot, whose eye and target play no part.
  static Camera of(const Shot& shot);

  /// The pixels at which points in the camera's frame appear; not a number where the lens cannot show one.
  std::vector<std::array<double, 2>> project(std::span<const Double3> points) const;
  /// The unit directions in which pixels look; not a number beyond what the lens can show.
  std::vector<Double3> directions(std::span<const std::array<double, 2>> pixels) const;

  friend bool operator==(const Camera&, const Camera&) = default;
};

struct PosedCamera {
  Camera camera;
  Pose pose = kIdentity;
  std::string name;  ///< Of its picture, if it comes from a file.
};

/// Reads a COLMAP model (its folder or any of its files), nerfstudio's transforms.json or the cameras.json of 3DGS.
SCANLIGHT_API std::vector<PosedCamera> load_cameras(const std::filesystem::path& path);

}  // namespace scanlight
