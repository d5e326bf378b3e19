#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace scanlight {

using Bytes = std::vector<std::byte>;

/// A regular file, open for reading from any thread.
class InputFile {
 public:
  /// Fails if the file is missing, unreadable or not a regular file.
  explicit InputFile(std::filesystem::path path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  const std::filesystem::path& path() const { return path_; }
  std::uint64_t size() const { return size_; }

  /// Fills `out`, or fails saying that the file is cut short.
  void read(std::uint64_t offset, std::span<std::byte> out) const;
  /// The same; the range is checked before anything is allocated.
  Bytes read(std::uint64_t offset, std::uint64_t count) const;
  Bytes read_all() const { return read(0, size_); }

 private:
  void require(std::uint64_t offset, std::uint64_t count) const;

  std::filesystem::path path_;
  int descriptor_;
  std::uint64_t size_ = 0;
};

/// A file that appears under its name whole or not at all: it is written under a temporary name, which commit()
/// renames and the destructor removes.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  const std::filesystem::path& path() const { return path_; }
  /// How much append() has written.
  std::uint64_t size() const { return size_; }

  void append(std::span<const std::byte> bytes);
  void append(std::string_view text) { append(std::as_bytes(std::span(text))); }
  /// Safe from several threads on ranges that do not overlap.
  void write(std::uint64_t offset, std::span<const std::byte> bytes) const;
  /// What the file must survive once it has its name. Waiting for the disk is worth it only for costly files.
  enum class Durability { process_exit, power_loss };
  void commit(Durability durability = Durability::process_exit);

 private:
  std::filesystem::path path_;
  std::string temporary_path_;
  int descriptor_ = -1;
  bool unnamed_ = false;
  std::uint64_t size_ = 0;
};

void write_file(const std::filesystem::path& path, std::span<const std::byte> bytes);

/// The extension with its dot, in lower case.
std::string lower_extension(const std::filesystem::path& path);

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace scanlight
