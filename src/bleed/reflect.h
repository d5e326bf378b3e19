// What rays from a mirror, a glossy surface or the eye find in a lit field.
#pragma once

#include "bleed/direct.h"
#include "bleed/find_link.h"
#include "bleed/look_up.h"
#include "light/sky.h"

namespace scanlight::bleed {

struct LitField {
  Field field;
  Lamps lamps;
  Span<const StoredLight> lights;
  Span<const std::uint32_t> radiances;
  Environment environment;
  View axes;  ///< Of the field.
};

/// A point that a ray has found.
template <class F>
struct Shaded {
  Brdf<F> brdf;
  Vec3<F> radiance;      ///< All but what its lobe reflects of its surroundings.
  Vec3<F> surroundings;  ///< Those, as a rough lobe would see them.
  Vec3<F> clear_m;       ///< Where its rays start.
  F alpha;
};

template <class F>
SL_HD Shaded<F> shade_point(const LitField& lit, const Lamps& lamps, const MaskOf<F>& wanted, const Brdf<F>& brdf,
                            const Vec3<F>& point_m, const F& pixel_m) {
  const Vec3<F> nudge_m = brdf.towards_eye * fma(pixel_m, F(0.25F), rounding_of(point_m));
  const Found<F> found = look_up(lit.field, lit.lights, wanted, point_m, brdf.normal, nudge_m);
  const Vec3<F> clear_m = fma(brdf.normal, found.lift_m, point_m + nudge_m);
  Vec3<F> radiance = brdf.diffuse * found.facing(brdf.normal);
  if (!lamps.lamps.empty())
    radiance = radiance + direct_light(lit.field, lamps, wanted, brdf, point_m, clear_m, F(1e-3F));
  return {brdf, radiance, brdf.has_lobe ? found.facing(brdf.mirror_direction()) : Vec3<F>{}, clear_m, F(1)};
}

/// For the lanes whose hit is a shape. The direction is of unit length.
template <class F>
SL_RARE Shaded<F> shade_hit(const LitField& lit, const Ray<F>& ray, const Hit<F>& hit, const F width_m) {
  const Shapes& all = lit.field.shapes;
  const Vec3<F> point_m = ray.at(select(hit.shape >= 0, hit.distance, F(0)));
  Surface<F> surface{};
  for (IntOf<F> left = hit.shape; any(left >= 0);) {
    const int index = largest(left);
    const Shape& shape = all.shapes[index];
    const Surface<F> one =
        all.surface(all.coats[index], shape.normal, shape.weights(point_m - cast<F>(shape.corner_m)), width_m);
    const MaskOf<F> mine = left == index;
    const auto take = [&](auto& kept, const auto& value) { kept = select(mine, value, kept); };
    take(surface.color, one.color), take(surface.normal, one.normal), take(surface.alpha, one.alpha);
    take(surface.finish.emission, one.finish.emission), take(surface.finish.metallic, one.finish.metallic);
    take(surface.finish.roughness, one.finish.roughness), take(left, IntOf<F>(-1));
  }
  Brdf<F> brdf{select(dot(surface.normal, hit.facing(ray.direction)) < 0.0F, -surface.normal, surface.normal),
               -ray.direction, surface.color};
  brdf.add_finish(hit.shape >= 0, surface.finish);
  const MaskOf<F> takes_light = hit.shape >= 0 && (max_component(surface.color) > 0.0F || brdf.gloss > 0.0F);
  Shaded<F> shaded = shade_point(lit, lit.lamps, takes_light, brdf, point_m, width_m);
  shaded.radiance = shaded.radiance + surface.finish.emission;
  shaded.alpha = surface.alpha;
  return shaded;
}

template <class F>
SL_HD Vec3<F> radiance_of(const LitField& lit, const IntOf<F>& link) {
  return unpack_radiance(fetch_member<std::uint32_t>(lit.radiances, 0, link));
}

template <class F>
SL_HD IntOf<F> disc_link(const Field& field, const Ray<F>& ray, const Hit<F>& hit) {
  return field.surfel_link(max(hit.surfel, IntOf<F>(0)), side_of(-dot(hit.normal, ray.direction)));
}

/// What a perfect mirror shows along a ray: through glass, and on by other mirrors. A pixel is `width_m` wide at the
/// start, and grows by `spread` for each metre.
template <class F>
SL_RARE Vec3<F> mirrored(const LitField& lit, Ray<F> ray, F width_m, const float spread) {
  constexpr int kMostHits = 5;
  Vec3<F> radiance, share{F(1), F(1), F(1)};
  for (int i = 0; i < kMostHits && any(ray.far > 0.0F); ++i) {
    const Hit<F> hit = first_hit(lit.field, ray, Shape::seen, F(-1e-3F));
    const MaskOf<F> ends = ray.far > 0.0F && hit.shape < 0;
    if (any(ends)) {
      const Vec3<F> sky = linear_from_srgb(backdrop(lit.environment, lit.axes, ray.direction));
      const Vec3<F> seen = select(hit.surfel >= 0, radiance_of<F>(lit, disc_link(lit.field, ray, hit)), sky);
      radiance = radiance + select(ends, seen * share, Vec3<F>{});
    }
    if (!any(hit.shape >= 0)) break;

    const F distance_m = select(hit.shape >= 0, hit.distance, F(0));
    width_m = fma(distance_m, F(spread), width_m);
    const Shaded<F> shaded = shade_hit(lit, ray, hit, width_m);
    const Vec3<F> lobe = shaded.brdf.reflect_surroundings();
    const MaskOf<F> passes = shaded.alpha < 1.0F;
    const MaskOf<F> turns = !passes && shaded.brdf.roughness <= kMirrorRoughness && F(to_float(i + 1)) < kMostHits;
    const Vec3<F> own = shaded.radiance + select(turns, Vec3<F>{}, lobe * shaded.surroundings);
    radiance = radiance + select(hit.shape >= 0, own * share * shaded.alpha, Vec3<F>{});
    share = select(passes, share * (F(1) - shaded.alpha), share * lobe);
    const Vec3<F> point_m = ray.at(distance_m);
    ray = {
        hit.shape >= 0 && (passes || turns) && max_component(share) > 0.004F,
        select(passes, fma(ray.direction, fma(width_m, F(0.1F), rounding_of(point_m) * 4.0F), point_m), shaded.clear_m),
        select(passes, ray.direction, shaded.brdf.mirror_direction())};
  }
  return radiance;
}

/// One sample of a glossy lobe, from the surfels' light: their mean over a cone that grows by `spread` for each metre.
/// `known` loses the lanes that found none.
template <class F>
SL_RARE Vec3<F> blurred(const LitField& lit, const Ray<F> ray, const F spread, const F dither, const F most_emission,
                        MaskOf<F>& known) {
  using I = IntOf<F>;
  const Field& field = lit.field;
  const Hit<F> hit = first_hit(field, ray, Shape::casts, dither);
  I link = select(hit.surfel >= 0, disc_link(field, ray, hit), Field::sky_link(field.map.pixel_towards(ray.direction)));
  I emission = 0;
  if (const MaskOf<F> on_shape = hit.shape >= 0; any(on_shape)) {
    link = select(on_shape,
                  find_link(field, on_shape, ray.at(hit.distance), hit.facing(ray.direction), hit.distance * spread),
                  link);
    emission = select(on_shape, fetch_member<int>(field.shapes.shapes, offsetof(Shape, emission), max(hit.shape, I(0))),
                      emission);
  }
  known = known && link != Field::kUnknown;
  const Vec3<F> emitted = unpack_radiance(emission);
  return fma(emitted, most_emission * reciprocal(max(brightness(emitted), most_emission)), radiance_of<F>(lit, link));
}

}  // namespace scanlight::bleed
