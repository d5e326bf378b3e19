#pragma once

#include <map>
#include <nlohmann/json.hpp>

#include "base/file.h"
#include "io/meshes/glb_layout.h"
#include "math/box.h"
#include "scanlight/data.h"

namespace scanlight::io::gltf {

using Json = nlohmann::json;

/// Where to measure float32 positions from. Data around the origin stays as it is.
Vec3d origin_for(const Box3d& bounds_m);

/// The JSON of a GLB file and the layout of its binary chunk.
class GlbBuilder {
 public:
  enum class Target { none = 0, vertices = 34962, indices = 34963 };

  explicit GlbBuilder(std::filesystem::path path) : path_(std::move(path)) {}

  /// Appends to a top-level array, such as "nodes", and returns the index.
  std::size_t add(const char* array, Json item);
  /// The same, unless an equal item is there already.
  std::size_t add_once(const char* array, const Json& item);
  Json& at(const char* array, std::size_t index) { return root_[array][index]; }
  /// Adds an extension's object to `holder`, and declares it.
  void extend(Json& holder, const char* extension, Json contents);
  Json& extension_of_file(const char* extension) { return root_["extensions"][extension]; }

  /// The size of the binary chunk so far, which is where the next view starts.
  std::uint64_t binary_bytes() const { return binary_bytes_; }
  /// Fails once the file would be too large.
  std::size_t add_view(std::uint64_t bytes, Target target);
  /// An accessor with a view of its own.
  std::size_t add_accessor(Component component, std::size_t width, std::uint64_t count, Target target);
  /// These also keep the data, for a file that is written at once by binary().
  std::size_t add_bytes(std::span<const std::byte> bytes);
  template <class T>
  std::size_t add_array(Component component, std::size_t width, const std::vector<T>& values, Target target) {
    const std::size_t accessor =
        add_accessor(component, width, values.size() * sizeof(T) / width / component_bytes(component), target);
    keep(std::as_bytes(std::span(values)));
    return accessor;
  }
  const Bytes& binary() const { return binary_; }
  void set_bounds(std::size_t accessor, const Box<float>& bounds);
  void set_scene(const std::vector<std::size_t>& roots, Axis up);

  /// Everything that precedes the binary chunk's data, padded to `least_bytes`, a multiple of 4.
  Bytes head(std::size_t least_bytes = 0);

 private:
  void keep(std::span<const std::byte> bytes);
  void check_size(std::uint64_t bytes) const;

  std::filesystem::path path_;
  Json root_ = {{"asset", {{"version", "2.0"}, {"generator", "scanlight"}}}};
  std::map<std::pair<std::string, std::string>, std::size_t> known_items_;  ///< By array and text.
  std::uint64_t binary_bytes_ = 0;
  Bytes binary_;
};

}  // namespace scanlight::io::gltf
