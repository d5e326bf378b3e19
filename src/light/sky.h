// The sky: a gradient that depends only on how far a direction points up.
#pragma once

#include "math/fast.h"
#include "scene/pass.h"

namespace scanlight {

/// Display values for a pixel in which nothing is seen.
template <class Index>
SL_HD Vec3<FloatOf<Index>> background(const Environment& environment, const Lens& lens, const View& view,
                                      const Index& x, int y) {
  using F = FloatOf<Index>;
  if (!environment.sky_as_background) return cast<F>(environment.background);
  const Vec3<F> direction = lens.direction(lens.on_image_plane(indices(x), IntOf<Index>(y)));
  const F rise = dot(direction, cast<F>(view.up)) * reciprocal(length(direction));
  const Vec3f horizon{0.84F, 0.88F, 0.92F}, zenith{0.36F, 0.55F, 0.83F}, nadir{0.42F, 0.44F, 0.47F};
  const F away = F(1) - square(square(F(1) - abs(rise)));
  return lerp(cast<F>(horizon), select(rise > 0.0F, cast<F>(zenith), cast<F>(nadir)), away);
}

/// What a white surface gives off under a sky of strength 1, and the ground below it, if its normal rises by `rise`.
template <class F>
SL_HD Vec3<F> sky_light(const F& rise) {
  const Vec3f above{0.40F, 0.44F, 0.52F}, below{0.20F, 0.19F, 0.17F};
  return lerp(cast<F>(below), cast<F>(above), fma(rise, F(0.5F), F(0.5F)));
}

}  // namespace scanlight
