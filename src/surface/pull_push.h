// Pull-push interpolation (Gortler et al. 1996). Pull makes ever coarser copies of a layer, each from what the one
// below knows. Push fills a pixel from the finest copies that know something near it.
#pragma once

#include "surface/disc_blend.h"

namespace scanlight {

/// Makes one level from the one below. A cell takes the nearest surface among its four parts. For the ground, its
/// `depth_m` is instead the mean of how far those parts that are low enough lie below the height of the forced fill.
struct Pull {
  Lens lens;  ///< Of the layer.
  Span<const View> views;
  GBuffer fine, coarse;
  int level;  ///< Of `fine`; 0 is the layer.
  bool ground;

  template <class Index>
  SL_HD void operator()(const Index& x, int y, int view) const {
    using F = FloatOf<Index>;
    using I = IntOf<Index>;
    const GBuffer from = fine.from(view, 0), out = coarse.from(view, y);
    I parts[4], nearest = 0;
    F values[4], least = kInfinity;
    SL_UNROLL
    for (int i = 0; i < 4; ++i) {
      const I column = min((indices(x) << 1) + i % 2, I(fine.extent.width - 1));
      const int row = min(2 * y + i / 2, fine.extent.height - 1);
      parts[i] = column + row * fine.extent.width;
      values[i] = fetch(from.depth_m, parts[i]);
      if (ground && level == 0) {
        const F below_m =
            -(dot(lens.position_m(column, I(row), values[i]), cast<F>(views[view].up)) + views[view].above_fill_m);
        values[i] = select(values[i] < kInfinity && below_m >= 0.0F, below_m, F(kInfinity));
      }
      nearest = select(values[i] < least, parts[i], nearest);
      least = min(least, values[i]);
    }
    if (all(least == kInfinity)) return put(out.depth_m, x, least);

    const I tag = fetch(from.tag, nearest);
    const F farthest = ground ? F(1e30F) : least + same_surface_m(lens, least, tag, level);
    F count = 0, sum = 0;
    Vec3<F> color;
    SL_UNROLL
    for (int i = 0; i < 4; ++i) {
      const MaskOf<F> counts = values[i] <= farthest && values[i] < kInfinity;
      count = count + select(counts, F(1), F(0));
      sum = sum + select(counts, values[i], F(0));
      color = color + Albedo::srgb(select(counts, fetch(from.albedo, parts[i]), I(0)));
    }
    const F scale = reciprocal(max(count, F(1)));
    put(out.depth_m, x, select(count > 0.0F, sum * scale, F(kInfinity)));
    put(out.albedo, x, Albedo::pack(color * scale, Shading::unlit));
    put(out.normal, x, fetch(from.normal, nearest));
    put(out.tag, x, tag);
  }

  /// How much the depths of neighbouring cells of a level may differ on one surface.
  template <class F>
  SL_HD static F same_surface_m(const Lens& lens, const F& depth_m, const IntOf<F>& tag, int level) {
    return fma(lens.metres_per_pixel(depth_m), F(static_cast<float>(6 << level)), DiscTag::band_m(tag) * 2.0F);
  }
};

/// The levels above a layer, which lie one after another in the same planes.
struct Pyramid {
  GBuffer planes;  ///< With the layer's extent.
  int levels = 0;

  /// From 1 to `levels`.
  SL_HD GBuffer level(int index) const {
    GBuffer result = planes;
    result.extent = halved(planes.extent);
    for (int i = 1; i < index; ++i) {
      result = result.from(result.extent.layers, 0);
      result.extent = halved(result.extent);
    }
    return result;
  }
  SL_HD static Extent halved(const Extent& extent) {
    return {ceil_div(extent.width, 2), ceil_div(extent.height, 2), extent.layers};
  }
  /// Cells in all of `levels`.
  static std::int64_t size(Extent extent, int levels) {
    std::int64_t cells = 0;
    for (int i = 0; i < levels; ++i) cells += (extent = halved(extent)).count();
    return cells;
  }
};

struct Pushed {
  float weight = 0;  ///< 0 if nothing is known near the pixel.
  float value = 0;
  Vec3f color, normal;
  int tag = 0;
};

/// Each level adds its four cells around the pixel, bilinearly, for as much as the finer ones left unknown. Only cells
/// near `depth_m` count, unless that is infinite.
template <class = void>
SL_RARE Pushed push(const Lens& lens, const Pyramid& pyramid, int view, int x, int y, float depth_m) {
  Pushed sum;
  for (int index = 1; index <= pyramid.levels && sum.weight < 0.99F; ++index) {
    const GBuffer level = pyramid.level(index).from(view, 0);
    const float scale = as_float((127 - index) << 23);
    const float u = fma(to_float(x) + 0.5F, scale, -0.5F), v = fma(to_float(y) + 0.5F, scale, -0.5F),
                unknown = 1 - sum.weight;
    for (int i = 0; i < 4; ++i) {
      const int column = floor_to_int(u) + i % 2, row = floor_to_int(v) + i / 2;
      const int cell =
          clamp(row, 0, level.extent.height - 1) * level.extent.width + clamp(column, 0, level.extent.width - 1);
      const float value = level.depth_m[cell];
      if (value == kInfinity) continue;
      const int tag = fetch(level.tag, cell);
      if (depth_m < kInfinity && abs(value - depth_m) > Pull::same_surface_m(lens, depth_m, tag, index)) continue;
      const float weight = unknown * (1 - abs(u - to_float(column))) * (1 - abs(v - to_float(row)));
      if (sum.weight == 0) sum.tag = tag;
      sum.weight += weight;
      sum.value = fma(value, weight, sum.value);
      sum.color = fma(Albedo::srgb(fetch(level.albedo, cell)), weight, sum.color);
      sum.normal = fma(level.normal_at(cell), weight, sum.normal);
    }
  }
  const float scale = reciprocal(max(sum.weight, 1e-20F));
  return {sum.weight, sum.value * scale, sum.color * scale, sum.normal, sum.tag};
}

}  // namespace scanlight
