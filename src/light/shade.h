// The one lighting pass, for points and meshes alike.
#pragma once

#include "light/brdf.h"
#include "light/film.h"
#include "light/sky.h"

namespace scanlight {

struct Shade {
  Lens lens;
  Environment environment;
  Span<const View> views;
  GBuffer gbuffer;
  Film film;

  template <class Index>
  SL_HD void operator()(const Index& x, int y, int view) const {
    using F = FloatOf<Index>;
    const GBuffer row = gbuffer.from(view, y);
    const MaskOf<F> empty = fetch(row.depth_m, x) == kInfinity || !in_use(x);
    Vec3<F> color;
    if (!all(empty)) {
      const IntOf<F> albedo = fetch(row.albedo, x);
      color = Albedo::srgb(albedo);
      const MaskOf<F> lit = !empty && Albedo::at_least(albedo, Shading::matte);
      const Vec3<F> unlit = all(lit) ? color : film.from_display(color);
      color = any(lit) ? select(lit, film.from_linear(light(row, x, y, views[view], albedo, lit)), unlit) : unlit;
    }
    if (any(empty)) color = select(empty, film.from_display(background(environment, lens, views[view], x, y)), color);
    film.put(x, y, view, color);
  }

 private:
  template <class Index, class F = FloatOf<Index>>
  SL_HD Vec3<F> light(const GBuffer& row, const Index& x, int y, const View& view, const IntOf<F>& albedo,
                      const MaskOf<F>& lit) const {
    const Vec3<F> up = cast<F>(view.up);
    Brdf<F> brdf{.normal = row.normal_at(x), .diffuse = linear_from_srgb(Albedo::srgb(albedo))};
    Vec3<F> radiance;
    const MaskOf<F> glossy = lit && Albedo::at_least(albedo, Shading::glossy);
    if (any(glossy)) {
      const Finish<F> finish = row.finish_at(x);
      brdf.towards_eye = -normalize(lens.direction(lens.on_image_plane(indices(x), IntOf<F>(y))));
      brdf.add_finish(glossy, finish);
      // A smooth surface shows the horizon more sharply, and a brighter sky, than a matte one averages.
      const F sharpness = F(1) - brdf.roughness;
      const F rise = clamp(dot(brdf.mirror_direction(), up) * fma(sharpness, F(4), F(1)), F(-1), F(1));
      const Vec3<F> mirrored = sky_light(rise) * (fma(sharpness, F(0.6F), F(1)) * environment.sky);
      radiance = select(glossy, finish.emission + brdf.reflect_surroundings() * mirrored, radiance);
    }
    radiance = radiance + brdf.diffuse * sky_light(dot(brdf.normal, up)) * environment.sky;
    return radiance + brdf.reflect(cast<F>(view.towards_sun)) * cast<F>(environment.sun_color);
  }
};

}  // namespace scanlight
