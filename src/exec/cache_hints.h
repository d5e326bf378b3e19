#pragma once

#include <cstdint>

#include "base/portable.h"

namespace scanlight {

inline constexpr int kCacheLineWords = 16;

/// Starts to bring a cache line near. Any address will do.
SL_DEVICE void prefetch(const void* address) {
#ifdef __CUDACC__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#else
  __builtin_prefetch(address);
#endif
}

/// Reads a word of the executor's memory that will not be needed again, so that it displaces nothing that will.
SL_DEVICE std::uint32_t load_once(const std::uint32_t* address) {
#ifdef __CUDACC__
  return __ldcs(address);
#else
  return *address;
#endif
}

}  // namespace scanlight
