#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "base/file.h"

struct zip;

namespace scanlight::io {

/// A SOG description and the files that it names, which are beside it in a zip archive or in a folder.
class SogBundle {
 public:
  /// `file` is the archive or the description.
  explicit SogBundle(const InputFile& file);

  const std::filesystem::path& path() const { return path_; }
  /// JSON.
  const Bytes& description() const { return description_; }
  Bytes read(const std::string& name);
  /// The size on disk of everything read so far.
  std::uint64_t stored_bytes() const { return stored_bytes_; }

 private:
  Bytes extract(const std::string& name, std::uint64_t max_bytes);

  std::filesystem::path path_;
  std::uint64_t stored_bytes_;
  std::uint64_t extracted_bytes_ = 0;
  std::shared_ptr<zip> archive_;  ///< Null for a folder.
  Bytes description_;
};

}  // namespace scanlight::io
