#pragma once

#include <bit>
#include <cstddef>
#include <cstring>

namespace scanlight::io {

static_assert(std::endian::native == std::endian::little);

/// A little-endian value at a fixed place in a header or record, so that a reader and a writer share one layout.
template <class T>
struct Slot {
  std::size_t offset = 0;

  T get(const std::byte* record) const {
    T value;
    std::memcpy(&value, record + offset, sizeof(T));
    return value;
  }
  void put(std::byte* record, const T& value) const { std::memcpy(record + offset, &value, sizeof(T)); }
  constexpr std::size_t end() const { return offset + sizeof(T); }
};

}  // namespace scanlight::io
