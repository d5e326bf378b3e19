#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "scanlight/culling.h"
#include "scanlight/settings.h"

namespace scanlight {

/// From xyz to return_index, they are for the lists of a sweep.
enum class Content {
  color,
  depth,
  normals,
  labels,
  filled,
  range,
  intensity,
  xyz,
  ring,
  time,
  return_index,
  ambient_occlusion
};

/// Memory of the caller's that takes an output. It is dense, has just the output's size, and must outlive the result.
struct Destination {
  Content content = Content::color;
  void* data = nullptr;
  std::size_t bytes = 0;
  Device device = Device::cpu;
};

/// What to render.
struct Outputs {
  ColorFormat color = ColorFormat::srgb8;
  bool depth = true;
  bool normals = false, labels = false, filled = false, range = false;
  std::vector<Destination> into;
  /// If not, pages are read in the background, and until one is there its part is drawn coarser.
  bool wait_for_pages = true;
  bool ambient_occlusion = false;
};

enum class SampleType { uint8, uint16, float32 };

/// One output for each view of a batch, as a dense array [count][height][width][channels] in the memory of the device
/// that rendered it. It stays valid for as long as it is held, and copies share it.
struct SCANLIGHT_API Pictures {
  int count = 0, height = 0, width = 0, channels = 0;
  Content content = Content::color;
  SampleType type = SampleType::uint8;
  Device device = Device::cpu;
  std::shared_ptr<void> data;                                  ///< Null if this output was not asked for.
  std::function<void(void* target)> copy_to_host;              ///< Set if the device is a GPU.
  std::function<void(std::uintptr_t stream)> wait_for_stream;  ///< Likewise.

  std::size_t size() const { return static_cast<std::size_t>(count) * height * width * channels; }
  std::size_t size_bytes() const { return size() << static_cast<int>(type); }
  /// The same pictures in host memory; not a copy if they are there already.
  Pictures on_host() const;
  /// The same pictures, for work on a CUDA stream: once they are released, their memory is not reused before that
  /// stream has done what it holds by then. The stream must outlive them.
  Pictures used_on(std::uintptr_t stream) const;

  /// For pictures in host memory, of that type.
  std::span<const std::uint8_t> bytes() const;
  std::span<const std::uint16_t> shorts() const;
  std::span<const float> floats() const;

  /// Writes one picture, whole or not at all, as PNG, JPEG, EXR or NPY. docs/rendering.md says how each holds what.
  void save(const std::filesystem::path& path, int index = 0) const;
};

/// How save() would store colour under this name. Throws UsageError if it cannot.
SCANLIGHT_API ColorFormat color_format_for(const std::filesystem::path& path);
/// Throws UsageError if save() cannot store this content under this name.
SCANLIGHT_API void check_picture_name(const std::filesystem::path& path, Content content);

struct ViewStats {
  /// The primitives of the clusters that survived culling.
  std::uint64_t points = 0, splats = 0, triangles = 0;
  double pixel_error = 0;  ///< As asked, or as a budget raised it.
  CullStats culled{};
};

struct Frame {
  Pictures color;
  Pictures depth;              ///< Metres along the optical axis; infinite where nothing is hit.
  Pictures normals;            ///< Unit vectors in the world's axes that face the camera; zero where nothing is hit.
  Pictures labels;             ///< Of the objects, in 16 bits; 0 where nothing is hit.
  Pictures filled;             ///< 255 where a hole among solid points was filled, and otherwise 0.
  Pictures range;              ///< Metres along the ray; infinite where nothing is hit.
  Pictures ambient_occlusion;  ///< From 0 where a surface is enclosed to 1 where it is open, or nothing is hit.
  std::vector<ViewStats> views;
  double milliseconds = 0;  ///< For the whole batch, from the call to finished outputs on the device.
  int passes = 0;
  std::uint64_t pages_read = 0;
  std::uint64_t pages_pending = 0;  ///< Those that were not waited for, and that a later frame will have.
  std::uint64_t resident_bytes = 0;
  /// The most by which the count of some live splats exceeded their capacity, to which it was clamped.
  std::uint64_t splats_over_capacity = 0;
};

}  // namespace scanlight
