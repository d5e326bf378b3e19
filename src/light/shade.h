// The one lighting pass, for points and meshes alike.
#pragma once

#include "light/brdf.h"
#include "light/film.h"
#include "light/gathered_light.h"
#include "light/lamp.h"
#include "light/shadow_maps.h"
#include "light/sky.h"

namespace scanlight {

struct Shade {
  Lens lens;
  Environment environment;
  Span<const View> views;
  Span<const Lamp> lamps;  ///< As many for each view.
  GBuffer gbuffer;
  Film film;
  GatheredLight gathered;
  ShadowMaps shadows;  ///< With these, the batch is one view.

  template <class Index>
  SL_HD void operator()(const Index& x, int y, int view) const {
    using F = FloatOf<Index>;
    const GBuffer row = gbuffer.from(view, y);
    const F depth_m = fetch(row.depth_m, x);
    const MaskOf<F> empty = depth_m == kInfinity || !in_use(x);
    Vec3<F> color;
    if (!all(empty)) {
      const IntOf<F> albedo = fetch(row.albedo, x);
      color = Albedo::srgb(albedo);
      // Unlit colours stay as they are, bit for bit.
      const MaskOf<F> changes =
          environment.fog_per_m > 0 ? !empty : !empty && Albedo::at_least(albedo, Shading::shadowed);
      const Vec3<F> kept = all(changes) ? color : film.from_display(color);
      color = any(changes) ? select(changes, film.from_linear(light(row, x, y, view, albedo, depth_m, !empty)), kept)
                           : kept;
    }
    const F cover = select(empty, F(0), environment.sky_blend ? outline_cover(x, y, view) : F(1));
    if (any(cover < 1.0F)) {
      const Vec3<F> behind = film.from_display(background(environment, lens, views[view], x, y));
      color = select(empty, behind, lerp(color, behind, F(1) - cover));
    }
    film.put(x, y, view, color);
  }

 private:
  /// Less than 1 by a sixth for each of the four neighbours that shows the sky.
  template <class Index, class F = FloatOf<Index>>
  SL_HD F outline_cover(const Index& x, int y, int view) const {
    F cover = 1;
    for (int i = 1; i < 9; i += 2) {
      const float* row = gbuffer.from(view, clamp(y + i / 3 - 1, 0, lens.height - 1)).depth_m;
      cover = cover -
              select(fetch(row, clamp(indices(x) + (i % 3 - 1), 0, lens.width - 1)) == kInfinity, F(1.0F / 6), F(0));
    }
    return cover;
  }

  template <class Index, class F>
  SL_HD Vec3<F> light(const GBuffer& row, const Index& x, int y, int view_index, const IntOf<F>& albedo,
                      const F& depth_m, const MaskOf<F>& hit) const {
    const View& view = views[view_index];
    const Vec3<F> towards_sun = cast<F>(view.towards_sun);
    const Vec2<F> plane = lens.on_image_plane(indices(x), IntOf<F>(y));
    const Vec3<F> position_m = lens.unproject(plane, depth_m), color = linear_from_srgb(Albedo::srgb(albedo));
    Brdf<F> brdf{.normal = row.normal_at(x), .diffuse = color};
    const MaskOf<F> shadowed = hit && Albedo::at_least(albedo, Shading::shadowed),
                    lit = hit && Albedo::at_least(albedo, Shading::matte);
    const F sun_cosine = dot(brdf.normal, towards_sun);
    const F sunlit = shadows.sunlit(lens, shadowed && sun_cosine > 0.0F, position_m, brdf.normal, depth_m);

    const MaskOf<F> glossy = hit && Albedo::at_least(albedo, Shading::glossy);
    Finish<F> finish{};
    if (any(glossy)) {
      finish = row.finish_at(x);
      brdf.towards_eye = -normalize(lens.direction(plane));
      brdf.add_finish(glossy, finish);
    }
    Vec3<F> radiance;
    if (!gathered.present()) {
      radiance = open_light(view_index, brdf, glossy, finish.emission, position_m);
    } else if (any(lit)) {
      radiance = gathered.from(gbuffer.extent, view_index, y).radiance_at(x);
    }
    if (!gathered.has_sun) radiance = fma(brdf.reflect(towards_sun) * cast<F>(environment.sunlight), sunlit, radiance);

    if (!all(lit)) {
      const F shade =
          shadows.levels == 0 ? F(0) : select(shadowed, F(1) - sunlit * clamp(sun_cosine * 10.0F, F(0), F(1)), F(0));
      radiance = select(lit, radiance, in_shade(environment, color, shade));
    }
    return environment.fog_per_m > 0 ? fogged(environment, radiance, lens.perspective ? length(position_m) : depth_m)
                                     : radiance;
  }

  /// The light of the sky and the lamps where nothing hides them, and what a glossy surface gives off itself.
  template <class F>
  SL_HD Vec3<F> open_light(int view_index, const Brdf<F>& brdf, const MaskOf<F>& glossy, const Vec3<F>& emission,
                           const Vec3<F>& position_m) const {
    const View& view = views[view_index];
    const Vec3<F> up = cast<F>(view.up);
    Vec3<F> radiance;
    if (brdf.has_lobe) {
      // A smooth surface shows the horizon more sharply, and a brighter sky, than a matte one averages.
      const F sharpness = F(1) - brdf.roughness;
      const F rise = clamp(dot(brdf.mirror_direction(), up) * fma(sharpness, F(4), F(1)), F(-1), F(1));
      const Vec3<F> mirrored = sky_light(environment, rise) * fma(sharpness, F(0.6F), F(1));
      radiance = select(glossy, emission + brdf.reflect_surroundings() * mirrored, radiance);
    }
    // The sky is brighter on the sun's side, which gives shape to walls in the shade.
    const F sunward =
        fma(dot(brdf.normal, up), F(-dot(view.up, view.towards_sun)), dot(brdf.normal, cast<F>(view.towards_sun)));
    const F sky_share = fma(sunward, F(0.4F * environment.sunlight.x), F(1));
    radiance = radiance + brdf.diffuse * sky_light(environment, dot(brdf.normal, up)) * sky_share;
    const int count = static_cast<int>(lamps.size) / static_cast<int>(views.size);
    for (int i = 0; i < count; ++i) {
      const Lamp& lamp = lamps[view_index * count + i];
      const LampLight<F> light = light_from(lamp, position_m, F(1e-6F));
      if (any(light.strength > 0.0F))
        radiance = radiance + brdf.reflect(light.towards) * cast<F>(lamp.color) * light.strength;
    }
    return radiance;
  }
};

}  // namespace scanlight
