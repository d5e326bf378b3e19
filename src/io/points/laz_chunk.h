// One chunk of LAZ, through laz-perf. That library trusts its input, so everything is checked or padded first.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "io/points/las_header.h"

namespace scanlight::io::las {

/// Thrown when compressed bytes run out or cannot be what they should.
struct DamagedLaz {};

/// Hands compressed bytes to laz-perf.
class LazInput {
 public:
  explicit LazInput(std::span<const std::byte> bytes) : rest_(bytes) {}

  std::span<const std::byte> take(std::uint64_t count);
  std::size_t remaining() const { return rest_.size(); }
  std::function<void(unsigned char*, std::size_t)> callback();

 private:
  std::span<const std::byte> rest_;
};

/// Takes compressed bytes from laz-perf.
std::function<void(const unsigned char*, std::size_t)> appender(Bytes& bytes);

/// Refuses the one start of an arithmetic code that would put the decoder outside its tables.
void check_code_start(std::span<const std::byte> code);

/// Decodes a chunk. Of the extended formats, only position, intensity, class and colour are filled in.
Records decode_chunk(const Header& header, std::span<const std::byte> bytes, std::uint64_t count);

/// The size and count of the chunk that starts `bytes`, without the help of a chunk table; the size is 0 if the chunk
/// is incomplete. `full_count` is how many points it should hold.
Block measure_chunk(const Header& header, std::span<const std::byte> bytes, std::uint64_t full_count);

Bytes encode_chunk(const PointFormat& format, std::span<const std::byte> records);

}  // namespace scanlight::io::las
