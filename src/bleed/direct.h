// The light of the sun and of lamps, with shadows by rays.
#pragma once

#include "bleed/rays.h"
#include "light/brdf.h"
#include "light/lamp.h"

namespace scanlight::bleed {

/// In the field's frame.
struct Lamps {
  Span<const Lamp> lamps;
  bool cast_shadows = true;
  bool has_sun = false;  ///< As the last.

  SL_HD Lamps without_sun() const { return {{lamps.data, lamps.size - (has_sun ? 1 : 0)}, cast_shadows}; }
};

/// What a surface sends to the eye. Rays start at `clear_m`. A lamp counts as no nearer than `nearest_m`.
template <class F>
SL_RARE Vec3<F> direct_light(const Field& field, const Lamps lamps, const MaskOf<F> wanted, const Brdf<F>& brdf,
                             const Vec3<F> point_m, const Vec3<F> clear_m, const F nearest_m) {
  Vec3<F> radiance;
  for (int i = 0; i < lamps.lamps.size; ++i) {
    const Lamp& lamp = lamps.lamps[i];
    const LampLight<F> light = light_from(lamp, point_m, nearest_m * nearest_m);
    const MaskOf<F> reached = wanted && light.strength > 0.0F && dot(light.towards, brdf.normal) > 0.0F;
    if (max_component(lamp.color) <= 0 || !any(reached)) continue;
    // A lamp that is placed on a ceiling is not behind it.
    const Ray<F> ray = lamp.distant ? Ray<F>(reached, clear_m, light.towards)
                                    : Ray<F>(reached, clear_m, cast<F>(lamp.position_m) - clear_m, F(0.999F));
    const F share = lamps.cast_shadows ? transmittance(field, ray) : select(reached, F(1), F(0));
    radiance = fma(brdf.reflect(light.towards) * cast<F>(lamp.color), light.strength * share, radiance);
  }
  return radiance;
}

}  // namespace scanlight::bleed
