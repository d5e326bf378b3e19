#pragma once

#include "format/cluster.h"
#include "math/packing.h"
#include "math/sh.h"

namespace scanlight {

/// Bits of Cluster::attributes and AssetInfo::attributes for splats. No file has float positions; live splats do.
enum SplatAttribute : std::uint16_t { sh_degree_bits = 3, is_antialiased = 4, has_float_positions = 8 };

/// Square pixels that 3DGS adds to the diagonal of a splat's covariance on the screen.
inline constexpr float kSplatFilter = 0.3F;

/// Alpha falls under 1/255 within this many standard deviations, for an opacity up to 1.
inline constexpr float kSplatReach = 3.33F;
/// The same for merged splats, whose opacity may be more.
inline constexpr float kMostSplatOpacity = 32, kMergedSplatReach = 4.25F;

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
  bool float_positions;

  SL_HD SplatPlanes(const Cluster& cluster, W* data)
      : PositionPlanes<W>{data, cluster.count, PositionCode(cluster.size)},
        sh_degree(cluster.attributes & sh_degree_bits),
        float_positions((cluster.attributes & has_float_positions) != 0) {}

  SL_HD W* shape_plane(int index) const { return this->plane(index); }
  SL_HD W* color_plane(int index) const { return this->plane(3 + index); }
  SL_HD W* sh_plane(int index) const { return this->plane(5 + index); }
  int word_count() const { return this->words_with(5 + sh_word_count(sh_degree)); }

  /// In quanta from the cluster's origin.
  template <class Index>
  SL_HD Vec3<FloatOf<Index>> position(const Index& index) const {
    const auto words = this->offset(index);
    return float_positions ? Vec3<FloatOf<Index>>{as_float(words.x), as_float(words.y), as_float(words.z)}
                           : to_float(words);
  }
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

  /// What the coefficients from 1 on add to the colour, given the value of each basis function.
  template <class Index, class F>
  SL_HD Vec3<F> sh_sum(const Index& index, const std::array<F, 16>& basis) const {
    if (sh_degree == 3) return sh_sum_of<3>(index, basis);
    return sh_degree == 2 ? sh_sum_of<2>(index, basis) : sh_degree == 1 ? sh_sum_of<1>(index, basis) : Vec3<F>{};
  }

  /// From 1 on; zero beyond the cluster's degree.
  Vec3f sh_coefficient(int index, int coefficient) const {
    Vec3f values;
    for (int channel = 0; channel < 3 && coefficient < sh_coefficient_count(sh_degree); ++channel) {
      const int byte = byte_of(coefficient, channel);
      values[channel] = to_float(bit_field(fetch(sh_plane(byte / 4), index), byte % 4 * 8, 8) - kShBias) *
                        from_half(fetch(sh_plane(0), index));
    }
    return values;
  }

 private:
  SL_HD static constexpr int byte_of(int coefficient, int channel) { return 3 * coefficient + channel - 1; }

  template <int Degree, class Index, class F>
  SL_HD Vec3<F> sh_sum_of(const Index& index, const std::array<F, 16>& basis) const {
    constexpr int kWords = sh_word_count(Degree), kCoefficients = sh_coefficient_count(Degree);
    IntOf<Index> words[kWords];
    const W* plane = sh_plane(0);
    SL_UNROLL
    for (int i = 0; i < kWords; ++i, plane += this->stride) words[i] = fetch(plane, index);
    // The bias is taken off once, at the end.
    Vec3<F> sum;
    F basis_sum = 0;
    SL_UNROLL
    for (int coefficient = 1; coefficient < kCoefficients; ++coefficient) {
      basis_sum = basis_sum + basis[coefficient];
      SL_UNROLL
      for (int channel = 0; channel < 3; ++channel) {
        const int byte = byte_of(coefficient, channel);
        sum[channel] = fma(basis[coefficient], one_plus_byte(words[byte / 4], byte % 4), sum[channel]);
      }
    }
    const F bias = basis_sum * (1 + kShBias * 0x1p-15F);
    return (sum - Vec3<F>{bias, bias, bias}) * (from_half(words[0]) * 0x1p15F);
  }
};

}  // namespace scanlight
