#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "base/portable.h"

namespace scanlight {

/// An array in an executor's memory, as kernels see it. The checked executor verifies every index.
template <class T>
struct Span {
  T* data = nullptr;
  std::int64_t size = 0;

  SL_HD bool empty() const { return size == 0; }
  SL_HD T& operator[](std::int64_t index) const { return *slice(index, 1); }
  SL_HD Span<const T> read_only() const { return {data, size}; }

  /// The address of `count` elements.
  SL_HD T* slice(std::int64_t first, [[maybe_unused]] std::int64_t count) const {
#ifdef SL_CHECKED
    if (first < 0 || count < 0 || first + count > size) {
      std::fprintf(stderr, "a kernel reached %lld elements from %lld in a span of %lld\n",
                   static_cast<long long>(count), static_cast<long long>(first), static_cast<long long>(size));
      std::abort();
    }
#endif
    return data + first;
  }
};

}  // namespace scanlight
