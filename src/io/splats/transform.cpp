#include "io/splats/transform.h"

#include "base/fail.h"
#include "io/splats/batch.h"
#include "math/ellipsoid.h"
#include "math/sh_rotation.h"

namespace scanlight::io {
namespace {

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

void stretch(const Mat3d& linear, const SplatRef& splat) {
  const auto [w, x, y, z] = splat.rotation;
  const Mat3d shape =
      linear * rotation_from_quaternion<double>(w, x, y, z) * diagonal(cast<double>(to_vec(splat.scale)));
  if (!is_finite(shape.x + shape.y + shape.z)) return;  // An invalid splat stays recognisable as such.
  const Ellipsoid ellipsoid = ellipsoid_of(shape);
  splat.scale = ellipsoid.scales;
  splat.rotation = ellipsoid.rotation;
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
