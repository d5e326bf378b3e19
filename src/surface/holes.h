// Hidden point removal in screen space. Where discs leave a gap, the pixel is empty or shows something that lies behind
// the surface. A pixel is in such a gap if, along two or more lines through it, there are nearer discs on both sides
// that all but touch. Outlines have nearer discs on one side only, and real openings are wider than discs.
#pragma once

#include "surface/disc_blend.h"

namespace scanlight {

/// Reads a layer around some pixels of one row. Every plane has kPadding words to spare before and after it.
template <class Index>
struct Neighbourhood {
  using F = FloatOf<Index>;
  static constexpr int kFarthest = 32, kPadding = 2 * kFarthest;

  const GBuffer& row;  ///< Starts at the pixels' own row and at the picture's first column.
  const Index& x;
  int left, y;  ///< Of that start, in the layer.

  /// Infinite beyond the layer.
  SL_HD F depth_m(int dx, int dy) const {
    if (y + dy < 0 || y + dy >= row.extent.height) return kInfinity;
    const IntOf<F> column = indices(x) + (left + dx);
    return select(column >= 0 && column < row.extent.width && in_use(x), fetch(row.depth_m + offset(dx, dy), x),
                  F(kInfinity));
  }
  /// These two mean something only where the depth is finite.
  SL_HD F radius_m(int dx, int dy) const { return DiscTag::radius_m(fetch(row.tag + offset(dx, dy), x)); }
  SL_HD Vec3<F> normal(int dx, int dy) const {
    return normalize(unpack_direction<GBuffer::kNormalBits>(fetch(row.normal + offset(dx, dy), x)));
  }

 private:
  SL_HD int offset(int dx, int dy) const {
    return (clamp(y + dy, 0, row.extent.height - 1) - y) * row.extent.width + dx;
  }
};

/// The first disc in a direction that is clearly in front of a pixel.
template <class F>
struct Rim {
  F distance_px = 0, depth_m = kInfinity, radius_m = 0;

  template <class Index>
  SL_HD Rim(const Lens& lens, const Neighbourhood<Index>& around, const MaskOf<F>& wanted, const F& own_depth_m,
            const F& enclosing_m, int dx, int dy) {
    // What shows through the gap may slope steeply towards the eye, and must not be taken for the rim.
    const F farthest_m = fma(own_depth_m, F(0.75F), enclosing_m * 0.25F);
    for (int step = 1; step <= around.kFarthest && any(wanted && depth_m == kInfinity); step += (step + 1) / 2) {
      const F there_m = around.depth_m(dx * step, dy * step), radius = around.radius_m(dx * step, dy * step);
      // More than the inside of a crease would explain.
      const F lead_m = fma(lens.metres_per_pixel(there_m), F(2.0F * static_cast<float>(step)), radius * 1.5F);
      const MaskOf<F> found = depth_m == kInfinity && there_m + lead_m < own_depth_m && there_m < farthest_m;
      distance_px = select(found, F(static_cast<float>(step)), distance_px);
      radius_m = select(found, radius, radius_m);
      depth_m = select(found, there_m, depth_m);
    }
  }
};

/// The depth at which the surface crosses the pixels that lie in a gap, and infinity for the others.
template <class Index, class F = FloatOf<Index>>
SL_HD F find_holes(const Lens& lens, const SolidOptions& options, const Neighbourhood<Index>& around,
                   const F& own_depth_m) {
  // On a plane or anything convex, no pixel has nearer ones on both sides. That settles nearly all, and cheaply.
  F enclosing_m = kInfinity;
  const F lead_m =
      select(own_depth_m < kInfinity, fma(around.radius_m(0, 0), F(0.5F), lens.metres_per_pixel(own_depth_m)), F(0));
  constexpr int kReach = 16;
  const auto look = [&](const auto& depth_m) {
    SL_UNROLL
    for (int step = 1; step <= kReach; step *= 2) {
      enclosing_m = min(enclosing_m, max(depth_m(-step, 0), depth_m(step, 0)));
      enclosing_m = min(enclosing_m, max(depth_m(0, -step), depth_m(0, step)));
    }
  };
  options.guard_px >= kReach
      ? look([&](int dx, int dy) { return fetch(around.row.depth_m + (dy * around.row.extent.width + dx), around.x); })
      : look([&](int dx, int dy) { return around.depth_m(dx, dy); });
  MaskOf<F> wanted = enclosing_m + lead_m < own_depth_m && in_use(around.x);
  if (!options.remove_hidden) wanted = wanted && own_depth_m == kInfinity;

  F lines = 0, nearness = 0;
  for (int line = 0; line < 4 && any(wanted); ++line) {
    const int dx = line == 1 ? 0 : 1, dy = line == 0 ? 0 : line == 3 ? -1 : 1;
    const Rim<F> a(lens, around, wanted, own_depth_m, enclosing_m, dx, dy),
        b(lens, around, wanted && a.depth_m < kInfinity, own_depth_m, enclosing_m, -dx, -dy);
    const F span_px = a.distance_px + b.distance_px, pixel_m = lens.metres_per_pixel(min(a.depth_m, b.depth_m));
    // The gap itself is a pixel narrower than the span, and a gap of one pixel may be as narrow as any.
    const F open = max(span_px - 2.0F, F(0)) * reciprocal(span_px), step_m = abs(a.depth_m - b.depth_m);
    const F gap_squared = square(open) * (square(span_px * pixel_m) * (line < 2 ? 1.0F : 2.0F) + square(step_m));
    const F reach_m = (a.radius_m + b.radius_m) * 0.5F;
    const MaskOf<F> closes = wanted && max(a.depth_m, b.depth_m) < kInfinity &&
                             gap_squared <= square(reach_m * options.hole_size) &&
                             step_m <= fma(pixel_m, F(40), reach_m * 3.0F);
    const F between = lerp(lens.nearness(a.depth_m), lens.nearness(b.depth_m), a.distance_px * reciprocal(span_px));
    nearness = nearness + select(closes, between, F(0));
    lines = lines + select(closes, F(1), F(0));
    if (line == 1) wanted = wanted && lines > 0.0F;
  }
  return select(lines >= 2.0F, lens.nearness(nearness * reciprocal(max(lines, F(1)))), F(kInfinity));
}

}  // namespace scanlight
