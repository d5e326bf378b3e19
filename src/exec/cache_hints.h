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

/// Starts to copy such a word into a group's memory. It holds no register while it waits.
SL_DEVICE void start_copy(std::uint32_t* target, const std::uint32_t* source) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  std::uint64_t policy;
  asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
  asm volatile("cp.async.ca.shared.global.L2::cache_hint [%0], [%1], 4, %2;" ::"r"(
                   static_cast<unsigned>(__cvta_generic_to_shared(target))),
               "l"(source), "l"(policy));
#else
  *target = *source;
#endif
}
/// Waits for those of this thread.
SL_DEVICE void finish_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

}  // namespace scanlight
