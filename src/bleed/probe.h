#pragma once

#include "math/vec.h"

namespace scanlight::bleed {

/// A point of a surface whose light is asked for.
struct Probe {
  Vec3f point_m, normal;
  Vec3f nudge_m;  ///< A short way along the surface, away from any wall that the point touches. May be zero.
};

}  // namespace scanlight::bleed
