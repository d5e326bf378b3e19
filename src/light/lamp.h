#pragma once

#include "scene/pass.h"

namespace scanlight {

template <class F>
struct LampLight {
  Vec3<F> towards;
  F strength;  ///< Of the lamp's colour.
};

/// With the falloff and the cone of KHR_lights_punctual.
template <class F>
SL_HD LampLight<F> light_from(const Lamp& lamp, const Vec3<F>& position_m, const F& least_distance_squared) {
  if (lamp.distant) return {cast<F>(-lamp.direction), F(1)};
  const Vec3<F> offset_m = cast<F>(lamp.position_m) - position_m, towards = normalize(offset_m);
  const F distance_squared = max(dot(offset_m, offset_m), least_distance_squared);
  const F cone =
      clamp(fma(dot(towards, cast<F>(lamp.direction)), F(-lamp.cone_scale), F(lamp.cone_offset)), F(0), F(1));
  return {towards, max(F(1) - square(distance_squared * lamp.per_range_squared), F(0)) * cone * cone *
                       reciprocal(distance_squared)};
}

}  // namespace scanlight
