// A lit field applied to one picture.
#pragma once

#include "bleed/probe.h"
#include "bleed/reflect.h"
#include "light/film.h"
#include "light/gathered_light.h"
#include "trace/rays.h"

namespace scanlight::bleed {

struct OverPicture {
  static constexpr int kResidentTiles = 4;
  LitField lit;
  Lens lens;
  Affine3f field_from_camera;
  GBuffer gbuffer;

  template <class F>
  struct Pixel {
    MaskOf<F> hit;
    F depth_m, width_m;
    Vec3<F> point_m, towards_eye;
  };

  template <class Index, class F = FloatOf<Index>>
  SL_HD Pixel<F> pixel_at(const Index& x, int y) const {
    const F found_m = fetch(gbuffer.from(0, y).depth_m, x);
    const MaskOf<F> hit = in_use(x) && found_m < kInfinity;
    const F depth_m = select(hit, found_m, F(1));
    const Vec2<F> plane = lens.on_image_plane(indices(x), IntOf<F>(y));
    return {hit, depth_m, lens.metres_per_pixel(depth_m), cast<F>(field_from_camera) * lens.unproject(plane, depth_m),
            cast<F>(field_from_camera.linear) * -normalize(lens.direction(plane))};
  }
  template <class Index>
  SL_HD Vec3<FloatOf<Index>> normal_at(const Index& x, int y) const {
    return cast<FloatOf<Index>>(field_from_camera.linear) * gbuffer.from(0, y).normal_at(x);
  }
  /// How much a pixel widens for each metre.
  SL_HD float spread() const { return lens.perspective ? reciprocal(lens.focal.x) : 0; }
};

/// What the lobes of smooth surfaces reflect. A glossy one takes a few of kDirections, which repeat every 4 x 4 pixels.
struct ReflectPixels : OverPicture {
  static constexpr int kRays = 4, kDirections = 16 * kRays;
  Vec2f turns[kDirections];  ///< Unit vectors, a golden angle apart.
  std::uint32_t* reflected = nullptr;

  template <class Index>
  SL_HD void operator()(const Index& x, int y, int /*layer*/) const {
    using F = FloatOf<Index>;
    using I = IntOf<F>;
    const GBuffer row = gbuffer.from(0, y);
    const Pixel<F> pixel = pixel_at(x, y);
    MaskOf<F> wanted = pixel.hit && Albedo::at_least(fetch(row.albedo, x), Shading::glossy);
    const F roughness = any(wanted) ? row.finish_at(x).roughness : F(1);
    wanted = wanted && roughness < kMatteRoughness;
    I word = kNoRadiance;
    if (any(wanted)) {
      const Brdf<F> brdf{normal_at(x, y), pixel.towards_eye};
      const F lift_m = look_up(lit.field, lit.lights, wanted, pixel.point_m, brdf.normal, {}).lift_m;
      const Vec3<F> origin_m = fma(brdf.normal, lift_m, fma(pixel.towards_eye, pixel.width_m * 0.25F, pixel.point_m));
      const MaskOf<F> sharp = wanted && roughness <= kMirrorRoughness;
      if (any(sharp)) {
        const Ray<F> ray(sharp, origin_m, brdf.mirror_direction());
        word = select(sharp, pack_radiance(mirrored(lit, ray, pixel.width_m, spread())), word);
      }
      if (any(wanted && !sharp)) {
        const I place = (indices(x) & 3) + ((y & 3) << 2);
        word = select(wanted && !sharp, glossy(wanted && !sharp, brdf, square(roughness), origin_m, place), word);
      }
    }
    put(reflected + std::int64_t{y} * lens.width, x, word);
  }

 private:
  /// Samples the GGX distribution of normals.
  template <class F>
  SL_HD IntOf<F> glossy(const MaskOf<F>& wanted, const Brdf<F>& brdf, const F& alpha, const Vec3<F>& origin_m,
                        const IntOf<F>& place) const {
    const std::array<Vec3<F>, 2> axes = across(brdf.normal);
    Vec3<F> sum;
    F total = 0;
    SL_NO_UNROLL
    for (int i = 0; i < kRays; ++i) {
      const IntOf<F> number = select(wanted, place, IntOf<F>(0)) + 16 * i;
      const F u = (to_float(number) + 0.5F) * (0.97F / kDirections), tangent = alpha * sqrt(u * reciprocal(F(1) - u));
      const Vec3<F> aside = fma(axes[0], fetch(&turns[0].x, number << 1), axes[1] * fetch(&turns[0].y, number << 1));
      const Vec3<F> way = Brdf<F>{normalize(fma(aside, tangent, brdf.normal)), brdf.towards_eye}.mirror_direction();
      MaskOf<F> known = wanted && dot(way, brdf.normal) > 0.0F;
      // The lobe's tail has few samples, each of which would make a speck of a bright lamp.
      const F most_emission = fma(square(square(F(1) - u)), F(200), F(1.5F));
      const Vec3<F> radiance = blurred(lit, Ray<F>(known, origin_m, way), alpha, u * 23.0F, most_emission, known);
      sum = sum + select(known, radiance, Vec3<F>{});
      total = total + select(known, F(1), F(0));
    }
    return select(total > 0.0F, pack_radiance(sum * reciprocal(max(total, F(1)))), IntOf<F>(kNoRadiance));
  }
};

/// All the light that leaves each lit pixel, but for the sun's if shadow maps give that.
struct LightPixels : OverPicture {
  static constexpr int kResidentTiles = 7;
  const std::uint32_t* reflected = nullptr;  ///< Null if nothing is smooth.
  GatheredLight out;

  template <class Index>
  SL_HD void operator()(const Index& x, int y, int /*layer*/) const {
    using F = FloatOf<Index>;
    const GBuffer row = gbuffer.from(0, y);
    const Pixel<F> pixel = pixel_at(x, y);
    if (!any(pixel.hit)) return;
    const IntOf<F> albedo = fetch(row.albedo, x);
    const MaskOf<F> wanted = pixel.hit && Albedo::at_least(albedo, Shading::matte);
    if (!any(wanted)) return;
    Brdf<F> brdf{normal_at(x, y), pixel.towards_eye, linear_from_srgb(Albedo::srgb(albedo))};
    Vec3<F> emission;
    const MaskOf<F> glossy = wanted && Albedo::at_least(albedo, Shading::glossy);
    if (any(glossy)) {
      const Finish<F> finish = row.finish_at(x);
      brdf.add_finish(glossy, finish);
      emission = select(glossy, finish.emission, emission);
    }
    const Shaded<F> shaded =
        shade_point(lit, out.has_sun ? lit.lamps : lit.lamps.without_sun(), wanted, brdf, pixel.point_m, pixel.width_m);
    Vec3<F> radiance = shaded.radiance + emission;
    if (brdf.has_lobe) {
      const MaskOf<F> smooth = glossy && brdf.roughness < kMatteRoughness;
      const Vec3<F> around =
          reflected != nullptr && any(smooth) ? reflection(x, y, smooth, pixel, shaded) : shaded.surroundings;
      radiance = radiance + brdf.reflect_surroundings() * around;
    }
    out.from(gbuffer.extent, 0, y).put_radiance(x, radiance);
  }

 private:
  /// A glossy pixel takes the mean of the 4 x 4 around it, which between them have every direction.
  template <class Index, class F>
  SL_HD Vec3<F> reflection(const Index& x, int y, const MaskOf<F>& wanted, const Pixel<F>& pixel,
                           const Shaded<F>& shaded) const {
    using I = IntOf<F>;
    const F roughness = shaded.brdf.roughness;
    const MaskOf<F> blurs = wanted && roughness > kMirrorRoughness;
    const I own = fetch(reflected + std::int64_t{y} * lens.width, x);
    Vec3<F> sum = select(wanted && !blurs, unpack_radiance(own), Vec3<F>{});
    F total = select(wanted && !blurs, F(1), F(0));
    const Vec3<F> normal = gbuffer.from(0, y).normal_at(x);
    SL_NO_UNROLL
    for (int i = 0; i < 16 && any(blurs); ++i) {
      const int there_y = clamp(y + i / 4 - 1, 0, lens.height - 1);
      const I there_x = clamp(indices(x) + (i % 4 - 1), 0, lens.width - 1);
      const GBuffer row = gbuffer.from(0, there_y);
      const I word = fetch(reflected + std::int64_t{there_y} * lens.width, there_x);
      const MaskOf<F> alike = blurs && word != kNoRadiance &&
                              abs(fetch(row.depth_m, there_x) - pixel.depth_m) < pixel.width_m * 24.0F &&
                              dot(row.normal_at(there_x), normal) > 0.9F;
      sum = sum + select(alike, unpack_radiance(word), Vec3<F>{});
      total = total + select(alike, F(1), F(0));
    }
    const F traced = clamp((F(kMatteRoughness) - roughness) * (1 / (kMatteRoughness - kFadingRoughness)), F(0), F(1));
    return lerp(shaded.surroundings, sum * reciprocal(max(total, F(1))), select(total > 0.0F, traced, F(0)));
  }
};

/// Blends the transparent triangles over a finished picture, which was drawn without them.
struct GlazePixels : OverPicture {
  Film film;

  template <class Index>
  SL_HD void operator()(const Index& x, int y, int /*layer*/) const {
    using F = FloatOf<Index>;
    constexpr int kMostLayers = 16;
    const Pixel<F> pixel = pixel_at(x, y);
    const Vec2<F> plane = lens.on_image_plane(indices(x), IntOf<F>(y));
    const F stretch = length(lens.direction(plane));
    // A decal lies in the plane of what it is on.
    F from_m = stretch * lens.near_m;
    const F to_m =
        select(pixel.hit, fma(pixel.width_m, F(0.5F), pixel.depth_m), F(min(lens.far_m, kFar / 4))) * stretch;
    const Vec3<F> eye_m = cast<F>(field_from_camera) * lens.unproject(plane, F(0)), way = -pixel.towards_eye;
    Vec3<F> radiance;
    F clear = 1;
    MaskOf<F> going = in_use(x);
    for (int layer = 0; layer < kMostLayers; ++layer) {
      const Ray<F> ray(going, fma(way, from_m, eye_m), way, to_m - from_m);
      const Hit<F> hit = hit_shapes(lit.field.shapes, ray, Shape::glass, F(-0.5F));
      if (!any(hit.found())) break;
      const F distance_m = from_m + select(hit.found(), hit.distance, F(0)),
              width_m = lens.metres_per_pixel(distance_m);
      const Shaded<F> shaded = shade_hit(lit, ray, hit, width_m);
      const IntOf<F> flags =
          fetch_member<int>(lit.field.shapes.shapes, offsetof(Shape, flags), max(hit.shape, IntOf<F>(0)));
      const MaskOf<F> shows = hit.found() && ((flags & int{Shape::one_sided}) == 0 || dot(hit.normal, way) < 0.0F);

      const MaskOf<F> sharp = shows && shaded.brdf.roughness < kFadingRoughness / 2;
      Vec3<F> around = shaded.surroundings;
      if (any(sharp))
        around = select(sharp,
                        mirrored(lit, Ray<F>(sharp, shaded.clear_m, shaded.brdf.mirror_direction()), width_m, spread()),
                        around);
      const Vec3<F> own =
          fogged(lit.environment, shaded.radiance + shaded.brdf.reflect_surroundings() * around, distance_m);
      radiance = radiance + select(shows, own * (shaded.alpha * clear), Vec3<F>{});
      clear = select(shows, clear * (F(1) - shaded.alpha), clear);
      from_m = fma(distance_m, F(1.00002F), rounding_of(eye_m) * 2.0F);
      going = hit.found() && clear > 0.002F;
    }
    for_each_lane(clear < 1.0F, [&](int lane) {
      blend(lane_of(indices(x), lane), y, lane_of(radiance, lane), lane_of(clear, lane));
    });
  }

 private:
  SL_HD void blend(int x, int y, const Vec3f& radiance, float clear) const {
    const std::uint8_t* const bytes = film.row<std::uint8_t>(y, 0) + 3 * x;
    const Vec3f behind = film.is_linear()
                             ? film.at(x, y, 0)
                             : linear_from_srgb(to_float(Vec3i{bytes[0], bytes[1], bytes[2]}) * (1.0F / 255));
    film.put(x, y, 0, film.from_linear(fma(behind, clear, radiance)));
  }
};

struct OccludePixels : OverPicture {
  float* openness = nullptr;

  template <class Index>
  SL_HD void operator()(const Index& x, int y, int /*layer*/) const {
    using F = FloatOf<Index>;
    const Pixel<F> pixel = pixel_at(x, y);
    F open = 1;
    if (any(pixel.hit) && !lit.field.receivers.empty()) {
      const Vec3<F> nudge_m = pixel.towards_eye * (pixel.width_m * 0.25F);
      const Found<F> found = look_up(lit.field, lit.lights, pixel.hit, pixel.point_m, normal_at(x, y), nudge_m);
      open = select(pixel.hit, min(found.openness, open), open);
    }
    put(openness + std::int64_t{y} * lens.width, x, open);
  }
};

/// What a white matte surface would give off on either side of each. The rows are of kWidth probes.
struct LightProbes {
  static constexpr int kWidth = 32;
  LitField lit;
  Span<const Probe> probes;
  Span<Vec3f> sides;

  template <class Index>
  SL_HD void operator()(const Index& x, int row, int /*layer*/) const {
    using F = FloatOf<Index>;
    const auto count = static_cast<int>(probes.size);
    const MaskOf<F> exists = indices(x) + row * kWidth < count;
    const IntOf<F> index = min(indices(x) + row * kWidth, IntOf<F>(count - 1));
    const auto member = [&](std::size_t offset) { return fetch_vector(probes, offset, index); };
    SL_NO_UNROLL
    for (int side = 0; side < kSides; ++side) {
      const Vec3<F> nudge_m = member(offsetof(Probe, nudge_m));
      const Brdf<F> white{
          member(offsetof(Probe, normal)) * F(side == 0 ? 1 : -1), normalize(nudge_m), {F(1), F(1), F(1)}};
      const Vec3<F> light =
          shade_point(lit, lit.lamps, exists, white, member(offsetof(Probe, point_m)), length(nudge_m) * 4.0F).radiance;
      for_each_lane(exists, [&](int lane) { sides[kSides * lane_of(index, lane) + side] = lane_of(light, lane); });
    }
  }
};

}  // namespace scanlight::bleed
