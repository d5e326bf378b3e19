#pragma once

#include "meshops/surface.h"

namespace scanlight::meshops {

inline double length_squared(const Vec3d& v) { return dot(v, v); }

/// Of unit length.
inline Vec3d perpendicular_to(const Vec3d& unit) {
  return normalize(cross(unit, abs(unit.x) < 0.7 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0}));
}

/// Towards the front, and twice as long as the area is large.
inline Vec3d area_normal(const Corners& c) { return cross(c[1] - c[0], c[2] - c[0]); }

inline Vec3d point_at(const Corners& c, const Vec3d& weights) {
  return c[0] * weights.x + c[1] * weights.y + c[2] * weights.z;
}

/// A triangle, ready for distances. One that is too thin to have a reliable plane counts as its edges.
class Triangle {
 public:
  Triangle() = default;
  explicit Triangle(const Corners& corners)
      : corners_(corners), edges_{corners[1] - corners[0], corners[2] - corners[1], corners[0] - corners[2]} {
    normal_ = cross(edges_[0], edges_[1]);
    const double area_squared = length_squared(normal_);
    const double size_squared = length_squared(edges_[0]) + length_squared(edges_[1]);
    per_normal_squared_ = area_squared > 1e-16 * square(size_squared) ? 1 / area_squared : 0;
    for (int i = 0; i < 3; ++i) outward_[i] = cross(edges_[i], normal_);
  }

  const Vec3d& corner(int i) const { return corners_[i]; }
  /// From corner i to the next.
  const Vec3d& edge(int i) const { return edges_[i]; }
  const Vec3d& normal() const { return normal_; }
  /// One over the normal's squared length, or zero without a plane.
  double per_normal_squared() const { return per_normal_squared_; }
  bool has_plane() const { return per_normal_squared_ > 0; }
  /// In its plane, across the edge from corner i; not of unit length.
  const Vec3d& outward(int i) const { return outward_[i]; }

  /// The barycentric weights of a point's projection onto the plane.
  Vec3d weights(const Vec3d& p) const { return Vec3d{beyond(1, p), beyond(2, p), beyond(0, p)} * -per_normal_squared_; }

  /// From the nearest point of the triangle to `p`.
  Vec3d offset(const Vec3d& p) const {
    Vec3d best;
    double least = kInfinity;
    for (int i = 0; i < 3; ++i) {
      if (has_plane() && beyond(i, p) <= 0) continue;
      const Vec3d from = p - corners_[i];
      const Vec3d off = from - edges_[i] * clamp(dot(from, edges_[i]) / length_squared(edges_[i]), 0, 1);
      if (const double squared = length_squared(off); squared < least) least = squared, best = off;
    }
    return least < kInfinity ? best : normal_ * (dot(p - corners_[0], normal_) * per_normal_squared_);
  }
  double distance_squared(const Vec3d& p) const { return length_squared(offset(p)); }

 private:
  double beyond(int edge, const Vec3d& p) const { return dot(p - corners_[edge], outward_[edge]); }

  Corners corners_, edges_, outward_;
  Vec3d normal_;
  double per_normal_squared_ = 0;
};

}  // namespace scanlight::meshops
