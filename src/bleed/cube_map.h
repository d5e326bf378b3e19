// The small picture of its surroundings that each surfel takes. All surfels use the same axes, and each pixel belongs
// to the side of the surfel that it lies on, so one cube serves both sides.
#pragma once

#include "math/lanes.h"

namespace scanlight::bleed {

/// A face's own frame has x and y across it and z through it.
struct Face {
  static constexpr int kCount = 6;
  int index = 0;

  template <class F>
  SL_HD Vec3<F> from_field(const Vec3<F>& v) const {
    const Vec3<F> r = index < 2 ? Vec3<F>{v.y, v.z, v.x} : index < 4 ? Vec3<F>{v.z, v.x, v.y} : v;
    return {r.x, r.y, index % 2 == 0 ? r.z : -r.z};
  }
  template <class F>
  SL_HD Vec3<F> to_field(const Vec3<F>& v) const {
    const F z = index % 2 == 0 ? v.z : -v.z;
    return index < 2 ? Vec3<F>{z, v.x, v.y} : index < 4 ? Vec3<F>{v.y, z, v.x} : Vec3<F>{v.x, v.y, z};
  }
};

struct CubeMap {
  /// A face is drawn in tiles of at most this many pixels a side.
  static constexpr int kTileSide = 12;
  int side = 0;
  float solid_angle = 0;  ///< The most that a cluster may span, and about what a pixel does.

  static CubeMap for_solid_angle(double solid_angle) {
    const double side = std::sqrt(4 * std::numbers::pi / Face::kCount / solid_angle);
    return {static_cast<int>(std::ceil(side)), static_cast<float>(solid_angle)};
  }

  SL_HD int pixels() const { return Face::kCount * side * side; }
  SL_HD int pixel(const Face& face, int x, int y) const { return (face.index * side + y) * side + x; }
  SL_HD float step() const { return 2 * reciprocal(to_float(side)); }

  /// Where a ray crosses the plane z = 1. `jitter`, 0 to 1, is its place in the pixel.
  template <class F>
  SL_HD F slope(int column_or_row, const F& jitter) const {
    return fma(jitter + to_float(column_or_row), F(step()), F(-1));
  }

  /// Rays for each steradian around a unit direction.
  template <class F>
  SL_HD F density(const Vec3<F>& direction) const {
    const F length = reciprocal(max_component(abs(direction)));
    return length * length * length * (to_float(side * side) / 4);
  }

  template <class F>
  SL_HD IntOf<F> pixel_towards(const Vec3<F>& direction) const {
    using I = IntOf<F>;
    const Vec3<F> size = abs(direction);
    const MaskOf<F> along_x = size.x >= max(size.y, size.z), along_y = size.y >= size.z;
    const Vec3<F> v =
        select(along_x, Face{0}.from_field(direction), select(along_y, Face{2}.from_field(direction), direction));
    const I face = select(along_x, I(0), select(along_y, I(2), I(4))) + select(v.z < 0.0F, I(1), I(0));
    const F scale = reciprocal(max(abs(v.z), F(1e-30F)));
    const auto place = [&](const F& across) {
      return floor_to_int(clamp(fma(across, scale, F(1)) * (to_float(side) / 2), F(0), F(to_float(side - 1))));
    };
    return (face * side + place(v.y)) * side + place(v.x);
  }
};

}  // namespace scanlight::bleed
