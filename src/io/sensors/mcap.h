// An indexed MCAP file with the profile ros2.
#pragma once

#include <map>
#include <memory>

#include "base/file.h"

namespace scanlight::io {

/// Bytes in order, of which large blocks are held where they lie.
class Rope {
 public:
  template <class T>
    requires std::is_arithmetic_v<T>
  Rope& operator<<(T number) {
    return add(as_text(std::as_bytes(std::span(&number, 1))));
  }
  Rope& add(std::string_view bytes);
  Rope& add(const Rope& other);
  Rope& hold(std::shared_ptr<const void> owner, std::string_view bytes);

  std::uint64_t size() const { return size_; }
  std::vector<std::string_view> pieces() const;

 private:
  struct Piece {
    std::string own;
    std::shared_ptr<const void> owner;
    std::string_view held;  ///< Follows `own`.
  };
  std::vector<Piece> pieces_;
  std::uint64_t size_ = 0;
};

struct McapChannel {
  std::string topic, type, definition, qos;
};

struct McapMessage {
  int channel = 0;  ///< Its place in the writer's list.
  std::uint32_t sequence = 0;
  Rope data;
};

/// Messages of one time, on different channels, ready to be written. Any thread may make one.
struct McapChunk {
  McapChunk(std::uint64_t time_ns, const std::vector<McapMessage>& messages, bool compressed);

  std::uint64_t time_ns, plain_bytes = 0;
  std::string_view compression;
  Rope records;
  std::map<int, std::uint64_t> offsets;  ///< Of each channel's message.
};

/// Nothing appears under the file's name before finish().
class McapWriter {
 public:
  McapWriter(const std::filesystem::path& path, const std::vector<McapChannel>& channels);

  /// In order of time.
  void add(const McapChunk& chunk);
  /// Returns the file's size.
  std::uint64_t finish();

 private:
  void write(const Rope& rope);

  OutputFile file_;
  Rope schemas_, channels_, chunk_index_;
  std::vector<std::uint64_t> counts_;
  std::uint16_t schema_count_ = 0;
  std::uint32_t chunk_count_ = 0;
  std::uint64_t start_ns_ = 0, end_ns_ = 0;
};

}  // namespace scanlight::io
