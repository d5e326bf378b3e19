#pragma once

#include "io/common/text.h"
#include "io/ply/ply.h"
#include "io/splats/testing.h"

namespace scanlight::test {

class PlyTest : public testing::Test {
 protected:
  Collector read(std::string_view bytes, const io::ReadOptions& options = {}) {
    return collect(io::read_ply, folder.write("in.ply", bytes), options);
  }
  Collector read_text(const std::string& declarations, const std::string& data, const io::ReadOptions& options = {}) {
    return read("ply\nformat ascii 1.0\n" + declarations + "end_header\n" + data, options);
  }
  /// A declaration for each of the space-separated names.
  static std::string properties(std::string_view type, std::string_view names) {
    std::string lines;
    while (!names.empty()) lines += fmt::format("property {} {}\n", type, io::take_word(names));
    return lines;
  }
  static std::string vertices(std::uint64_t count) {
    return fmt::format("element vertex {}\n{}", count, properties("float", "x y z"));
  }

  ScratchFolder folder;
  std::filesystem::path out = folder / "out.ply";
};

}  // namespace scanlight::test
