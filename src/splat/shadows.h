#pragma once

#include "light/film.h"
#include "light/shadow_maps.h"
#include "light/sky.h"

namespace scanlight {

/// Darkens the pixels of one blended picture whose median splat takes shadows and lies in one.
struct ShadeSplats {
  Lens lens;
  Environment environment;
  Span<const View> view;
  GBuffer gbuffer;
  Film blended;  ///< Display values.
  Film film;
  ShadowMaps shadows;

  template <class Index>
  SL_HD void operator()(const Index& x, int y, int /*layer*/) const {
    using F = FloatOf<Index>;
    const GBuffer row = gbuffer.from(0, y);
    const F depth_m = fetch(row.depth_m, x);
    const F share =
        to_float(shift_right(fetch(row.tag, x), GBuffer::kSplatShadeShift)) * (1.0F / GBuffer::kSplatShadeSteps);
    const MaskOf<F> wanted = in_use(x) && depth_m < kInfinity && share > 0.0F;
    const Vec3<F> display = blended.at(x, y, 0);
    Vec3<F> color = film.from_display(display);
    if (any(wanted)) {
      // Splats' normals are too noisy to follow a slope by, so the point moves up the light, past the filter's reach.
      // A low sun grazes the ground, so then it rises too.
      const Vec3f& towards_sun = view[0].towards_sun;
      const Vec3f away = towards_sun + view[0].up * max(0.0F, 1 - 2 * dot(towards_sun, view[0].up));
      const Vec3<F> position_m = fma(cast<F>(away), lens.metres_per_pixel(depth_m) * (2 * shadows.texel_px),
                                     lens.position_m(indices(x), IntOf<F>(y), depth_m));
      const F shade = (F(1) - shadows.sunlit(lens, wanted, position_m, cast<F>(towards_sun), depth_m)) * share;
      const F seen = through_fog(environment, depth_m);
      color = select(wanted && shade > 0.0F,
                     film.from_linear(in_shade(environment, linear_from_srgb(display), shade * seen)), color);
    }
    film.put(x, y, 0, color);
  }
};

}  // namespace scanlight
