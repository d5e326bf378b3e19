#pragma once

#include <functional>

#include "bleed/geometry.h"

namespace scanlight::bleed {

struct Triangle {
  std::array<Vec3f, 3> corners_m;
  Shape shape;
  Coat coat;
};

/// Visits those of a cluster, as the clip leaves them, in the field's frame. `triangle` has their flags and material.
void for_each_triangle(const Subject& subject, const Vec3d& origin_m, const Cluster& cluster, const Word* words,
                       Triangle triangle, const std::function<void(const Triangle&)>& visit);

}  // namespace scanlight::bleed
