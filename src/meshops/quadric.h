#pragma once

#include "math/affine.h"

namespace scanlight::meshops {

/// A weighted sum of squared distances to planes (Garland and Heckbert 1997). It guides collapses and proves nothing.
struct Quadric {
  Vec3d diagonal, mixed, linear;  ///< `mixed` is yz, zx, xy.
  double constant = 0, weight = 0;

  /// `normal` has unit length.
  void add_plane(const Vec3d& normal, const Vec3d& point, double plane_weight) {
    const double offset = -dot(normal, point);
    const Vec3d weighted = normal * plane_weight;
    *this += {weighted * normal,
              {weighted.y * normal.z, weighted.z * normal.x, weighted.x * normal.y},
              weighted * offset,
              plane_weight * offset * offset,
              plane_weight};
  }
  void operator+=(const Quadric& other) {
    diagonal = diagonal + other.diagonal, mixed = mixed + other.mixed, linear = linear + other.linear;
    constant += other.constant, weight += other.weight;
  }

  double mean_squared_m2(const Vec3d& p) const {
    const double sum = dot(diagonal * p, p) + 2 * (dot(mixed, {p.y * p.z, p.z * p.x, p.x * p.y}) + dot(linear, p));
    return max((sum + constant) / weight, 0.0);
  }

  /// Along directions that the planes hardly constrain, it stays at `near`.
  Vec3d minimum(const Vec3d& near) const {
    const double pull = 2e-3 * weight;
    const Mat3d matrix{{diagonal.x + pull, mixed.z, mixed.y},
                       {mixed.z, diagonal.y + pull, mixed.x},
                       {mixed.y, mixed.x, diagonal.z + pull}};
    return inverse(matrix) * (near * pull - linear);
  }
};

}  // namespace scanlight::meshops
