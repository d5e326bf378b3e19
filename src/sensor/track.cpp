#include "sensor/track.h"

#include <algorithm>
#include <numeric>

namespace scanlight {
namespace {

double inner(const Quaternion& a, const Quaternion& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Quaternion slerp(const Quaternion& a, const Quaternion& b, double t) {
  if (a == b) return a;
  const double cosine = inner(a, b), angle = std::acos(min(abs(cosine), 1.0));
  const double of_a = angle < 1e-6 ? 1 - t : std::sin((1 - t) * angle), of_b = angle < 1e-6 ? t : std::sin(t * angle);
  Quaternion q;
  for (int i = 0; i < 4; ++i) q[i] = of_a * a[i] + (cosine < 0 ? -of_b : of_b) * b[i];
  return q;  // rotation_of() takes any length.
}

}  // namespace

Quaternion unit_quaternion(const Mat3d& m) {
  Quaternion q = quaternion_of(m);
  const double norm = std::copysign(std::sqrt(inner(q, q)), q[0]);
  for (double& part : q) part /= norm;
  return q;
}

bool is_rotation(const Mat3d& m) {
  const Mat3d gram = transpose(m) * m, unit;
  return max_component(abs(gram.x - unit.x) + abs(gram.y - unit.y) + abs(gram.z - unit.z)) <= 1e-2 &&
         determinant(m) > 0;
}

Affine3d Track::at(const std::optional<double>& time_s, double later_s) const {
  const auto since_s = [&](const Key& key) { return time_s.value_or(start_s()) - key.time_s + later_s; };
  const auto next = std::ranges::partition_point(keys, [&](const Key& key) { return since_s(key) >= 0; });
  const Key& a = next == keys.begin() ? *next : next[-1];
  const Key& b = next == keys.end() ? a : *next;
  const double t = &a == &b ? 0 : since_s(a) / (b.time_s - a.time_s);
  return Affine3d{rotation_of(slerp(a.rotation, b.rotation, t)), a.position_m + (b.position_m - a.position_m) * t} *
         mount;
}

}  // namespace scanlight
