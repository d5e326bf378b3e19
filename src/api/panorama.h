#pragma once

#include <filesystem>

#include "scene/world.h"

namespace scanlight {

/// Reads an equirectangular picture: PNG, JPEG, WebP or EXR.
Panorama load_panorama(const std::filesystem::path& path);

}  // namespace scanlight
