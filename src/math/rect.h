#pragma once

#include "math/scalar.h"

namespace scanlight {

/// Pixels from (x0, y0) to (x1, y1), both included. I is int or a vector of them.
template <class I>
struct RectOf {
  I x0 = 0, y0 = 0, x1 = -1, y1 = -1;

  SL_HD I width() const { return x1 - x0 + 1; }
  SL_HD I height() const { return y1 - y0 + 1; }
  SL_HD I area() const { return width() * height(); }
  SL_HD auto empty() const { return x1 < x0 || y1 < y0; }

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

}  // namespace scanlight
