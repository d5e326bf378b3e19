// Scratch folders and the optional folder of real data.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <random>
#include <string>

#include "base/file.h"
#include "scanlight/error.h"

namespace scanlight::test {

/// A path under SCANLIGHT_TEST_DATA, such as "data/points/autzen_trim.laz".
inline std::filesystem::path shared_path(const std::filesystem::path& relative) {
  const char* root = std::getenv("SCANLIGHT_TEST_DATA");
  return std::filesystem::path(root != nullptr ? root : "../shared") / relative;
}

#define SKIP_WITHOUT_SHARED_DATA()                                      \
  if (!std::filesystem::exists(::scanlight::test::shared_path("data"))) \
  GTEST_SKIP() << "SCANLIGHT_TEST_DATA names no folder of real data"

class ScratchFolder {
 public:
  ScratchFolder() { std::filesystem::create_directories(path_); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

  std::filesystem::path write(const std::filesystem::path& name, std::span<const std::byte> bytes) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    write_file(path_ / name, bytes);
    return path_ / name;
  }
  std::filesystem::path write(const std::filesystem::path& name, std::string_view text) const {
    return write(name, std::as_bytes(std::span(text)));
  }

 private:
  std::filesystem::path path_ =
      std::filesystem::temp_directory_path() / ("scanlight-test-" + std::to_string(std::random_device{}()));
};

/// EXPECT_THAT([&] { ... }, fails_with("cut short"))
inline auto fails_with(const std::string& words) { return testing::ThrowsMessage<Error>(testing::HasSubstr(words)); }

}  // namespace scanlight::test
