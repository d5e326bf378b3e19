#pragma once

#include "math/vec.h"

namespace scanlight {

/// A 3x3 matrix by columns; the identity by default.
template <class T>
struct Mat3 {
  Vec3<T> x{T(1), T(0), T(0)}, y{T(0), T(1), T(0)}, z{T(0), T(0), T(1)};

  friend bool operator==(const Mat3&, const Mat3&) = default;
};

/// p -> linear * p + translation. Variables are named `to_from_from`, so that products read left to right.
template <class T>
struct Affine {
  Mat3<T> linear;
  Vec3<T> translation;

  friend bool operator==(const Affine&, const Affine&) = default;
};

using Mat3f = Mat3<float>;
using Mat3d = Mat3<double>;
using Affine3f = Affine<float>;
using Affine3d = Affine<double>;

template <class To, class From>
SL_HD Mat3<To> cast(const Mat3<From>& m) {
  return {cast<To>(m.x), cast<To>(m.y), cast<To>(m.z)};
}
template <class To, class From>
SL_HD Affine<To> cast(const Affine<From>& a) {
  return {cast<To>(a.linear), cast<To>(a.translation)};
}

template <class T>
SL_HD Vec3<T> operator*(const Mat3<T>& m, const Vec3<T>& v) {
  return fma(m.x, v.x, fma(m.y, v.y, m.z * v.z));
}
template <class T>
SL_HD Mat3<T> operator*(const Mat3<T>& a, const Mat3<T>& b) {
  return {a * b.x, a * b.y, a * b.z};
}
template <class T>
SL_HD Mat3<T> operator*(const Mat3<T>& m, const std::type_identity_t<T>& s) {
  return {m.x * s, m.y * s, m.z * s};
}
template <class T>
SL_HD Vec3<T> operator*(const Affine<T>& a, const Vec3<T>& p) {
  return fma(a.linear.x, p.x, fma(a.linear.y, p.y, fma(a.linear.z, p.z, a.translation)));
}
template <class T>
SL_HD Affine<T> operator*(const Affine<T>& a, const Affine<T>& b) {
  return {a.linear * b.linear, a * b.translation};
}

template <class T>
SL_HD Mat3<T> diagonal(const Vec3<T>& d) {
  return {{d.x, T(0), T(0)}, {T(0), d.y, T(0)}, {T(0), T(0), d.z}};
}
template <class T>
SL_HD Mat3<T> transpose(const Mat3<T>& m) {
  return {{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}
template <class T>
SL_HD T determinant(const Mat3<T>& m) {
  return dot(m.x, cross(m.y, m.z));
}
/// The inverse transpose, which carries normals. `m` must not be singular.
template <class T>
SL_HD Mat3<T> normal_matrix(const Mat3<T>& m) {
  return Mat3<T>{cross(m.y, m.z), cross(m.z, m.x), cross(m.x, m.y)} * (T(1) / determinant(m));
}
template <class T>
SL_HD Mat3<T> inverse(const Mat3<T>& m) {
  return transpose(normal_matrix(m));
}
template <class T>
SL_HD Affine<T> inverse(const Affine<T>& a) {
  const Mat3<T> linear = inverse(a.linear);
  return {linear, -(linear * a.translation)};
}

/// The rotation of a quaternion of any length but zero.
template <class T>
SL_HD Mat3<T> rotation_from_quaternion(T w, T x, T y, T z) {
  const T s = T(2) / (w * w + x * x + y * y + z * z);
  return {{T(1) - s * (y * y + z * z), s * (x * y + w * z), s * (x * z - w * y)},
          {s * (x * y - w * z), T(1) - s * (x * x + z * z), s * (y * z + w * x)},
          {s * (x * z + w * y), s * (y * z - w * x), T(1) - s * (x * x + y * y)}};
}

}  // namespace scanlight
