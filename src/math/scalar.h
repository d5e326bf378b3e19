// Functions of one number. math/simd.h gives the same names to vectors, so that a formula is written once.
#pragma once

#include <cmath>
#include <numbers>
#include <type_traits>

#include "base/portable.h"

namespace scanlight {

template <class T>
concept Number = std::is_arithmetic_v<T>;

inline constexpr float kInfinity = __builtin_huge_valf();

/// Fused where the processor can do it; elsewhere the library's exact emulation would be 20 times slower.
template <std::floating_point T>
SL_HD T fma(T a, T b, T c) {
#if defined(__CUDA_ARCH__) || defined(__FMA__) || defined(__aarch64__)
  return std::fma(a, b, c);
#else
  return a * b + c;
#endif
}

template <Number T>
SL_HD constexpr T min(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) return fminf(a, b);
#endif
  return a < b ? a : b;
}
/// As on vector hardware, a NaN in `a` gives `b`.
template <Number T>
SL_HD constexpr T max(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) return fmaxf(a, b);
#endif
  return a > b ? a : b;
}
/// NaN gives `low`.
template <class T>
SL_HD constexpr T clamp(const T& x, const std::type_identity_t<T>& low, const std::type_identity_t<T>& high) {
  return min(max(x, low), high);
}
template <Number T>
SL_HD T abs(T x) {
  return std::abs(x);
}
template <std::floating_point T>
SL_HD T sqrt(T x) {
  return std::sqrt(x);
}
template <std::floating_point T>
SL_HD T floor(T x) {
  return std::floor(x);
}
template <Number T>
SL_HD constexpr T select(bool condition, T yes, T no) {
  return condition ? yes : no;
}
template <class T>
SL_HD constexpr T square(const T& x) {
  return x * x;
}
template <std::integral T>
SL_HD constexpr T ceil_div(T a, std::type_identity_t<T> b) {
  return (a + b - 1) / b;
}

constexpr double radians(double degrees) { return degrees * (std::numbers::pi / 180); }
constexpr double degrees(double radians) { return radians * (180 / std::numbers::pi); }

}  // namespace scanlight
