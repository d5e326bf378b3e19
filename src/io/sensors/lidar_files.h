#pragma once

#include "scanlight/lidar.h"

namespace scanlight::io {

/// A Velodyne YAML, Ouster JSON, Hesai CSV or Livox CSV file, with its rings numbered as its maker's driver does.
Lidar read_lidar(const std::filesystem::path& path);

}  // namespace scanlight::io
