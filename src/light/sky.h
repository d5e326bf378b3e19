// The sky: a gradient that depends only on how far a direction points up, or a panorama.
#pragma once

#include "math/fast_angles.h"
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

/// A captured colour holds the sun's light already; a shadow takes the sun's share of it away.
template <class F>
SL_HD Vec3<F> in_shade(const Environment& environment, const Vec3<F>& linear, const F& shade) {
  const Vec3f sun = environment.sunlight, daylight = max(sun + environment.skylight, Vec3f{1e-9F, 1e-9F, 1e-9F});
  const Vec3f share{sun.x * reciprocal(daylight.x), sun.y * reciprocal(daylight.y), sun.z * reciprocal(daylight.z)};
  return linear - linear * cast<F>(share) * shade;
}

/// Bilinear, in display values.
template <class F>
SL_RARE Vec3<F> panorama_towards(const Environment& environment, const View& view, const Vec3<F> direction) {
  using I = IntOf<F>;
  const int width = environment.panorama_width, height = environment.panorama_height;
  const F east = dot(direction, cast<F>(cross(view.north, view.up))), north = dot(direction, cast<F>(view.north));
  const F turns = fast_atan2(east, north) * (std::numbers::inv_pi_v<float> / 2);
  const F down = fast_atan2(sqrt(fma(east, east, north * north)), dot(direction, cast<F>(view.up)));
  const F u = (turns + 0.5F) * to_float(width) - 0.5F,
          v = down * (std::numbers::inv_pi_v<float> * to_float(height)) - 0.5F;
  const I x = clamp(floor_to_int(u), I(-1), I(width - 1));
  const auto row = [&](const I& y) {
    const auto at = [&](const I& column) {
      return unpack_bytes(fetch(environment.panorama, clamp(y, I(0), I(height - 1)) * width + column));
    };
    return lerp(at(select(x < 0, I(width - 1), x)), at(select(x == width - 1, I(0), x + 1)), u - floor(u));
  };
  return lerp(row(floor_to_int(v)), row(floor_to_int(v) + 1), v - floor(v));
}

/// Display values for a direction in which nothing is seen.
template <class F>
SL_HD Vec3<F> backdrop(const Environment& environment, const View& view, const Vec3<F>& direction) {
  constexpr float kFogHeightM = 150;
  if (environment.panorama != nullptr) return panorama_towards(environment, view, direction);
  const F rise = dot(direction, cast<F>(view.up)) * reciprocal(length(direction));
  F away = F(1) - square(square(F(1) - abs(rise)));
  if (environment.fog_per_m > 0) away = away * through_fog(environment, reciprocal(max(rise, F(1e-6F))) * kFogHeightM);
  return lerp(cast<F>(environment.horizon),
              select(rise > 0.0F, cast<F>(environment.zenith), cast<F>(environment.nadir)), away);
}

template <class Index, class F = FloatOf<Index>>
SL_HD Vec3<F> background(const Environment& environment, const Lens& lens, const View& view, const Index& x, int y) {
  if (environment.panorama == nullptr && environment.horizon == environment.zenith) return cast<F>(environment.horizon);
  return backdrop(environment, view, lens.direction(lens.on_image_plane(indices(x), IntOf<Index>(y))));
}

/// What a white surface gives off under the sky, and over the ground, if its normal rises by `rise`.
template <class F>
SL_HD Vec3<F> sky_light(const Environment& environment, const F& rise) {
  return lerp(cast<F>(environment.groundlight), cast<F>(environment.skylight), fma(rise, F(0.5F), F(0.5F)));
}

}  // namespace scanlight
