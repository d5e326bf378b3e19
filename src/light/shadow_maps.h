// The sun's shadows, from one depth map for each doubling of distance.
//
// A map's texel is a power of two metres and its lattice is fixed in the world, so what it holds does not change as the
// camera moves; only which part of it is drawn does.
#pragma once

#include "exec/executor.h"
#include "math/packing.h"
#include "sensor/lens.h"
#include "surface/gbuffer.h"

namespace scanlight {

struct Cascade {
  const float* depths_m = nullptr;  ///< Null if no pixel needs this level.
  int width = 0, height = 0;
  Vec3f origin_m;  ///< Of its first texel's corner and of its depths, from the eye, in the light's axes.
  float texel_m = 0;
};

struct ShadowMaps {
  static constexpr int kMostLevels = 16;
  /// From this share of the way through a level's distances, it fades into the next.
  static constexpr float kFadeStart = 0.75F;

  int levels = 0;  ///< 0 for no shadows.
  int first_level = 0;
  float texel_px = 0;  ///< Level n serves the depths at which this many pixels span 2^n to 2^(n + 1) metres.
  Mat3f light_from_camera;
  Cascade cascades[kMostLevels];

  /// How much of the sun reaches a surface, 0 to 1. Its pixel's depth chooses the level.
  template <class F>
  SL_HD F sunlit(const Lens& lens, const MaskOf<F>& wanted, const Vec3<F>& position_m, const Vec3<F>& normal,
                 const F& depth_m) const {
    using I = IntOf<F>;
    if (levels == 0 || !any(wanted)) return 1;
    const I bits = max(as_int(lens.metres_per_pixel(depth_m) * texel_px) - ((127 + first_level) << 23), I(0));
    const I level = bits >> 23;
    const F fade = max((to_float(bit_field(bits, 0, 23)) * 0x1p-23F - kFadeStart) * (1 / (1 - kFadeStart)), F(0));
    const int first = smallest(select(wanted, level, I(levels)));
    const int last = min(largest(select(wanted, select(fade > 0.0F, level + 1, level), I(0))), levels - 1);
    const Vec3<F> point_m = cast<F>(light_from_camera) * position_m, facing = cast<F>(light_from_camera) * normal;
    F shade = 0;
    for (int i = first; i <= last; ++i) {
      const F weight = select(wanted && level == i, F(1) - fade, select(wanted && level + 1 == i, fade, F(0)));
      if (any(weight > 0.0F) && cascades[i].depths_m != nullptr)
        shade = fma(blocked(cascades[i], weight > 0.0F, point_m, facing), weight, shade);
    }
    return F(1) - shade;
  }

 private:
  /// Nine comparisons under a quadratic B-spline. Each is with the surface's own plane at that texel, so the bias can
  /// be under a texel at any slope.
  template <class F>
  SL_HD static F blocked(const Cascade& cascade, const MaskOf<F>& wanted, const Vec3<F>& point_m,
                         const Vec3<F>& normal) {
    const float texel_m = cascade.texel_m;
    const Vec3<F> p = fma(normal, F(0.6F * texel_m), point_m) - cast<F>(cascade.origin_m);
    const F u = clamp(p.x * reciprocal(texel_m), F(1), F(to_float(cascade.width) - 1.5F));
    const F v = clamp(p.y * reciprocal(texel_m), F(1), F(to_float(cascade.height) - 1.5F));
    const F s = u - floor(u), t = v - floor(v), per_tilt = reciprocal(max(-normal.z, F(0.15F))) * texel_m;
    const IntOf<F> centre = floor_to_int(v) * cascade.width + floor_to_int(u);
    const F lift_m = per_tilt * 0.6F;  // Along the light, from the surface to `p`.
    const auto spline = [](const F& f, int i) {
      return i < 0 ? square(F(1) - f) * 0.5F : i > 0 ? f * f * 0.5F : fma(f, F(1) - f, F(0.5F));
    };
    F sum = 0, highest_m = 0;
    Vec2<F> rise;
    SL_UNROLL
    for (int i = 0; i < 9; ++i) {
      const int dx = i % 3 - 1, dy = i / 3 - 1;
      const F deeper_m = fma(normal.x, F(to_float(dx) + 0.5F) - s, normal.y * (F(to_float(dy) + 0.5F) - t)) * per_tilt;
      const F ahead_m = p.z - fetch(cascade.depths_m + dy * cascade.width + dx, centre);
      sum = sum + select(ahead_m + min(deeper_m, F(0)) > 0.5F * texel_m, spline(s, dx) * spline(t, dy), F(0));
      const F height_m = max(ahead_m + deeper_m + lift_m, F(0));
      if (dx != 0) rise.x = dx > 0 ? rise.x + height_m : rise.x - height_m;
      if (dy != 0) rise.y = dy > 0 ? rise.y + height_m : rise.y - height_m;
      highest_m = max(highest_m, height_m);
    }
    const MaskOf<F> by_a_wall = wanted && sum < 0.999F && highest_m > 0.5F * texel_m;
    if (!any(by_a_wall)) return sum;
    return max(sum, select(by_a_wall, behind_wall(cascade, point_m - cast<F>(cascade.origin_m), normal, rise), F(0)));
  }

  /// The filter and the bias would let light through the foot of a thin wall. So the wall's plane is read from the
  /// texels that lie towards `rise`, and followed back to the point.
  template <class F>
  SL_HD static F behind_wall(const Cascade& cascade, const Vec3<F>& point_m, const Vec3<F>& normal,
                             const Vec2<F>& rise) {
    const float per_texel = reciprocal(cascade.texel_m);
    const Vec3<F> p = point_m * per_texel;
    const F step_x = with_sign_of(F(1), rise.x), step_y = with_sign_of(F(1), rise.y);
    const F x = clamp(floor(p.x) + step_x, F(1), F(to_float(cascade.width - 2)));
    const F y = clamp(floor(p.y) + step_y, F(1), F(to_float(cascade.height - 2)));
    const auto ahead = [&](const F& column, const F& row) {
      return p.z - fetch(cascade.depths_m, round_to_int(row) * cascade.width + round_to_int(column)) * per_texel;
    };
    const F corner = ahead(x, y), beside = ahead(x + step_x, y), below = ahead(x, y + step_y);
    const F dx = x + 0.5F - p.x, dy = y + 0.5F - p.y;
    const F here = corner - (beside - corner) * step_x * dx - (below - corner) * step_y * dy;
    const auto height = [&](const F& there, const F& right, const F& down) {
      return fma(normal.x, right, fma(normal.y, down, -normal.z * there));
    };
    const F lowest = min(height(corner, dx, dy), min(height(beside, dx + step_x, dy), height(below, dx, dy + step_y)));
    const Vec3<F> wall{(corner - beside) * step_x, (corner - below) * step_y, F(-1)};
    const MaskOf<F> is_wall = lowest > 0.0F && abs(ahead(x + step_x, y + step_y) + corner - beside - below) < 0.05F &&
                              square(dot(wall, normal)) < dot(wall, wall) * 0.25F;
    // Farther from the wall, the filter alone is right, and softer.
    return select(is_wall && here > -0.3F, clamp(fma(here, F(-0.25F), F(2.5F)), F(0), F(1)), F(0));
  }
};

/// The depths in a block of pixels; `near_m` is infinite if it is empty.
struct DepthRange {
  static constexpr int kBlock = 64;
  float near_m = kInfinity, far_m = 0;
};

/// The first half of finding them, for each column of each row of blocks of one picture.
struct ColumnDepths {
  GBuffer picture;
  float *near_m, *far_m;

  template <class Index>
  SL_HD void operator()(const Index& x, int block_row, int /*layer*/) const {
    using F = FloatOf<Index>;
    F nearest = kInfinity, farthest = 0;
    const int end = min((block_row + 1) * DepthRange::kBlock, picture.extent.height);
    SL_UNROLL
    for (int i = 0; i < DepthRange::kBlock; ++i) {
      const F depth_m = fetch(picture.from(0, min(block_row * DepthRange::kBlock + i, end - 1)).depth_m, x);
      nearest = min(nearest, depth_m);
      farthest = max(farthest, select(depth_m < kInfinity, depth_m, F(0)));
    }
    put(near_m + block_row * picture.extent.width, x, nearest);
    put(far_m + block_row * picture.extent.width, x, farthest);
  }
};

struct BlockDepths {
  ColumnDepths columns;
  Span<DepthRange> blocks;

  SL_HD void operator()(int block) const {
    const int width = columns.picture.extent.width, across = ceil_div(width, DepthRange::kBlock);
    const int row = block / across * width, first = block % across * DepthRange::kBlock;
    DepthRange range;
    SL_UNROLL
    for (int i = 0; i < DepthRange::kBlock; ++i) {
      const int x = min(first + i, width - 1);
      range = {min(range.near_m, columns.near_m[row + x]), max(range.far_m, columns.far_m[row + x])};
    }
    blocks[block] = range;
  }
};

}  // namespace scanlight
