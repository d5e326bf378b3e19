// Two numbers of half precision that a GPU works on at once. On the host, for the checked executor, each operation is
// done in float and rounded as the GPU rounds.
#pragma once

#include "math/packing.h"

namespace scanlight {

#ifdef __CUDACC__

struct HalfPair {
  __half2 raw;

  SL_DEVICE static HalfPair of(float low, float high) { return {__floats2half2_rn(low, high)}; }
  SL_DEVICE static HalfPair from_bits(std::uint32_t bits) { return {*reinterpret_cast<const __half2*>(&bits)}; }
  SL_DEVICE std::uint32_t bits() const { return *reinterpret_cast<const std::uint32_t*>(&raw); }
  SL_DEVICE float operator[](int half) const { return half == 0 ? __low2float(raw) : __high2float(raw); }
  /// One of the two in both places.
  SL_DEVICE HalfPair spread(int half) const { return {half == 0 ? __low2half2(raw) : __high2half2(raw)}; }
};

SL_DEVICE HalfPair operator*(HalfPair a, HalfPair b) { return {__hmul2_rn(a.raw, b.raw)}; }
SL_DEVICE HalfPair operator+(HalfPair a, HalfPair b) { return {__hadd2_rn(a.raw, b.raw)}; }
SL_DEVICE HalfPair fma(HalfPair a, HalfPair b, HalfPair c) { return {__hfma2(a.raw, b.raw, c.raw)}; }
SL_DEVICE HalfPair one_if_greater(HalfPair a, HalfPair b) { return {__hgt2(a.raw, b.raw)}; }
SL_DEVICE HalfPair fma_or_zero(HalfPair a, HalfPair b, HalfPair c) {
#if __CUDA_ARCH__ >= 800
  return {__hfma2_relu(a.raw, b.raw, c.raw)};
#else
  return {__hmax2(fma(a, b, c).raw, __half2{})};
#endif
}
SL_DEVICE HalfPair exp2_of_negative(HalfPair a) {
  std::uint32_t bits;
  asm("{.reg .b32 minus; neg.f16x2 minus, %1; ex2.approx.f16x2 %0, minus;}" : "=r"(bits) : "r"(a.bits()));
  return HalfPair::from_bits(bits);
}
SL_DEVICE HalfPair flushed_product(HalfPair a, HalfPair b) {
  std::uint32_t bits;
  asm("mul.rn.ftz.f16x2 %0, %1, %2;" : "=r"(bits) : "r"(a.bits()), "r"(b.bits()));
  return HalfPair::from_bits(bits);
}

#else

struct HalfPair {
  float low, high;

  static HalfPair of(float low, float high) { return {rounded(low), rounded(high)}; }
  static HalfPair from_bits(std::uint32_t bits) { return {from_half(bits), from_half(bits >> 16)}; }
  float operator[](int half) const { return half == 0 ? low : high; }
  HalfPair spread(int half) const { return {(*this)[half], (*this)[half]}; }

 private:
  /// Adding a number 2^13 times as large rounds off the bits that a half lacks, far quicker than converting does.
  static float rounded(float x) {
    if (abs(x) >= 65520) return x * kInfinity;
    const float larger = as_float(max(as_int(x) & 0x7F800000, as_int(0x1p-14F))) * 0x1.8p13F;
    return (x + larger) - larger;
  }
};

inline HalfPair operator*(HalfPair a, HalfPair b) { return HalfPair::of(a.low * b.low, a.high * b.high); }
inline HalfPair operator+(HalfPair a, HalfPair b) { return HalfPair::of(a.low + b.low, a.high + b.high); }
inline HalfPair fma(HalfPair a, HalfPair b, HalfPair c) {
  return HalfPair::of(a.low * b.low + c.low, a.high * b.high + c.high);
}
inline HalfPair one_if_greater(HalfPair a, HalfPair b) {
  return {a.low > b.low ? 1.0F : 0.0F, a.high > b.high ? 1.0F : 0.0F};
}
/// Zero in place of a negative result.
inline HalfPair fma_or_zero(HalfPair a, HalfPair b, HalfPair c) {
  const HalfPair sum = fma(a, b, c);
  return {max(sum.low, 0.0F), max(sum.high, 0.0F)};
}
inline HalfPair exp2_of_negative(HalfPair a) { return HalfPair::of(fast_exp2(-a.low), fast_exp2(-a.high)); }
/// Of numbers that are not negative; zero in place of a result under 2^-14.
inline HalfPair flushed_product(HalfPair a, HalfPair b) {
  const HalfPair product = a * b;
  return {product.low < 0x1p-14F ? 0 : product.low, product.high < 0x1p-14F ? 0 : product.high};
}

#endif

}  // namespace scanlight
