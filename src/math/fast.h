// Powers and the sRGB curve for per-pixel work, good to a few parts in a million.
#pragma once

#include "math/lanes.h"
#include "math/vec.h"

namespace scanlight {

/// 2^x for x under 127; exact at integers. Below -126 the result is merely tiny.
template <class F>
SL_HD F fast_exp2(const F& x) {
#ifdef __CUDA_ARCH__
  float result;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
#else
  const F bounded = max(x, F(-125));
  const F biased = bounded + kRoundingBias;
  const F t = bounded - (biased - kRoundingBias);
  // A least-squares fit on [-1/2, 1/2].
  const F fraction = fma(fma(fma(fma(F(0.0096004F), t, F(0.0559169F)), t, F(0.2402372F)), t, F(0.693122F)), t, F(1));
  return as_float(as_int(fraction) + (as_int(biased) << 23));
#endif
}

/// For x of at least 2^-126.
template <class F>
SL_HD F fast_log2(const F& x) {
#ifdef __CUDA_ARCH__
  return __log2f(x);
#else
  constexpr int kSqrtHalfBits = 0x3F3504F3;
  const IntOf<F> exponent = (as_int(x) - kSqrtHalfBits) >> 23;
  const F t = as_float(as_int(x) - (exponent << 23)) - 1.0F;
  // A least-squares fit of log2(1 + t) for 1 + t within a factor of sqrt(2) of 1.
  F sum = fma(fma(F(-0.2052983F), t, F(0.3220855F)), t, F(-0.367704F));
  sum = fma(fma(fma(sum, t, F(0.4793244F)), t, F(-0.7211226F)), t, F(1.4427158F));
  return fma(sum, t, to_float(exponent));
#endif
}

/// Values above 1 follow the same curve.
template <class F>
SL_HD F srgb_from_linear(const F& linear) {
  const F curve = fma(fast_exp2(fast_log2(max(linear, F(0.003F))) * (1 / 2.4F)), F(1.055F), F(-0.055F));
  return select(linear <= 0.0031308F, linear * 12.92F, curve);
}
template <class F>
SL_HD F linear_from_srgb(const F& encoded) {
  const F curve = fast_exp2(fast_log2((max(encoded, F(0)) + 0.055F) * (1 / 1.055F)) * 2.4F);
  return select(encoded <= 0.04045F, encoded * (1 / 12.92F), curve);
}
template <class F>
SL_HD Vec3<F> srgb_from_linear(const Vec3<F>& c) {
  return {srgb_from_linear(c.x), srgb_from_linear(c.y), srgb_from_linear(c.z)};
}
template <class F>
SL_HD Vec3<F> linear_from_srgb(const Vec3<F>& c) {
  return {linear_from_srgb(c.x), linear_from_srgb(c.y), linear_from_srgb(c.z)};
}

template <class T, class F>
SL_HD T lerp(const T& a, const T& b, const F& t) {
  return fma(b - a, t, a);
}

}  // namespace scanlight
