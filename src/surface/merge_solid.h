// The last step of solid points: their layer's holes are found and filled, and it joins the G-buffer by depth. Only
// now, or removing a hidden point would already have lost the triangle behind it.
#pragma once

#include "surface/holes.h"
#include "surface/pull_push.h"
#include "surface/resolve.h"

namespace scanlight {

struct MergeSolid {
  Lens lens;  ///< Of the layer, which has the guard band.
  SolidOptions options;
  Span<const View> views;
  GBuffer layer;
  Pyramid pyramid, ground;
  SurfaceTarget target;

  template <class Index>
  SL_HD void operator()(const Index& x, int y, int view) const {
    using F = FloatOf<Index>;
    const int guard = options.guard_px;
    const GBuffer row = layer.from(view, y + guard).beside(guard), out = target.gbuffer.from(view, y);
    const Neighbourhood<Index> around{row, x, guard, y + guard};
    const F depth_m = around.depth_m(0, 0), earlier_m = target.earlier_depth_m(x, y, view);
    const MaskOf<F> wins = depth_m < earlier_m;
    put(out.depth_m, x, min(depth_m, earlier_m));
    if (out.albedo != nullptr && any(wins)) {
      const auto merge = [&](std::uint32_t* plane, const IntOf<F>& value) {
        put(plane, x, target.first_pass ? value : select(wins, value, fetch(plane, x)));
      };
      const bool as_blended = !options.normals_from_depth && options.smoothing_px == 0;
      merge(out.albedo, fetch(row.albedo, x));
      merge(out.normal,
            as_blended ? fetch(row.normal, x) : pack_direction<GBuffer::kNormalBits>(normal(around, depth_m)));
      if (out.tag != nullptr) merge(out.tag, bit_field(fetch(row.tag, x), 0, GBuffer::kLabelBits));
    }

    const F hole_m = options.hole_size > 0 ? find_holes(lens, options, around, depth_m) : F(kInfinity);
    MaskOf<F> open = hole_m < earlier_m;
    if (options.force_fill) open = open || (min(depth_m, earlier_m) == kInfinity && in_use(x));
    for_each_lane(open, [&](int lane) { fill(out, lane_of(indices(x), lane), y, view, lane_of(hole_m, lane)); });
  }

 private:
  /// An infinite `depth_m` asks for the ground.
  SL_HD void fill(const GBuffer& out, int x, int y, int view, float depth_m) const {
    const Vec2f plane = lens.on_image_plane(x + options.guard_px, y + options.guard_px);
    const float descent = -dot(lens.direction(plane), views[view].up);
    if (depth_m == kInfinity && descent <= 0) return;
    const Pushed pushed =
        push(lens, depth_m < kInfinity ? pyramid : ground, view, x + options.guard_px, y + options.guard_px, depth_m);
    if (depth_m == kInfinity)
      depth_m = (dot(lens.unproject(plane, 0.0F), views[view].up) + views[view].above_fill_m + pushed.value) / descent;
    if (pushed.weight == 0 || !lens.in_range(depth_m)) return;
    out.depth_m[x] = depth_m;
    if (out.albedo == nullptr) return;
    out.albedo[x] = Albedo::pack(pushed.color, Shading::unlit) | DiscTag::shading_bits(pushed.tag);
    out.put_normal(x, pushed.normal);
    if (out.tag != nullptr) out.tag[x] = bit_field(pushed.tag, 0, GBuffer::kLabelBits) | GBuffer::kFilled;
  }

  /// From the pixels at the smoothing distance that lie on the same surface.
  template <class Index, class F>
  SL_HD Vec3<F> normal(const Neighbourhood<Index>& around, const F& depth_m) const {
    const int reach = options.smoothing_px + (options.normals_from_depth ? 1 : 0);
    const F tolerance_m =
        fma(lens.metres_per_pixel(depth_m), F(8.0F * static_cast<float>(reach)), around.radius_m(0, 0));
    const auto position_m = [&](int dx, int dy, const F& there_m) {
      return lens.position_m(indices(around.x) + (around.left + dx), IntOf<F>(around.y + dy), there_m);
    };
    Vec3<F> sum = around.normal(0, 0), across, down;
    for (int i = 0; i < 9; ++i) {
      const int sign_x = i % 3 - 1, sign_y = i / 3 - 1, dx = sign_x * reach, dy = sign_y * reach;
      const F there_m = around.depth_m(dx, dy);
      const MaskOf<F> same = abs(there_m - depth_m) <= tolerance_m;
      if (!options.normals_from_depth) {
        sum = sum + select(same, around.normal(dx, dy), Vec3<F>{});
        continue;
      }
      const Vec3<F> step_m = select(same, position_m(dx, dy, there_m) - position_m(0, 0, depth_m), Vec3<F>{});
      across = fma(step_m, F(to_float(sign_x)), across);
      down = fma(step_m, F(to_float(sign_y)), down);
    }
    const Vec3<F> from_depth = cross(down, across);
    return select(dot(from_depth, from_depth) > 0.0F, from_depth, sum);
  }
};

}  // namespace scanlight
