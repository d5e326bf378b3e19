// Exact coverage. Vertices are snapped to 1/256 of a pixel and tested with integer edge functions under the top-left
// rule, so a pixel on a shared edge belongs to exactly one triangle.
#pragma once

#include "math/lanes.h"
#include "math/rect.h"
#include "math/vec.h"

namespace scanlight {

inline constexpr int kSubpixelBits = 8;
/// Snapped coordinates stay within this many pixels of the picture's corner, which keeps edge steps under 2^24.
inline constexpr float kGuardBandPx = 30000;

/// Pixel centres fall on multiples of 256.
template <class F>
SL_HD Vec2<IntOf<F>> snap(const Vec2<F>& pixel) {
  constexpr float kScale = 1 << kSubpixelBits;
  return {round_to_int(fma(pixel.x, F(kScale), F(-kScale / 2))), round_to_int(fma(pixel.y, F(kScale), F(-kScale / 2)))};
}

template <class I>
struct SnappedTriangle {
  Vec2<I> a, b, c;

  /// The pixels whose centres lie within its bounds.
  SL_HD RectOf<I> pixels() const {
    constexpr int kRoundUp = (1 << kSubpixelBits) - 1;
    return {(min(a.x, min(b.x, c.x)) + kRoundUp) >> kSubpixelBits,
            (min(a.y, min(b.y, c.y)) + kRoundUp) >> kSubpixelBits, max(a.x, max(b.x, c.x)) >> kSubpixelBits,
            max(a.y, max(b.y, c.y)) >> kSubpixelBits};
  }

  /// Twice the area in a type T that holds it; negative if the camera sees the counter-clockwise side.
  template <class T>
  SL_HD T signed_area() const {
    return T(b.x - a.x) * T(c.y - a.y) - T(b.y - a.y) * T(c.x - a.x);
  }
};

/// value + step_x * x + step_y * y is at least 0 inside, for x and y in pixels from some first pixel.
template <class T>
struct Edge {
  T step_x, step_y, value;

  SL_HD T at(const T& x, const T& y) const { return value + step_x * x + step_y * y; }
};

template <class T>
struct Edges {
  Edge<T> edge[3];

  SL_HD auto covers(const T& x, const T& y) const {
    return (edge[0].at(x, y) | edge[1].at(x, y) | edge[2].at(x, y)) >= 0;
  }
};

/// T may be 32 bits wide if the triangle, with the first pixel, has bounds of at most 1,024 pixels in area.
template <class T, class I>
SL_HD Edges<T> make_edges(const SnappedTriangle<I>& triangle, const MaskOf<I>& negative_area, const I& first_x,
                          const I& first_y) {
  const auto make = [&](const Vec2<I>& from, const Vec2<I>& to) {
    const I step_x = select(negative_area, to.y - from.y, from.y - to.y);
    const I step_y = select(negative_area, from.x - to.x, to.x - from.x);
    const I excluded = select(step_x > 0 || (step_x == 0 && step_y > 0), I(0), I(1));
    const T value =
        T(step_x) * T((first_x << kSubpixelBits) - from.x) + T(step_y) * T((first_y << kSubpixelBits) - from.y);
    // Whole pixels change the value by multiples of 256, so its low bits cannot change a sign.
    return Edge<T>{T(step_x), T(step_y), (value - T(excluded)) >> kSubpixelBits};
  };
  return {{make(triangle.a, triangle.b), make(triangle.b, triangle.c), make(triangle.c, triangle.a)}};
}

}  // namespace scanlight
