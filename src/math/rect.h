#pragma once

#include <array>

#include "math/scalar.h"

namespace scanlight {

/// Pixels from (x0, y0) to (x1, y1), both included. I is int or a vector of them.
template <class I>
struct RectOf {
  I x0 = 0, y0 = 0, x1 = -1, y1 = -1;

  SL_HD I width() const { return x1 - x0 + 1; }
  SL_HD I height() const { return y1 - y0 + 1; }
  SL_HD I area() const { return width() * height(); }
  SL_HD auto empty() const { return min(x1 - x0, y1 - y0) < 0; }

  template <class J>
  SL_HD auto contains(const J& x, const J& y) const {
    return x >= x0 && x <= x1 && y >= y0 && y <= y1;
  }
  SL_HD RectOf clipped_to(const RectOf<int>& other) const {
    return {max(x0, I(other.x0)), max(y0, I(other.y0)), min(x1, I(other.x1)), min(y1, I(other.y1))};
  }
  SL_HD auto overlaps(const RectOf<int>& other) const { return !clipped_to(other).empty(); }
  /// The tiles of 2^x_bits by 2^y_bits pixels that this touches.
  SL_HD RectOf tiles(int x_bits, int y_bits) const { return {x0 >> x_bits, y0 >> y_bits, x1 >> x_bits, y1 >> y_bits}; }
};

using Rect = RectOf<int>;

/// Cuts the longer side, which is longer than `step`, at a multiple of `step` from its start.
inline std::array<Rect, 2> halves_of(const Rect& rect, int step) {
  std::array halves{rect, rect};
  const int first = ceil_div(max(rect.width(), rect.height()), step) / 2 * step;
  if (rect.width() >= rect.height()) {
    halves[0].x1 = (halves[1].x0 += first) - 1;
  } else {
    halves[0].y1 = (halves[1].y0 += first) - 1;
  }
  return halves;
}

}  // namespace scanlight
