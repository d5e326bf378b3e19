// What comes back along a ray.
#pragma once

#include "math/packing.h"

namespace scanlight {

/// Of points that have neither intensity nor colour.
inline constexpr float kUnknownReflectance = 0.5F;

/// No ray is longer. A range beyond it stands for no hit.
inline constexpr float kLongestRayM = 1e15F;

template <class F>
SL_HD F luminance(const Vec3<F>& linear) {
  return dot(linear, Vec3<F>{F(0.2126F), F(0.7152F), F(0.0722F)});
}

/// 0 to 1 in a byte, with finer steps near 0.
template <class F>
SL_HD IntOf<F> to_root_byte(const F& unit) {
  return quantize(sqrt(max(unit, F(0))), 255);
}
template <class I>
SL_HD FloatOf<I> from_root_byte(const I& word, int byte) {
  return square(to_float(bit_field(word, 8 * byte, 8)) * (1.0F / 255));
}

/// A label and a strength, which is reflectance times the cosine of incidence, in a word that is not negative.
struct Echo {
  static constexpr int kNone = -1;
  static constexpr float kSteps = 32767;

  template <class F>
  SL_HD static IntOf<F> pack(const IntOf<F>& label, const F& strength) {
    return label | (quantize(strength, kSteps) << 16);
  }
  SL_HD static float strength(int echo) { return to_float(echo >> 16) * (1 / kSteps); }
  template <class I>
  SL_HD static I label(const I& echo) {
    return bit_field(echo, 0, 16);
  }
};

}  // namespace scanlight
