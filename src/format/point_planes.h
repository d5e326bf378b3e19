#pragma once

#include "format/cluster.h"
#include "math/packing.h"

namespace scanlight {

/// Bits of Cluster::attributes and AssetInfo::attributes for points.
enum PointAttribute : std::uint16_t { has_colors = 1, has_intensities = 2, has_classes = 4, has_normals = 8 };

inline constexpr float kMostLift = 1.0F / 3;

/// Halfway between two levels of detail. A thinned cluster ends with spare points, like the black squares of a chess
/// board, and the high byte of its attributes counts them. Without them, its spacing and radii are this much larger.
inline constexpr float kSparseSpacing = 1.4142136F;
inline constexpr int kSpareCountShift = 8;

/// A cluster of points. Each is a two-sided disc.
///
///   position   1 to 3 planes
///   colour     red, green, blue (sRGB) and class, a byte each from the lowest
///   disc       16 bits of normal, a byte of lift, and a byte r: the radius is margin_m * 2^(-r / 16). The disc's
///              centre lies (lift - 128) / 384 radii along the normal from the point, on the surface that its
///              neighbours suggest. A lift of 0 marks a lone point, which belongs to no surface.
///   intensity  two points a word, if the cluster has intensities
template <class W>
struct PointPlanes : PositionPlanes<W> {
  static constexpr int kNormalBits = 8;
  static constexpr float kRadiusStepsPerOctave = 16;
  float largest_radius_m;
  bool with_intensities;

  SL_HD PointPlanes(const Cluster& cluster, W* data)
      : PositionPlanes<W>{data, cluster.count, PositionCode(cluster.size)},
        largest_radius_m(cluster.margin_m),
        with_intensities((cluster.attributes & has_intensities) != 0) {}

  SL_HD W* colors() const { return this->plane(0); }
  SL_HD W* discs() const { return this->plane(1); }
  SL_HD W* intensities() const { return this->plane(2); }
  int word_count() const { return this->words_with(2) + (with_intensities ? ceil_div(this->stride, 2) : 0); }

  template <class I>
  SL_HD static Vec3<FloatOf<I>> normal(const I& disc) {
    return unpack_direction<kNormalBits>(disc);
  }
  template <class I>
  SL_HD FloatOf<I> radius_m(const I& disc) const {
    return fast_exp2(to_float(shift_right(disc, 24)) * (-1 / kRadiusStepsPerOctave)) * largest_radius_m;
  }
  template <class I>
  SL_HD static MaskOf<I> is_lone(const I& disc) {
    return (disc & 0xFF0000) == 0;
  }
  /// In radii.
  template <class I>
  SL_HD static FloatOf<I> lift(const I& disc) {
    return to_float(select(is_lone(disc), I(0), bit_field(disc, 16, 8) - 128)) * (kMostLift / 128);
  }
  /// Rounds the radius up.
  Word pack_disc(Word packed_normal, float radius_m, float lift_m, bool lone) const {
    if (!lone)
      packed_normal |= (128 + round_to_int(clamp(lift_m / radius_m * (128 / kMostLift), -127.0F, 127.0F))) << 16;
    const float octaves = fast_log2(max(largest_radius_m / radius_m, 1.0F));
    return packed_normal | static_cast<Word>(min(octaves * kRadiusStepsPerOctave, 255.0F)) << 24;
  }
  template <class I>
  SL_HD I intensity(const I& index) const {
    if (!with_intensities) return I(0);
    const I pair = fetch(intensities(), index >> 1);
    return select((index & 1) == 0, bit_field(pair, 0, 16), shift_right(pair, 16));
  }
};

}  // namespace scanlight
