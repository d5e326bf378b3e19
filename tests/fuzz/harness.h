// What fuzz targets share. A reader may refuse its input with scanlight::Error; anything else is a bug.
#pragma once

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <span>
#include <string>

#include "io/common/reader.h"
#include "scanlight/error.h"

/// Starts the definition of a fuzz target, whose body sees the input as `bytes`.
#define SCANLIGHT_FUZZ(bytes)                                                                            \
  static void fuzz_one(std::span<const std::byte>);                                                      \
  extern "C" __attribute__((visibility("default"))) int LLVMFuzzerTestOneInput(const std::uint8_t* data, \
                                                                               std::size_t size) {       \
    fuzz_one(std::as_bytes(std::span(data, size)));                                                      \
    return 0;                                                                                            \
  }                                                                                                      \
  static void fuzz_one(std::span<const std::byte>(bytes))

namespace scanlight::fuzz {

/// Discards what it gets, after checking that the arrays of a batch agree in length.
class DiscardingSink final : public io::Sink {
 public:
  void add(Points points) override {
    const std::size_t count = points.positions.size();
    for (const std::size_t size :
         {points.colors.size(), points.intensities.size(), points.classes.size(), points.normals.size()}) {
      require(size == 0 || size == count);
    }
  }
  void add(Splats splats) override {
    const std::size_t count = splats.positions.size();
    require(splats.scales.size() == count && splats.rotations.size() == count && splats.opacities.size() == count);
    require(splats.sh.size() == count * (splats.sh_degree + 1) * (splats.sh_degree + 1));
  }
  void add(io::Model model) override {
    for (const Mesh& mesh : model.meshes) {
      for (const auto& triangle : mesh.triangles) {
        for (const std::uint32_t corner : triangle) require(corner < mesh.positions.size());
      }
    }
  }

 private:
  static void require(bool condition) {
    if (!condition) std::abort();
  }
};

/// Writes a file in a folder that lasts as long as the process, and returns its path.
inline std::filesystem::path write(const std::filesystem::path& name, std::span<const std::byte> bytes) {
  static const struct Folder {
    std::filesystem::path path =
        std::filesystem::temp_directory_path() / ("scanlight-fuzz-" + std::to_string(getpid()));
    ~Folder() {
      std::error_code ignored;
      std::filesystem::remove_all(path, ignored);
    }
  } folder;
  const std::filesystem::path path = folder.path / name;
  std::filesystem::create_directories(path.parent_path());
  // Some file systems flush to disk when a rename replaces a file.
  std::filesystem::remove(path);
  write_file(path, bytes);
  return path;
}

/// Gives `bytes` to a reader as a file called `name`.
template <class Reader>
void read(Reader reader, const std::filesystem::path& name, std::span<const std::byte> bytes,
          const io::ReadOptions& options = {}) {
  const InputFile file(write(name, bytes));
  DiscardingSink sink;
  try {
    reader(file, options, sink);
  } catch (const Error&) {
    return;
  }
}

}  // namespace scanlight::fuzz
