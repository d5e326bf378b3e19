#pragma once

#include "format/cluster.h"
#include "math/packing.h"
#include "math/sh.h"

namespace scanlight {

/// Bits of Cluster::attributes and AssetInfo::attributes for splats.
enum SplatAttribute : std::uint16_t { sh_degree_bits = 3, is_antialiased = 4 };

/// Alpha falls under 1/255 within this many standard deviations, whatever the opacity.
inline constexpr float kSplatReach = 3.33F;

/// Words of view-dependent colour: a half-precision scale, then a biased byte per coefficient and channel.
SL_HD constexpr int sh_word_count(int degree) {
  return degree == 0 ? 0 : ceil_div(2 + 3 * (sh_coefficient_count(degree) - 1), 4);
}

/// A cluster of Gaussians.
///
///   position  1 to 3 planes
///   shape     3 planes of halves: xx, yx, zx, yy, zy, zz of the covariance's lower Cholesky factor, in unit_m
///   colour    2 planes of halves: red, green and blue of degree 0 as display values, and opacity
///   SH        sh_word_count(degree) planes
template <class W>
struct SplatPlanes : PositionPlanes<W> {
  static constexpr int kShBias = 128;
  int sh_degree;

  SL_HD SplatPlanes(const Cluster& cluster, W* data)
      : PositionPlanes<W>{data, cluster.count, PositionCode(cluster.size)},
        sh_degree(cluster.attributes & sh_degree_bits) {}

  SL_HD W* shape_plane(int index) const { return this->plane(index); }
  SL_HD W* color_plane(int index) const { return this->plane(3 + index); }
  SL_HD W* sh_plane(int index) const { return this->plane(5 + index); }
  int word_count() const { return this->words_with(5 + sh_word_count(sh_degree)); }

  /// The factor L of the covariance L L^T.
  template <class Index>
  SL_HD Mat3<FloatOf<Index>> shape(const Index& index) const {
    using F = FloatOf<Index>;
    const Vec2<F> a = unpack_halves(fetch(shape_plane(0), index)), b = unpack_halves(fetch(shape_plane(1), index)),
                  c = unpack_halves(fetch(shape_plane(2), index));
    return {{a.x, a.y, b.x}, {F(0), b.y, c.x}, {F(0), F(0), c.y}};
  }
  template <class Index>
  SL_HD FloatOf<Index> opacity(const Index& index) const {
    return unpack_halves(fetch(color_plane(1), index)).y;
  }
  template <class Index>
  SL_HD Vec3<FloatOf<Index>> base_color(const Index& index) const {
    const auto red_green = unpack_halves(fetch(color_plane(0), index));
    return {red_green.x, red_green.y, from_half(fetch(color_plane(1), index))};
  }

  /// Calls visit(coefficient, channel, value) for the coefficients from 1 up to `degree`, which is at most the
  /// cluster's, and returns the scale of the values.
  template <class Index, class Visit>
  SL_HD FloatOf<Index> for_each_sh(const Index& index, int degree, const Visit& visit) const {
    constexpr int kWords = sh_word_count(kMaxShDegree), kCoefficients = sh_coefficient_count(kMaxShDegree);
    IntOf<Index> words[kWords];
    SL_UNROLL
    for (int i = 0; i < kWords; ++i) {
      words[i] = i < sh_word_count(degree) ? fetch(sh_plane(i), index) : 0;
    }
    SL_UNROLL
    for (int coefficient = 1; coefficient < kCoefficients; ++coefficient) {
      if (coefficient >= sh_coefficient_count(degree)) break;
      SL_UNROLL
      for (int channel = 0; channel < 3; ++channel) {
        const int byte = 3 * coefficient + channel - 1;
        // The byte becomes the low bits of a float, which is quicker than a conversion on the GPU.
        const auto biased = as_float(bit_field(words[byte / 4], byte % 4 * 8, 8) | as_int(0x1p23F));
        visit(coefficient, channel, biased - (0x1p23F + kShBias));
      }
    }
    return from_half(words[0]);
  }
};

}  // namespace scanlight
