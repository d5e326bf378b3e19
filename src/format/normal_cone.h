// A cone that holds the normals of a cluster's triangles, in one word: 11 bits for each coordinate of its axis, then
// the cosine of its half angle in 10 bits, rounded down. So 0 is a cone that never faces away.
#pragma once

#include <span>

#include "format/cluster.h"
#include "math/packing.h"

namespace scanlight {

struct NormalCone {
  static constexpr int kAxisBits = 11;
  static constexpr float kCosineSteps = 1024;
  Word word = 0;

  /// Of normals of any length. Those of no length belong to triangles that are never drawn.
  static NormalCone around(std::span<const Vec3d> normals) {
    Vec3d sum;
    for (const Vec3d& normal : normals) sum = sum + (normal == Vec3d{} ? normal : normalize(normal));
    if (length(sum) < 1e-6) return {};
    const NormalCone centred{static_cast<Word>(pack_direction<kAxisBits>(cast<float>(sum)))};
    const Vec3d axis = cast<double>(centred.axis());
    double cosine = 1;
    for (const Vec3d& normal : normals) cosine = normal == Vec3d{} ? cosine : min(cosine, dot(axis, normalize(normal)));
    const int steps = static_cast<int>((cosine - 1e-5) * kCosineSteps);
    return {steps <= 0 ? 0 : centred.word | static_cast<Word>(steps) << (2 * kAxisBits)};
  }

  /// Whether all its triangles show their backs to every line of sight that ends within `radius` of where `sight` does.
  SL_HD bool faces_away(const Vec3f& sight, float radius) const {
    const float cosine = to_float(shift_right(static_cast<int>(word), 2 * kAxisBits)) / kCosineSteps;
    return cosine > 0 && dot(axis(), sight) > fma(sqrt(1 - cosine * cosine), length(sight), radius);
  }

 private:
  SL_HD Vec3f axis() const { return normalize(unpack_direction<kAxisBits>(static_cast<int>(word))); }
};

}  // namespace scanlight
