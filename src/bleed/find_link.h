// From a point on a triangle to the surfel, or the flat cluster of them, that holds its light.
#pragma once

#include "bleed/field.h"

namespace scanlight::bleed {

/// `facing` is the normal of the side that is seen. Unknown if the point lies beyond a wall from its surfel.
SL_HD int link_in_leaf(const Field& field, int leaf, const Vec3f& point_m, const Vec3f& facing) {
  int link = Field::kUnknown;
  float best = 1;
  for (int index = Branch::first_of(leaf); index < Branch::end_of(leaf); ++index) {
    const Surfel& surfel = field.surfels[index];
    const Vec3f offset_m = point_m - surfel.position_m;
    const float cosine = dot(facing, surfel.normal), tilt = 1 - abs(cosine);
    const float slack_m = 2 * (surfel.thickness_m + surfel.lift_m) + tilt * surfel.reach_m;
    const float misfit = abs(dot(offset_m, surfel.normal)) * reciprocal(slack_m) + 3 * tilt;
    if ((surfel.flags & is_traced) == 0 || misfit >= best) continue;
    best = misfit;
    link = field.holds_at(surfel, cosine > 0, offset_m) ? field.surfel_link(index, side_of(cosine)) : Field::kUnknown;
  }
  return link;
}

/// Takes the largest sheet whose cell has sides of at most `width_m`.
template <class F>
SL_HD IntOf<F> find_link(const Field& field, const MaskOf<F>& wanted, const Vec3<F>& point_m, const Vec3<F>& facing,
                         const F& width_m) {
  using I = IntOf<F>;
  constexpr int kAsked = Branch::is_flat | Branch::is_fenced | kSurfelKinds, kSheet = Branch::is_flat | int{is_traced};
  const float half = to_float(1 << (field.depth - 1));
  const Vec3<F> cells = point_m * reciprocal(field.cell_m);
  MaskOf<F> going = wanted && max_component(abs(cells)) < half;
  const auto whole = [&](const F& x) { return floor_to_int(select(going, x, F(0))) + (1 << (field.depth - 1)); };
  const Vec3<I> cell{whole(cells.x), whole(cells.y), whole(cells.z)};

  I branch = 0, leaf = 0, sheet = -1;
  for (int level = field.depth - 1; level >= 0 && any(going); --level) {
    const I octant =
        bit_field(cell.x, level, 1) | (bit_field(cell.y, level, 1) << 1) | (bit_field(cell.z, level, 1) << 2);
    const I child = fetch(field.branches.data->children, branch * int{sizeof(Branch) / sizeof(int)} + octant);
    leaf = select(going && child < 0, child, leaf);
    going = going && child > 0;
    branch = select(going, child, I(0));
    const MaskOf<F> small = going && width_m >= field.cell_m * to_float(1 << level);
    if (!any(small)) continue;
    const MaskOf<F> done =
        small && (fetch_member<int>(field.branches, offsetof(Branch, flags), branch) & kAsked) == kSheet;
    sheet = select(done, branch, sheet);
    going = going && !done;
  }

  I link = Field::kUnknown;
  if (any(sheet >= 0)) {
    const F cosine = dot(facing, fetch_vector(field.branches, offsetof(Branch, normal), max(sheet, I(0))));
    link = select(sheet >= 0 && abs(cosine) > 0.9F, field.sheet_link(sheet, side_of(cosine)), link);
  }
  auto links = std::bit_cast<std::array<int, sizeof(I) / kWordBytes>>(link);
  for_each_lane(leaf < 0, [&](int lane) {
    links[lane] = link_in_leaf(field, lane_of(leaf, lane), lane_of(point_m, lane), lane_of(facing, lane));
  });
  return std::bit_cast<I>(links);
}

}  // namespace scanlight::bleed
