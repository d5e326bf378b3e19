// Small vectors. T is a number or a type of several lanes, so only operators and lane functions are used.
#pragma once

#include <array>
#include <cstdint>

#include "math/scalar.h"

namespace scanlight {

template <class T>
struct Vec2 {
  T x{}, y{};
};

template <class T>
struct Vec3 {
  T x{}, y{}, z{};

  SL_HD constexpr T& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  SL_HD constexpr const T& operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  friend bool operator==(const Vec3&, const Vec3&) = default;
};

using Vec2f = Vec2<float>;
using Vec3f = Vec3<float>;
using Vec3d = Vec3<double>;
using Vec3i = Vec3<std::int32_t>;
using Vec3l = Vec3<std::int64_t>;

template <class To, class From>
SL_HD constexpr Vec3<To> cast(const Vec3<From>& v) {
  return {To(v.x), To(v.y), To(v.z)};
}
template <class T>
constexpr Vec3<T> to_vec(const std::array<T, 3>& a) {
  return {a[0], a[1], a[2]};
}
template <class T>
constexpr std::array<T, 3> to_array(const Vec3<T>& v) {
  return {v.x, v.y, v.z};
}

template <class T>
SL_HD constexpr Vec3<T> operator+(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
template <class T>
SL_HD constexpr Vec3<T> operator-(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
template <class T>
SL_HD constexpr Vec3<T> operator-(const Vec3<T>& a) {
  return {-a.x, -a.y, -a.z};
}
template <class T>
SL_HD constexpr Vec3<T> operator*(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}
template <class T>
SL_HD constexpr Vec3<T> operator*(const Vec3<T>& a, const std::type_identity_t<T>& s) {
  return {a.x * s, a.y * s, a.z * s};
}
template <class T>
SL_HD constexpr Vec3<T> operator/(const Vec3<T>& a, const std::type_identity_t<T>& s) {
  return {a.x / s, a.y / s, a.z / s};
}

/// a * s + b
template <class T>
SL_HD Vec3<T> fma(const Vec3<T>& a, const std::type_identity_t<T>& s, const Vec3<T>& b) {
  return {fma(a.x, s, b.x), fma(a.y, s, b.y), fma(a.z, s, b.z)};
}
template <class T>
SL_HD T dot(const Vec3<T>& a, const Vec3<T>& b) {
  return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z));
}
template <class T>
SL_HD Vec3<T> cross(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
template <class T>
SL_HD T length(const Vec3<T>& v) {
  return sqrt(dot(v, v));
}
/// The zero vector stays zero.
template <class T>
SL_HD Vec3<T> normalize(const Vec3<T>& v) {
  return v * (T(1) / max(length(v), T(1e-30F)));
}
template <class T>
SL_HD constexpr Vec3<T> min(const Vec3<T>& a, const Vec3<T>& b) {
  return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)};
}
template <class T>
SL_HD constexpr Vec3<T> max(const Vec3<T>& a, const Vec3<T>& b) {
  return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
}
template <class T>
SL_HD Vec3<T> abs(const Vec3<T>& v) {
  return {abs(v.x), abs(v.y), abs(v.z)};
}
template <class T>
SL_HD constexpr T max_component(const Vec3<T>& v) {
  return max(v.x, max(v.y, v.z));
}
template <class T>
constexpr int largest_axis(const Vec3<T>& v) {
  return v.x >= v.y && v.x >= v.z ? 0 : v.y >= v.z ? 1 : 2;
}
template <class Mask, class T>
SL_HD Vec3<T> select(const Mask& condition, const Vec3<T>& yes, const Vec3<T>& no) {
  return {select(condition, yes.x, no.x), select(condition, yes.y, no.y), select(condition, yes.z, no.z)};
}
template <class T>
bool is_finite(const Vec3<T>& v) {
  return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z);
}

}  // namespace scanlight
