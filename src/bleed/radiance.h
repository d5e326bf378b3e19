// Linear light in one word: three mantissas of 9 bits under one exponent, from 2^-24 to 65,000.
#pragma once

#include "math/packing.h"

namespace scanlight::bleed {

/// No colour is packed as this.
inline constexpr int kNoRadiance = -1;

template <class F>
SL_HD IntOf<F> pack_radiance(const Vec3<F>& linear) {
  const auto bounded = [](const F& value) { return clamp(value, F(0), F(65000)); };
  const Vec3<F> c{bounded(linear.x), bounded(linear.y), bounded(linear.z)};
  // The factor keeps the largest channel from rounding up to 512.
  const IntOf<F> exponent = as_int(max(max_component(c) * 1.002F, F(0x1p-16F))) >> 23;
  const F scale = as_float((IntOf<F>(262) - exponent) << 23);
  return round_to_int(c.x * scale) | (round_to_int(c.y * scale) << 9) | (round_to_int(c.z * scale) << 18) |
         ((exponent - 111) << 27);
}

template <class I>
SL_HD Vec3<FloatOf<I>> unpack_radiance(const I& word) {
  return to_float(Vec3<I>{bit_field(word, 0, 9), bit_field(word, 9, 9), bit_field(word, 18, 9)}) *
         as_float((shift_right(word, 27) + 103) << 23);
}

/// Unlike luminance, it treats a blue lamp as it does a green one.
template <class F>
SL_HD F brightness(const Vec3<F>& linear) {
  return (linear.x + linear.y + linear.z) * (1.0F / 3);
}

}  // namespace scanlight::bleed
