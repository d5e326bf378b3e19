// Surface splatting in two steps (Botsch et al. 2005). The first finds each pixel's nearest disc. The second averages
// the colour, normal and depth of the discs within a thin band behind it, weighted towards their centres.
//
// Weights and values are whole numbers, so their sums do not depend on the order of the discs.
#pragma once

#include "raster/discs.h"
#include "surface/gbuffer.h"
#include "surface/point_color.h"

namespace scanlight {

enum class DiscStep { depth, blend };

/// What later steps need of a pixel's nearest disc. It takes the place of the identity in the visibility buffer. From
/// the lowest bit: the label, the Shading, the radius and how obliquely the disc is seen, both as very short floats.
/// It is never 0.
struct DiscTag {
  template <class F>
  SL_HD static IntOf<F> pack(const Appearance& appearance, const F& radius_m, const F& slant) {
    const IntOf<F> radius = (as_int(clamp(radius_m, F(0x1p-31F), F(0x1p31F))) - as_int(0x1p-32F)) >> 20;
    const IntOf<F> slant_code = (as_int(clamp(slant, F(1), F(8))) - as_int(1.0F)) >> 21;
    return (radius << 18) | (slant_code << 27) | (appearance.label | static_cast<int>(appearance.lighting) << 16);
  }
  template <class I>
  SL_HD static FloatOf<I> radius_m(const I& tag) {
    return as_float((bit_field(tag, 18, 9) << 20) + as_int(0x1p-32F));
  }
  /// How far behind this disc, in depth, others still belong to its surface.
  template <class I>
  SL_HD static FloatOf<I> band_m(const I& tag) {
    return radius_m(tag) * as_float((bit_field(tag, 27, 4) << 21) + as_int(0.6F));
  }
  template <class I>
  SL_HD static I shading_bits(const I& tag) {
    return bit_field(tag, 16, 2) << 30;
  }
};

/// What a disc's samples carry. For the depth step, its tag. For the blend, a word of red, green, blue and 1, and one
/// of the normal, in bytes about 128.
template <DiscStep Step, class Index, class F>
SL_HD Vec2<IntOf<F>> disc_payload(const Pass& pass, const Draw& draw, const DiscCluster& cluster, const Index& index,
                                  const CameraDisc<F>& disc) {
  if constexpr (Step == DiscStep::depth) {
    const F facing = pass.lens.perspective ? dot(disc.axis, disc.centre_m) : disc.axis.z;
    const F slant = abs((pass.lens.perspective ? disc.centre_m.z : F(1)) * reciprocal(facing));
    return {DiscTag::pack(*draw.appearance, disc.radius_m, slant)};
  } else {
    const IntOf<F> color =
        point_color(cluster.planes, draw, pass.views[draw.placement->view], index, [&] { return disc.centre_m; });
    const auto byte = [](const F& component) { return floor_to_int(fma(component, F(127), F(128.5F))); };
    return {bit_field(color, 0, 24) | (1 << 24),
            byte(disc.normal.x) | (byte(disc.normal.y) << 8) | (byte(disc.normal.z) << 16)};
  }
}

/// A sample's part in its pixel: its weight, and in the top byte its place in the band.
template <class F>
struct BlendShare {
  MaskOf<F> counts;
  F weight;
  IntOf<F> depth_bits;

  SL_HD BlendShare(const std::array<F, 2>& nearest, const F& depth_m, const F& falloff) {
    const F behind = (depth_m - nearest[1]) * reciprocal(DiscTag::band_m(as_int(nearest[0])));
    counts = behind <= 1.0F;
    weight = floor(fma(square(F(1) - falloff) * (F(1) - behind * behind), F(126), F(1)));
    depth_bits = quantize(behind, 255) << 24;
  }
};

/// Where discs are gathered: a key and eight sums for each pixel.
struct DiscSums {
  static constexpr int kPerPixel = 8;
  std::uint64_t* keys = nullptr;
  float* sums = nullptr;  ///< Red, green, blue and weight; the normal's x, y and z, and the place in the band.

  SL_HD DiscSums from(std::int64_t pixel) const { return {keys + pixel, sums + kPerPixel * pixel}; }

  /// Writes the averages of pixels `x` of this row to the same of a row of a layer, whose tags are DiscTags.
  template <class Index>
  SL_HD void average(const Index& x, const GBuffer& row) const {
    using F = FloatOf<Index>;
    const std::array<F, 2> key = fetch_key(keys, x);
    const IntOf<F> tag = as_int(key[0]);
    const MaskOf<F> empty = tag == 0;  // Its depth, if it has one, is that of a triangle or a dot.
    if (all(empty)) return put(row.depth_m, x, F(kInfinity));
    const auto [red, green, blue, weight, nx, ny, nz, behind] = fetch_fields<kPerPixel>(sums, x);
    const F scale = reciprocal(max(weight, F(1))) * (1.0F / 255), middle = weight * -128.0F;
    put(row.depth_m, x, select(empty, F(kInfinity), fma(behind * scale, DiscTag::band_m(tag), key[1])));
    put(row.albedo, x, Albedo::pack(Vec3<F>{red, green, blue} * scale, Shading::unlit) | DiscTag::shading_bits(tag));
    row.put_normal(x, Vec3<F>{nx + middle, ny + middle, nz + middle});
    put(row.tag, x, tag);
  }
};

/// The steps that one call of a schedule takes. With several passes, all take the depth step before any blends.
struct DiscSteps {
  bool start_depth = true, depth = true, start_blend = true, blend = true, finish = true;
};

struct FinishDiscs {
  DiscSums sums;
  GBuffer layer;

  SL_HD void operator()(int x, int y, int view) const {
    sums.from((std::int64_t{view} * layer.extent.height + y) * layer.extent.width).average(x, layer.from(view, y));
  }
};

}  // namespace scanlight
