#pragma once

#include <cstdint>

namespace scanlight {

/// Scatters the bits of a counter, for choices that should look random and yet repeat.
inline std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 29)) * 0x9E3779B97F4A7C15;
  return (x ^ (x >> 32)) * 0xD1B54A32D192ED03 >> 16;
}

}  // namespace scanlight
