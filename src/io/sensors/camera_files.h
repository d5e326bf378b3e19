// Cameras from other tools' files, converted to this library's conventions.
#pragma once

#include "scanlight/camera.h"

namespace scanlight::io {

/// As Camera::load().
Camera read_calibration(const std::filesystem::path& path);
/// As load_cameras().
std::vector<PosedCamera> read_cameras(const std::filesystem::path& path);
/// The folder holds cameras and images, as .bin or as .txt.
std::vector<PosedCamera> read_colmap_cameras(const std::filesystem::path& folder, bool binary);

/// A camera as ROS describes it, with pixel centres at integers.
struct RosIntrinsics {
  std::string model;
  std::vector<double> distortion;
  std::array<double, 9> matrix;
  std::array<double, 12> projection;

  explicit RosIntrinsics(const Camera& camera);
};

std::string calibration_text(const Camera& camera, std::string_view name);

}  // namespace scanlight::io
