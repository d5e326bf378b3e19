#pragma once

#include "exec/executor.h"
#include "math/packing.h"

namespace scanlight {

/// The light that leaves each lit pixel, worked out ahead of shading, as halves. Null if shading is to do that itself.
struct GatheredLight {
  std::uint32_t* words[2] = {};
  bool has_sun = false;  ///< Otherwise shading adds the sun's, through its shadow maps.

  SL_HD bool present() const { return words[0] != nullptr; }

  /// The same planes, starting at a row of one picture.
  SL_HD GatheredLight from(const Extent& extent, int view, int y) const {
    const std::int64_t first = (std::int64_t{view} * extent.height + y) * extent.width;
    return present() ? GatheredLight{{words[0] + first, words[1] + first}, has_sun} : *this;
  }

  template <class Index>
  SL_HD void put_radiance(const Index& x, const Vec3<FloatOf<Index>>& linear) const {
    using F = FloatOf<Index>;
    const Vec3<F> bounded = min(linear, Vec3<F>{F(65504), F(65504), F(65504)});
    put(words[0], x, pack_halves(bounded.x, bounded.y));
    put(words[1], x, to_half(bounded.z));
  }
  template <class Index>
  SL_HD Vec3<FloatOf<Index>> radiance_at(const Index& x) const {
    const auto red_green = unpack_halves(fetch(words[0], x));
    return {red_green.x, red_green.y, from_half(fetch(words[1], x))};
  }
};

}  // namespace scanlight
