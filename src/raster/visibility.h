// A visibility buffer holds, for each pixel, the nearest sample's depth and identity in one 64-bit key. Depths are
// positive, so the smallest key wins, in whatever order samples arrive.
//
// Rasterizers hand their samples to a sink: sink(mask, x, y, depth_m, identity).
#pragma once

#include "exec/atomic.h"
#include "exec/executor.h"
#include "math/lanes.h"
#include "math/rect.h"

namespace scanlight {

SL_HD std::uint64_t visibility_key(float depth_m, int identity) {
  return std::uint64_t{static_cast<std::uint32_t>(as_int(depth_m))} << 32 | static_cast<std::uint32_t>(identity);
}
SL_HD float depth_of(std::uint64_t key) { return as_float(static_cast<int>(key >> 32)); }
SL_HD int identity_of(std::uint64_t key) { return static_cast<int>(key); }

/// One picture that many threads draw into.
struct AtomicSink {
  Span<std::uint64_t> keys;
  int width;

  /// Reads first: most samples lose, and a stale key can only be too large.
  SL_DEVICE void operator()(bool wanted, int x, int y, float depth_m, int identity) const {
    if (wanted && visibility_key(depth_m, identity) < keys[y * width + x]) likely(x, y, depth_m, identity);
  }
  /// For a sample that may well win: nothing is waited for.
  SL_DEVICE void likely(int x, int y, float depth_m, int identity) const {
    atomic_min(keys[y * width + x], visibility_key(depth_m, identity));
  }
};

struct VisibilityBuffer {
  Span<std::uint64_t> keys;
  Extent extent;

  SL_HD AtomicSink sink(int view) const {
    const std::int64_t size = std::int64_t{extent.width} * extent.height;
    return {{keys.slice(view * size, size), size}, extent.width};
  }
};

/// Each active lane walks its own rectangle, calling visit(active, x, y), until the last is done.
template <class I, class Visit>
SL_HD void walk_pixels(MaskOf<I> active, const RectOf<I>& rect, const Visit& visit) {
  I x = rect.x0, y = rect.y0;
  while (any(active)) {
    visit(active, x, y);
    const MaskOf<I> row_ends = x >= rect.x1;
    x = select(row_ends, rect.x0, x + 1);
    y = select(row_ends, y + 1, y);
    active = active && y <= rect.y1;
  }
}

}  // namespace scanlight
