#pragma once

#include <filesystem>
#include <string>

#include "sensor/track.h"

namespace scanlight::io {

/// TUM, KITTI or CSV, known by content. `rate` times a KITTI file that has no times.txt beside it.
Track read_trajectory(const std::filesystem::path& path, double rate);

std::string tum_line(double time_s, const Affine3d& pose);

}  // namespace scanlight::io
