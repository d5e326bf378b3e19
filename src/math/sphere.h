#pragma once

#include <span>

#include "math/box.h"

namespace scanlight {

struct Sphere {
  Vec3f centre;
  float radius = 0;
};

/// A sphere that holds all the given ones, with room for the rounding of tests made in float32.
inline Sphere enclose(std::span<const Sphere> spheres) {
  Box3d box;
  for (const Sphere& sphere : spheres) {
    const Vec3d reach = Vec3d{1, 1, 1} * sphere.radius;
    box.extend(Box3d{cast<double>(sphere.centre) - reach, cast<double>(sphere.centre) + reach});
  }
  const Vec3f centre = cast<float>(box.centre());
  double radius = 0;
  for (const Sphere& sphere : spheres) {
    radius = max(radius, length(cast<double>(sphere.centre) - cast<double>(centre)) + sphere.radius);
  }
  return {centre, static_cast<float>(radius * 1.0001 + 1e-6 * length(centre))};
}

}  // namespace scanlight
