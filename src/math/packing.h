// Directions and colours in one 32-bit word.
#pragma once

#include "math/fast.h"

namespace scanlight {

/// 0 to 1 as the nearest of 0 to `steps`, clamped.
template <class F>
SL_HD IntOf<F> quantize(const F& unit, float steps) {
  return round_to_int(clamp(unit, F(0), F(1)) * steps);
}

template <class F>
SL_HD F with_sign_of(const F& magnitude, const F& sign) {
  return select(sign < 0.0F, -magnitude, magnitude);
}

/// An octahedral map (Cigolle et al. 2014) with `Bits` bits a coordinate. The step count is even, so that the six
/// axis directions are exact.
template <int Bits, class F>
SL_HD IntOf<F> pack_direction(const Vec3<F>& direction) {
  constexpr float kSteps = (1 << Bits) - 2;
  const Vec3<F> size = abs(direction);
  const Vec3<F> p = direction * (F(1) / max(size.x + size.y + size.z, F(1e-30F)));
  const F u = select(p.z < 0.0F, with_sign_of(F(1) - abs(p.y), p.x), p.x);
  const F v = select(p.z < 0.0F, with_sign_of(F(1) - abs(p.x), p.y), p.y);
  return quantize(fma(u, F(0.5F), F(0.5F)), kSteps) | (quantize(fma(v, F(0.5F), F(0.5F)), kSteps) << Bits);
}

/// Not of unit length.
template <int Bits, class I>
SL_HD Vec3<FloatOf<I>> unpack_direction(const I& word) {
  using F = FloatOf<I>;
  constexpr int kMiddle = (1 << (Bits - 1)) - 1;
  const F u = to_float(bit_field(word, 0, Bits) - kMiddle) * (1.0F / kMiddle);
  const F v = to_float(bit_field(word, Bits, Bits) - kMiddle) * (1.0F / kMiddle);
  const F z = F(1) - abs(u) - abs(v);
  const F fold = max(-z, F(0));
  return {u - with_sign_of(fold, u), v - with_sign_of(fold, v), z};
}

/// The three low bytes, as 0 to 1.
template <class I>
SL_HD Vec3<FloatOf<I>> unpack_bytes(const I& word) {
  return to_float(Vec3<I>{bit_field(word, 0, 8), bit_field(word, 8, 8), bit_field(word, 16, 8)}) * (1.0F / 255);
}
template <class F>
SL_HD IntOf<F> pack_bytes(const Vec3<F>& unit) {
  return quantize(unit.x, 255) | (quantize(unit.y, 255) << 8) | (quantize(unit.z, 255) << 16);
}

template <class F>
SL_HD IntOf<F> pack_halves(const F& low, const F& high) {
  return to_half(low) | (to_half(high) << 16);
}
template <class I>
SL_HD Vec2<FloatOf<I>> unpack_halves(const I& word) {
  return {from_half(word), from_half(shift_right(word, 16))};
}

}  // namespace scanlight
