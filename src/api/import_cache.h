// The user's cache of inputs that were too large for memory, as .scan files.
#pragma once

#include "scanlight/asset.h"

namespace scanlight {

/// SCANLIGHT_CACHE, else scanlight in XDG_CACHE_HOME, else in ~/.cache.
std::filesystem::path cache_folder();

/// Where the import of these files belongs. The name changes with their places, sizes and times, and with the settings.
std::filesystem::path cache_entry(const Paths& files, const LoadSettings& settings);

/// Marks an entry as just used, then removes the least recently used until the cache is within SCANLIGHT_CACHE_SIZE
/// (default 64G). That may remove this entry too; a file that is open stays readable.
void use_cache_entry(const std::filesystem::path& entry);

}  // namespace scanlight
