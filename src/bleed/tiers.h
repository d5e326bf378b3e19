// Discs into a tile of a cube map, in three tiers (Christensen, "Point-Based Approximate Color Bleeding", 2008): the
// nearest are traced, those in the middle distance rasterized, and beyond them whole clusters stand for their discs.
//
// A pixel is a point sample and keeps what is nearest, so a closed surface stays closed. The walk goes from near to
// far, and opens a branch only if some pixel could still see it.
#pragma once

#include "bleed/rays.h"
#include "bleed/receiver.h"
#include "math/rect.h"
#include "math/sh.h"

namespace scanlight::bleed {

template <class F>
struct MapTile {
  static constexpr int kSide = CubeMap::kTileSide;
  Face face;
  Rect rect;
  F slopes_x[kSide], slopes_y[kSide];
  F depths[kSide * kSide];  ///< Along the face's axis; negative for the pixels of side 1.
  IntOf<F> links[kSide * kSide];

  /// Calls visit(x, y, index) for `part`. All count from the tile's corner.
  template <class Visit>
  SL_HD static void for_each(const Rect& part, const Visit& visit) {
    for (int y = part.y0; y <= part.y1; ++y) {
      for (int x = part.x0; x <= part.x1; ++x) visit(x, y, y * kSide + x);
    }
  }
  SL_HD Rect whole() const { return {0, 0, rect.x1 - rect.x0, rect.y1 - rect.y0}; }
  SL_HD Vec3<F> direction(int x, int y) const { return {slopes_x[x], slopes_y[y], F(1)}; }
};

/// One side of the receivers, in the frame of the tile's face and from where their rays start.
template <class F>
class Tiers {
 public:
  SL_HD Tiers(const Field& field, const Receiver<F>& receiver, int side, MapTile<F>& tile)
      : field_(field),
        tile_(tile),
        sign_(side == 0 ? 1 : -1),
        jitter_(receiver.jitter),
        origin_m_(receiver.origin_m(F(sign_))),
        up_(tile.face.from_field(receiver.normal_of(side))) {
    for (int x = 0; x < tile.rect.width(); ++x) per_slope_x_[x] = safe_reciprocal(tile.slopes_x[x]);
    for (int y = 0; y < tile.rect.height(); ++y) per_slope_y_[y] = safe_reciprocal(tile.slopes_y[y]);
  }

  SL_HD void draw() {
    if (!any(abs(up_.x) + abs(up_.y) + up_.z > 0.0F)) return;
    int stack[Branch::kStackSize], size = 0;
    for (stack[size++] = 0; size > 0;) {
      const int index = stack[--size];
      const Branch& branch = field_.branches[index];
      if ((branch.flags & is_disc) == 0) continue;
      const Bounds bounds = bound(branch.centre_m(), (branch.high_m - branch.low_m) * 0.5F);
      if (bounds.pixels.empty()) continue;
      if (is_far(branch, bounds)) {
        draw_cluster(index, branch, bounds);
        continue;
      }
      if (!may_show(branch, bounds)) continue;
      const int farthest = octant_of(branch.centre_m() - lane_of(origin_m_, 0));
      for (int i = 0; i < Branch::kChildren; ++i) {
        const int child = branch.children[i ^ farthest];
        if (child > 0) stack[size++] = child;
        for (int surfel = Branch::first_of(child); child < 0 && surfel < Branch::end_of(child); ++surfel)
          draw_disc(surfel);
      }
    }
  }

 private:
  using I = IntOf<F>;

  struct Bounds {
    Vec3<F> centre_m;
    Vec3f half_m;
    MaskOf<F> in_view;
    Rect pixels;  ///< Whose rays may meet the box, in any lane.
  };

  SL_HD Bounds bound(const Vec3f& centre_m, const Vec3f& half_m) const {
    Bounds out{tile_.face.from_field(cast<F>(centre_m) - origin_m_), abs(tile_.face.from_field(half_m))};
    const Vec3<F> low = out.centre_m - cast<F>(out.half_m), high = out.centre_m + cast<F>(out.half_m);
    out.in_view = high.z > 0.0F && dot(out.centre_m, up_) + dot(cast<F>(out.half_m), abs(up_)) > 0.0F;
    if (!any(out.in_view)) return out;
    const float scale = to_float(field_.map.side) / 2;
    const F by_near = reciprocal(max(low.z, F(1e-12F))) * scale, by_far = reciprocal(max(high.z, F(1e-12F))) * scale;
    const auto range = [&](const F& from, const F& to, const F& jitter, int first, int count) {
      const F shift = F(scale - to_float(first)) - jitter;
      return Vec2<F>{max(-floor(-fma(from, select(from < 0.0F, by_near, by_far), shift)), F(0)),
                     min(floor(fma(to, select(to > 0.0F, by_near, by_far), shift)), F(to_float(count - 1)))};
    };
    const Vec2<F> x = range(low.x, high.x, jitter_.x, tile_.rect.x0, tile_.rect.width()),
                  y = range(low.y, high.y, jitter_.y, tile_.rect.y0, tile_.rect.height());
    out.in_view = out.in_view && x.x <= x.y && y.x <= y.y;
    if (!any(out.in_view)) return out;
    const auto least = [&](const F& value) { return smallest(round_to_int(select(out.in_view, value, F(99)))); };
    out.pixels = {least(x.x), least(y.x), -least(-x.y), -least(-y.y)};
    return out;
  }

  SL_HD F depth(int pixel) const { return tile_.depths[pixel] * sign_; }
  SL_HD void put(int pixel, const MaskOf<F>& nearer, const F& new_depth, const I& link) {
    tile_.depths[pixel] = select(nearer, new_depth * sign_, tile_.depths[pixel]);
    tile_.links[pixel] = select(nearer, link, tile_.links[pixel]);
  }

  /// Calls visit(x, y, pixel, the lanes whose ray enters the branch before what it shows, the depth in its middle)
  /// until that returns true.
  template <class Visit>
  SL_HD bool for_each_entry(const Branch& branch, const Bounds& box, const Visit& visit) const {
    const Vec3f normal = tile_.face.from_field(branch.normal);
    const F plane_m = F(branch.middle_m) - dot(origin_m_, cast<F>(branch.normal));
    const auto narrow = [](const F& middle, const F& half, const F& per_m, Vec2<F> range) {
      return Vec2<F>{max(range.x, fma(-abs(per_m), half, middle * per_m)),
                     min(range.y, fma(abs(per_m), half, middle * per_m))};
    };
    const Vec2<F> ahead{max(box.centre_m.z - box.half_m.z, F(0)), box.centre_m.z + box.half_m.z};
    for (int y = box.pixels.y0; y <= box.pixels.y1; ++y) {
      const Vec2<F> row = narrow(box.centre_m.y, box.half_m.y, per_slope_y_[y], ahead);
      const F row_slope = fma(tile_.slopes_y[y], F(normal.y), F(normal.z));
      for (int x = box.pixels.x0; x <= box.pixels.x1; ++x) {
        const int pixel = y * MapTile<F>::kSide + x;
        const Vec2<F> range =
            narrow(plane_m, branch.half_m, safe_reciprocal(fma(tile_.slopes_x[x], F(normal.x), row_slope)),
                   narrow(box.centre_m.x, box.half_m.x, per_slope_x_[x], row));
        if (visit(x, y, pixel, range.x <= min(range.y, depth(pixel)), (range.x + range.y) * 0.5F)) return true;
      }
    }
    return false;
  }

  SL_HD bool may_show(const Branch& branch, const Bounds& box) const {
    return for_each_entry(branch, box, [](int, int, int, const MaskOf<F>& enters, const F&) { return any(enters); });
  }

  SL_HD bool is_far(const Branch& branch, const Bounds& box) const {
    const bool is_whole =
        (branch.flags & Branch::is_cloud) != 0 || (branch.is_sheet() && (branch.flags & kSurfelKinds) == is_disc);
    const F room_m2 = dot(box.centre_m, box.centre_m) * field_.map.solid_angle;
    return is_whole && !any(box.in_view && room_m2 < square(2 * max_component(box.half_m)));
  }

  /// The far tier. A sheet is opaque, and a cloud fills as much of its bounds as its harmonics of area say.
  SL_HD void draw_cluster(int index, const Branch& branch, const Bounds& box) {
    const Vec3<F> towards = normalize(origin_m_ - cast<F>(branch.centre_m()));
    const bool is_cloud = (branch.flags & Branch::is_cloud) != 0;
    const F opacity = is_cloud ? cloud_opacity(branch, towards) : F(2);
    const I sheet = field_.sheet_link(I(index), side_of(dot(origin_m_, cast<F>(branch.normal)) - branch.middle_m));
    const F seed = fma(jitter_.x, F(7), jitter_.y * 3.0F) + to_float(index & 1023) * 0.754878F;
    for_each_entry(branch, box, [&](int x, int y, int pixel, const MaskOf<F>& enters, const F& middle) {
      const F dither = seed + to_float(pixel) * 0.618034F;
      const int quarter =
          (2 * (tile_.rect.x0 + x) >= field_.map.side ? 1 : 0) + (2 * (tile_.rect.y0 + y) >= field_.map.side ? 2 : 0);
      put(pixel, enters && middle < depth(pixel) && dither - floor(dither) < opacity, middle,
          is_cloud ? I(field_.cloud_link(branch.harmonics, 4 * tile_.face.index + quarter)) : sheet);
      return false;
    });
  }

  SL_HD F cloud_opacity(const Branch& branch, const Vec3<F>& towards) const {
    constexpr float kLooseness = 1.6F;  // Bounds are about this much larger than a closed surface in them.
    const std::array<F, 16> basis = sh_basis(towards);
    const Harmonics& harmonics = field_.harmonics[branch.harmonics];
    F area_m2 = 0;
    SL_UNROLL
    for (int i = 0; i < Harmonics::kTerms; ++i) area_m2 = fma(basis[i], F(harmonics.area_m2[i]), area_m2);
    const Vec3f size_m = branch.high_m - branch.low_m;
    const F box_m2 = dot(abs(towards), cast<F>(Vec3f{size_m.y * size_m.z, size_m.z * size_m.x, size_m.x * size_m.y}));
    const float side_m = max_component(size_m);
    const F slab_m2 = fma(abs(dot(towards, cast<F>(branch.normal))), F(side_m), F(2 * branch.half_m)) * side_m;
    return area_m2 * kLooseness * reciprocal(max(min(box_m2, slab_m2), F(1e-30F)));
  }

  SL_HD void draw_disc(int index) {
    const Surfel& surfel = field_.surfels[index];
    if ((surfel.flags & is_disc) == 0) return;
    const Bounds box = bound(surfel.position_m, surfel.half_size_m());
    if (box.pixels.empty()) return;
    const Vec3<F> centre_m = box.centre_m, normal = cast<F>(tile_.face.from_field(surfel.normal));
    const F height_m = dot(centre_m, normal);
    const I link = field_.surfel_link(I(index), side_of(-height_m));
    // Past a wall it still hides things, but gives way to a neighbour whose light holds there.
    const auto show = [&](int pixel, const Vec3<F>& direction, const F& distance) {
      if (!any(distance < depth(pixel))) return;
      const Vec3<F> offset_m = tile_.face.to_field(fma(direction, distance, -centre_m));
      const MaskOf<F> holds = field_.holds_at(surfel, height_m < 0.0F, offset_m);
      const F new_depth = select(holds, distance, distance + 0.2F * surfel.radius_m);
      put(pixel, new_depth < depth(pixel) && surfel.trim_keeps(offset_m), new_depth,
          select(holds, link, I(Field::kUnknown)));
    };

    // The near tier: a disc that may reach behind the face has no outline on it, so rays meet it.
    if (any(box.in_view && centre_m.z < 2 * surfel.radius_m)) {
      return tile_.for_each(box.pixels, [&](int x, int y, int pixel) {
        show(pixel, tile_.direction(x, y), cross_disc(centre_m, normal, surfel.radius_m, tile_.direction(x, y)));
      });
    }
    // The middle tier: the outline is an ellipse, whose terms are linear across the face.
    const auto terms = [&](const Vec3<F>& axis, const F& slope) { return fma(axis, height_m, centre_m * -slope); };
    const Vec3<F> per_x = terms({F(1), F(0), F(0)}, normal.x), per_y = terms({F(0), F(1), F(0)}, normal.y),
                  middle = terms({F(0), F(0), F(1)}, normal.z);
    tile_.for_each(box.pixels, [&](int x, int y, int pixel) {
      const Vec3<F> off = fma(per_x, tile_.slopes_x[x], fma(per_y, tile_.slopes_y[y], middle));
      const F slope = dot(tile_.direction(x, y), normal);
      const MaskOf<F> covered = box.in_view && dot(off, off) < square(slope * surfel.radius_m);
      if (any(covered)) show(pixel, tile_.direction(x, y), select(covered, height_m * reciprocal(slope), F(kFar)));
    });
  }

  const Field& field_;
  MapTile<F>& tile_;
  float sign_;
  Vec2<F> jitter_;
  Vec3<F> origin_m_, up_;
  F per_slope_x_[MapTile<F>::kSide], per_slope_y_[MapTile<F>::kSide];
};

template <class F>
SL_RARE void draw_discs(const Field& field, const Receiver<F>& receiver, MapTile<F>& tile) {
  SL_NO_UNROLL
  for (int side = 0; side < kSides; ++side) Tiers<F>(field, receiver, side, tile).draw();
}

}  // namespace scanlight::bleed
