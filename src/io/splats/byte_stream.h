// Reading compressed data piece by piece, so that it is never held whole.
#pragma once

#include <functional>
#include <memory>

#include "base/file.h"

namespace scanlight::io {

/// Bytes in a file or in memory.
struct ByteSource {
  std::filesystem::path name;  ///< For messages.
  std::uint64_t size = 0;
  std::function<void(std::uint64_t offset, std::span<std::byte> out)> read;
};

class ByteStream {
 public:
  enum class Codec { none, gzip, zstd };

  /// Decodes the range of `source` from `begin` to `end`. The source must outlive the stream.
  static std::unique_ptr<ByteStream> open(const ByteSource& source, Codec codec, std::uint64_t begin,
                                          std::uint64_t end);
  virtual ~ByteStream() = default;

  /// Fills `out`, or fails saying that the data is cut short.
  void read(std::span<std::byte> out);
  void skip(std::uint64_t count);
  /// What is left, of which there may be `max_count` bytes. Reaching the end verifies the checksum.
  Bytes read_rest(std::size_t max_count);

  /// A stream that goes on from here by itself; null for zstd, whose state cannot be copied.
  virtual std::unique_ptr<ByteStream> fork() = 0;

 protected:
  ByteStream(const ByteSource& source, std::uint64_t begin, std::uint64_t end)
      : source_(source), offset_(begin), end_(end) {}

  /// Decodes some of `in` into `out` and advances both. Returns whether the data says that it ends here.
  virtual bool decode(std::span<const std::byte>& in, std::span<std::byte>& out) = 0;
  bool has_unread_blocks() const { return offset_ < end_; }
  [[noreturn]] void fail_damaged(std::string_view reason) const;

 private:
  /// Returns how much of `out` was filled, which is less than all only at the end.
  std::size_t fill(std::span<std::byte> out);

  const ByteSource& source_;
  std::uint64_t offset_;  ///< Of the next block.
  std::uint64_t end_;
  Bytes block_;
  std::size_t used_ = 0;  ///< Of the block.
  bool ended_ = false;
};

}  // namespace scanlight::io
