// Common scanners, with their makers' nominal angles.
#pragma once

#include "scanlight/lidar.h"

namespace scanlight {

std::vector<std::string> lidar_preset_names();

/// Case, hyphens and underscores in the name do not matter.
std::optional<Lidar> lidar_preset(std::string_view name);

}  // namespace scanlight
