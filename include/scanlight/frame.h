#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "scanlight/settings.h"

namespace scanlight {

/// What to render.
struct Outputs {
  ColorFormat color = ColorFormat::srgb8;
  bool depth = true;
};

/// One output for each view of a batch, as a dense array [count][height][width][channels] in the memory of the device
/// that rendered it. It stays valid for as long as it is held, and copies share it.
struct SCANLIGHT_API Pictures {
  int count = 0, height = 0, width = 0, channels = 0;
  bool is_float = false;  ///< float32, or else uint8.
  Device device = Device::cpu;
  std::shared_ptr<void> data;                      ///< Null if this output was not asked for.
  std::function<void(void* target)> copy_to_host;  ///< Set if the device is a GPU.

  std::size_t size() const { return static_cast<std::size_t>(count) * height * width * channels; }
  /// The same pictures in host memory; not a copy if they are there already.
  Pictures on_host() const;

  /// For pictures in host memory, of that type.
  std::span<const std::uint8_t> bytes() const;
  std::span<const float> floats() const;

  /// Writes one picture, whole or not at all. Colour goes to PNG and JPEG as 8-bit sRGB and to EXR and NPY as linear
  /// floats. Depth goes to EXR and NPY in metres, and to PNG as 16-bit millimetres, with 0 for no hit or beyond 65.535
  /// m.
  void save(const std::filesystem::path& path, int index = 0) const;
};

/// How save() would store colour under this name. Throws UsageError if it cannot.
SCANLIGHT_API ColorFormat color_format_for(const std::filesystem::path& path);
/// Throws UsageError if save() cannot store depth under this name.
SCANLIGHT_API void check_depth_name(const std::filesystem::path& path);

struct ViewStats {
  /// The primitives of the clusters that survived culling.
  std::uint64_t points = 0, splats = 0, triangles = 0;
  double pixel_error = 0;  ///< As asked, or as a point budget raised it.
};

struct Frame {
  Pictures color;
  Pictures depth;  ///< Metres along the optical axis; infinite where nothing is hit.
  std::vector<ViewStats> views;
  double milliseconds = 0;  ///< For the whole batch, from the call to finished outputs on the device.
  int passes = 0;
  std::uint64_t pages_read = 0;
  std::uint64_t resident_bytes = 0;
};

}  // namespace scanlight
