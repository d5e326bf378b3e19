// The light at any point of a surface, blended from the receivers around it. It depends on the world alone, so it holds
// still as a camera moves.
#pragma once

#include "bleed/field.h"

namespace scanlight::bleed {

template <class F>
struct Found : SideLight<F> {
  F lift_m{};  ///< How far along the normal a ray must start to be clear of the surface as the field has it.
};

namespace detail {

template <class F>
SL_HD F gap_squared(const Branch& branch, const Vec3<F>& point_m) {
  const Vec3<F> gap_m = max(max(cast<F>(branch.low_m) - point_m, point_m - cast<F>(branch.high_m)), Vec3<F>{});
  return dot(gap_m, gap_m);
}

/// For a point that no receiver reaches, as on a coarse level of detail: the side of a near one that faces its way.
SL_RARE inline int nearest_side(const Field& field, const Vec3f point_m, const Vec3f normal) {
  int side = 0;
  float best_m2 = kInfinity;
  for (int next = 0; next >= 0;) {
    const Branch& branch = field.branches[next];
    float nearest_m2 = best_m2;
    next = -1;
    for (const int child : branch.children) {
      if (child > 0 && (field.branches[child].flags & receives) != 0) {
        const float gap_m2 = gap_squared(field.branches[child], point_m);
        if (gap_m2 < nearest_m2) nearest_m2 = gap_m2, next = child;
      }
      for (int index = Branch::first_of(child); child < 0 && index < Branch::end_of(child); ++index) {
        const Surfel& surfel = field.surfels[index];
        const float cosine = dot(normal, surfel.normal);
        const float cost_m2 = dot(point_m - surfel.position_m, point_m - surfel.position_m) / (cosine * cosine + 0.05F);
        if (surfel.receiver >= 0 && cost_m2 < best_m2)
          best_m2 = cost_m2, side = kSides * surfel.receiver + side_of(cosine);
      }
    }
  }
  return side;
}

}  // namespace detail

/// Fences are tested at `point_m` plus `nudge_m`, which should lead into the open: rounding may have put a point at the
/// foot of a wall behind it.
template <class F>
SL_HD Found<F> look_up(const Field& field, const Span<const StoredLight> lights, const MaskOf<F> wanted,
                       const Vec3<F> point_m, const Vec3<F> normal, const Vec3<F> nudge_m) {
  Found<F> sum;
  F total = 0;
  const Vec3<F> way_out = normalize(nudge_m);
  const auto add = [&](const Surfel& surfel) {
    const Vec3<F> offset_m = point_m - cast<F>(surfel.position_m);
    const float per_m2 = reciprocal(square(surfel.reach_m));
    const F distance_m2 = dot(offset_m, offset_m), inside = fma(distance_m2, F(-per_m2), F(1));
    const F cosine = dot(normal, cast<F>(surfel.normal)), facing = abs(cosine);
    const MaskOf<F> near = wanted && inside > 0.0F && facing > 0.25F;
    if (!any(near)) return;
    // Of several layers the nearest counts. On a curve, a point lies as far under the surfel's plane as the surfel does
    // under the point's.
    const F height_m = dot(offset_m, cast<F>(surfel.normal)) * with_sign_of(F(1), cosine);
    const F off_m = min(abs(height_m), abs(height_m + dot(offset_m, normal)) * 0.5F);
    const F slack_m2 =
        fma(distance_m2, max(F(1) - facing, F(0)) * 0.08F, F(square(surfel.lift_m + surfel.thickness_m)));
    const F in_layer = square(slack_m2 * reciprocal(fma(off_m, off_m, slack_m2)));
    const F weight = square(inside * (facing - 0.25F) * in_layer) * (surfel.area_m2 * per_m2);

    const auto take = [&](const StoredLight& stored, const F& w) {
      total = total + w;
      sum.light = fma(cast<F>(stored.light), w, sum.light);
      sum.gradient = fma(cast<F>(stored.gradient), w, sum.gradient);
      sum.openness = fma(F(stored.openness), w, sum.openness);
      sum.lift_m = fma(max(-height_m, F(0)) + (surfel.lift_m + surfel.thickness_m), w, sum.lift_m);
    };
    const StoredLight* const sides = lights.slice(kSides * surfel.receiver, kSides);
    const Fences* const fences = field.fences.slice(kSides * surfel.receiver, kSides);
    SL_NO_UNROLL
    for (int side = 0; side < kSides; ++side) {
      const MaskOf<F> mine = near && side_of(cosine) == side;
      if (!any(mine)) continue;
      F w = select(mine, weight, F(0)) * (fences[side].cover == Cover::tight ? 3e-5F : 1);
      if (const bool overhangs = (surfel.flags & is_disc) != 0; overhangs || fences[side].count > 0) {
        // Where two faces of discs meet, each overhangs the other, and the eye sees the backs of some. Those are
        // outside.
        const Vec3<F> tested_m = offset_m + (overhangs ? fma(way_out, F(0.3F * surfel.reach_m), nudge_m) : nudge_m);
        MaskOf<F> fenced = !fences[side].enclose(tested_m);
        if (overhangs) {
          fenced = fenced || dot(way_out, cast<F>(side == 0 ? surfel.normal : -surfel.normal)) < -0.05F;
          if (any(mine && fenced))
            take(sides[1 - side], select(fenced && fences[1 - side].enclose(tested_m), w * 1e-6F, F(0)));
        }
        // What is fenced off counts only if nothing else does, and then the darkest counts most.
        w = select(fenced, w * (1e-7F / fma(brightness(sides[side].light), 1e3F, 1.0F)), w);
      }
      take(sides[side], w);
    }
  };

  int stack[Branch::kStackSize], size = 0;
  for (stack[size++] = 0; size > 0;) {
    const Branch& branch = field.branches[stack[--size]];
    if (!any(wanted && detail::gap_squared(branch, point_m) < square(branch.reach_m))) continue;
    const Vec3<F> beyond_m = point_m - cast<F>(branch.split_m);
    const auto within_reach = [&](const F& along_m, int high_octants) {
      return (any(wanted && along_m > -branch.reach_m) ? high_octants : 0) |
             (any(wanted && along_m < branch.reach_m) ? ~high_octants : 0);
    };
    for (int left = branch.octants & within_reach(beyond_m.x, 0xAA) & within_reach(beyond_m.y, 0xCC) &
                    within_reach(beyond_m.z, 0xF0);
         left != 0; left &= left - 1) {
      const int child = branch.children[lowest_bit(left)];
      if (child > 0) stack[size++] = child;
      for (int index = Branch::first_of(child); child < 0 && index < Branch::end_of(child); ++index) {
        if (const Surfel& surfel = field.surfels[index]; surfel.receiver >= 0) add(surfel);
      }
    }
  }

  constexpr float kLeastTotal = 1e-30F;
  const F scale = reciprocal(max(total, F(kLeastTotal)));
  Found<F> found{{sum.light * scale, sum.openness * scale, sum.gradient * scale}, sum.lift_m * scale};
  for_each_lane(wanted && total < kLeastTotal, [&](int lane) {
    const int side = detail::nearest_side(field, lane_of(point_m, lane), lane_of(normal, lane));
    for (int axis = 0; axis < 3; ++axis) set_lane(found.light[axis], lane, lights[side].light[axis]);
    set_lane(found.openness, lane, lights[side].openness);
    set_lane(found.lift_m, lane, field.surfels[field.receivers[side / kSides]].radius_m);
  });
  return found;
}

}  // namespace scanlight::bleed
