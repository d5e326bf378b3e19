#include "io/splats/transform.h"

#include <algorithm>
#include <functional>

#include "base/fail.h"
#include "io/splats/batch.h"
#include "math/sh_rotation.h"

namespace scanlight::io {
namespace {

using Quaternion = std::array<double, 4>;

/// `rotation` must not mirror. Each candidate is the quaternion times one of its own components, and the one that
/// belongs to the largest component has lost no precision.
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

Float4 product(const Quaternion& a, const Float4& b) {
  return {static_cast<float>(a[0] * b[0] - a[1] * b[1] - a[2] * b[2] - a[3] * b[3]),
          static_cast<float>(a[0] * b[1] + a[1] * b[0] + a[2] * b[3] - a[3] * b[2]),
          static_cast<float>(a[0] * b[2] - a[1] * b[3] + a[2] * b[0] + a[3] * b[1]),
          static_cast<float>(a[0] * b[3] + a[1] * b[2] - a[2] * b[1] + a[3] * b[0])};
}

double distance(const Mat3d& a, const Mat3d& b) { return length(a.x - b.x) + length(a.y - b.y) + length(a.z - b.z); }

/// The orthogonal factor of the polar decomposition, by Newton's iteration (Higham 1986).
Mat3d nearest_orthogonal(Mat3d m) {
  for (int step = 0; step < 100; ++step) {
    const Mat3d dual = normal_matrix(m);
    if (distance(m, dual) < 1e-14) break;
    m = Mat3d{m.x + dual.x, m.y + dual.y, m.z + dual.z} * 0.5;
  }
  return m;
}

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

void stretch(const Mat3d& linear, const SplatRef& splat) {
  const auto [w, x, y, z] = splat.rotation;
  const Mat3d shape =
      linear * rotation_from_quaternion<double>(w, x, y, z) * diagonal(cast<double>(to_vec(splat.scale)));
  std::array axes{shape.x, shape.y, shape.z};
  if (!std::ranges::all_of(axes, is_finite<double>)) return;  // An invalid splat stays recognisable as such.
  make_perpendicular(axes);
  std::ranges::sort(axes, std::greater(), length<double>);
  for (int i = 0; i < 3; ++i) splat.scale[i] = static_cast<float>(length(axes[i]));
  std::ranges::copy(quaternion_of(frame_along(axes)), splat.rotation.begin());
}

}  // namespace

void transform_splats(Splats& splats, const Affine3d& new_from_old) {
  if (new_from_old == Affine3d{}) return;
  const Mat3d& linear = new_from_old.linear;
  const double volume_ratio = determinant(linear);
  if (!std::isnormal(volume_ratio)) fail_usage("A transform of splats is singular. Give it a scale other than zero.");

  const double scale = std::cbrt(abs(volume_ratio));
  const Mat3d unscaled = linear * (1 / scale);
  const Mat3d turn = nearest_orthogonal(unscaled);
  const bool keeps_shapes = distance(unscaled, turn) < 1e-6;
  // A Gaussian is symmetric about its centre, so a mirror acts on it as the opposite matrix, a rotation, does.
  const Quaternion rotation = quaternion_of(turn * std::copysign(1.0, volume_ratio));
  const ShRotation sh_rotation(turn);

  for_each_splat(splats, [&](std::size_t, const SplatRef& splat) {
    splat.position = to_array(new_from_old * to_vec(splat.position));
    sh_rotation.apply(splat.sh);
    if (keeps_shapes) {
      splat.rotation = product(rotation, splat.rotation);
      for (float& extent : splat.scale) extent = static_cast<float>(extent * scale);
    } else {
      stretch(linear, splat);
    }
  });
}

}  // namespace scanlight::io
