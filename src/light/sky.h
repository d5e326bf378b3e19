// The sky: a gradient that depends only on how far a direction points up.
#pragma once

#include "math/fast.h"
#include "scene/pass.h"

namespace scanlight {

/// The share of a thing's own colour that is left after `distance_m` of fog.
template <class F>
SL_HD F through_fog(const Environment& environment, const F& distance_m) {
  return fast_exp2(distance_m * -environment.fog_per_m);
}

template <class F>
SL_HD Vec3<F> fogged(const Environment& environment, const Vec3<F>& linear, const F& distance_m) {
  return lerp(cast<F>(environment.fog_color), linear, through_fog(environment, distance_m));
}

/// Display values for a pixel in which nothing is seen.
template <class Index>
SL_HD Vec3<FloatOf<Index>> background(const Environment& environment, const Lens& lens, const View& view,
                                      const Index& x, int y) {
  using F = FloatOf<Index>;
  constexpr float kFogHeightM = 150;
  if (environment.horizon == environment.zenith) return cast<F>(environment.horizon);
  const Vec3<F> direction = lens.direction(lens.on_image_plane(indices(x), IntOf<Index>(y)));
  const F rise = dot(direction, cast<F>(view.up)) * reciprocal(length(direction));
  F away = F(1) - square(square(F(1) - abs(rise)));
  if (environment.fog_per_m > 0) away = away * through_fog(environment, reciprocal(max(rise, F(1e-6F))) * kFogHeightM);
  return lerp(cast<F>(environment.horizon),
              select(rise > 0.0F, cast<F>(environment.zenith), cast<F>(environment.nadir)), away);
}

/// What a white surface gives off under the sky, and over the ground, if its normal rises by `rise`.
template <class F>
SL_HD Vec3<F> sky_light(const Environment& environment, const F& rise) {
  return lerp(cast<F>(environment.groundlight), cast<F>(environment.skylight), fma(rise, F(0.5F), F(0.5F)));
}

}  // namespace scanlight
