#pragma once

#include <limits>

#include "math/affine.h"

namespace scanlight {

/// An axis-aligned box that includes both corners; empty by default.
template <class T>
struct Box {
  static constexpr T kLargest = std::numeric_limits<T>::max();
  Vec3<T> low{kLargest, kLargest, kLargest};
  Vec3<T> high{-kLargest, -kLargest, -kLargest};

  constexpr bool empty() const { return low.x > high.x; }
  constexpr Vec3<T> size() const { return high - low; }
  constexpr Vec3<T> centre() const { return low + size() / T(2); }
  constexpr Vec3<T> corner(int i) const {
    return {(i & 1) != 0 ? high.x : low.x, (i & 2) != 0 ? high.y : low.y, (i & 4) != 0 ? high.z : low.z};
  }
  constexpr bool contains(const Vec3<T>& p) const { return min(low, p) == low && max(high, p) == high; }
  constexpr void extend(const Vec3<T>& p) { extend(Box{p, p}); }
  constexpr void extend(const Box& box) {
    low = min(low, box.low);
    high = max(high, box.high);
  }
};

using Box3d = Box<double>;

inline Box3d operator*(const Affine3d& a, const Box3d& box) {
  Box3d result;
  for (int i = 0; i < 8 && !box.empty(); ++i) result.extend(a * box.corner(i));
  return result;
}

}  // namespace scanlight
