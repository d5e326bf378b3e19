#include "math/ellipsoid.h"

#include <algorithm>
#include <functional>

namespace scanlight {
namespace {

/// Makes three vectors perpendicular and keeps the sum of their outer products, the covariance (one-sided Jacobi).
/// Working on the axes rather than on the covariance keeps the thin side of a flat splat accurate.
void make_perpendicular(std::array<Vec3d, 3>& axes) {
  for (int step = 0, settled = 0; step < 60 && settled < 3; ++step) {
    Vec3d& a = axes[step % 3];
    Vec3d& b = axes[(step + 1) % 3];
    const double overlap = dot(a, b);
    settled = square(overlap) > 1e-20 * dot(a, a) * dot(b, b) ? 0 : settled + 1;
    if (settled > 0) continue;
    const double cotangent = (dot(b, b) - dot(a, a)) / (2 * overlap);
    const double tangent = std::copysign(1.0, cotangent) / (abs(cotangent) + std::sqrt(1 + square(cotangent)));
    const double cosine = 1 / std::sqrt(1 + square(tangent));
    const Vec3d turned = (a - b * tangent) * cosine;
    b = (b + a * tangent) * cosine;
    a = turned;
  }
}

/// A right-handed frame along perpendicular axes, longest first, of which any may have no length.
Mat3d frame_along(const std::array<Vec3d, 3>& axes) {
  const Vec3d x = length(axes[0]) > 1e-30 ? normalize(axes[0]) : Vec3d{1, 0, 0};
  const Vec3d any_other = abs(x.x) < 0.5 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0};
  const Vec3d z = normalize(cross(x, length(axes[1]) > 1e-30 ? axes[1] : any_other));
  return {x, cross(z, x), z};
}

}  // namespace

// Each candidate is the quaternion times one of its own components, and the one that
// belongs to the largest component has lost no precision.
Quaternion quaternion_of(const Mat3d& rotation) {
  const auto& [x, y, z] = rotation;
  const Quaternion candidates[] = {{1 + x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
                                   {y.z - z.y, 1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z},
                                   {z.x - x.z, x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y},
                                   {x.y - y.x, z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z}};
  int best = 0;
  for (int i = 1; i < 4; ++i) best = candidates[i][i] > candidates[best][best] ? i : best;
  Quaternion result = candidates[best];
  for (double& component : result) component /= 2 * std::sqrt(candidates[best][best]);
  return result;
}

Ellipsoid ellipsoid_of(const Mat3d& shape) {
  std::array axes{shape.x, shape.y, shape.z};
  make_perpendicular(axes);
  std::ranges::sort(axes, std::greater(), length<double>);
  Ellipsoid ellipsoid{};
  std::ranges::transform(axes, ellipsoid.scales.begin(), length<double>);
  std::ranges::copy(quaternion_of(frame_along(axes)), ellipsoid.rotation.begin());
  return ellipsoid;
}

}  // namespace scanlight
