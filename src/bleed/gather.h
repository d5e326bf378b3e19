// What each receiver sees. That depends on no light, so it is found once, as links, and serves every bounce.
#pragma once

#include "bleed/emitters.h"
#include "bleed/find_link.h"
#include "bleed/tiers.h"

namespace scanlight::bleed {

/// The cube maps of a run of rows: for each row, for each pixel, a link for each receiver.
struct Links {
  Span<std::uint32_t> values;
  int first_row = 0;

  SL_HD std::uint32_t* of_row(const CubeMap& map, int row) const {
    const std::int64_t size = std::int64_t{map.pixels()} * kRowSize;
    return values.slice(row * size, size);
  }
};

struct Gather : OverReceivers {
  Field field;
  Emitters emitters;
  float occlusion_m = 0;
  Links links;
  Span<StoredLight> lamplight;  ///< Gets the light of emitters, and openness. Empty if those are known.

  template <class Index>
  SL_HD void operator()(const Index& x, int row, int /*layer*/) const {
    using F = FloatOf<Index>;
    const Receiver<F> receiver(field, x, links.first_row + row);
    std::uint32_t* const out = links.of_row(field.map, row);
    const int side = field.map.side, tiles = ceil_div(side, CubeMap::kTileSide), tile_side = ceil_div(side, tiles);
    MapTile<F> tile;
    IntOf<F> emissions[CubeMap::kTileSide * CubeMap::kTileSide];
    SideSums<F> sums;
    F open[kSides] = {};
    for (int i = 0; i < Face::kCount * tiles * tiles; ++i) {
      const int x0 = i % tiles * tile_side, y0 = i / tiles % tiles * tile_side;
      tile.face = {i / (tiles * tiles)};
      tile.rect = {x0, y0, min(x0 + tile_side, side) - 1, min(y0 + tile_side, side) - 1};
      for (int k = 0; k < tile_side; ++k) {
        tile.slopes_x[k] = field.map.slope(x0 + k, receiver.jitter.x);
        tile.slopes_y[k] = field.map.slope(y0 + k, receiver.jitter.y);
      }
      const auto in_map = [&](int u, int v) { return field.map.pixel(tile.face, x0 + u, y0 + v); };

      tile.for_each(tile.whole(), [&](int u, int v, int pixel) {
        trace_pixel(receiver, tile.face.to_field(tile.direction(u, v)), in_map(u, v), tile.depths[pixel],
                    tile.links[pixel], emissions[pixel]);
        put(out + in_map(u, v) * kRowSize, x, tile.links[pixel]);
      });
      if (field.has_discs) draw_discs(field, receiver, tile);
      tile.for_each(tile.whole(), [&](int u, int v, int pixel) {
        std::uint32_t* const link = out + in_map(u, v) * kRowSize;
        const Vec3<F> direction = tile.face.to_field(tile.direction(u, v));
        const F squared = dot(direction, direction), share = square(reciprocal(squared));
        const F cosine = dot(direction, receiver.normal);
        const Vec3<F> emitted =
            unpack_radiance(select(tile.links[pixel] == fetch(link, x), emissions[pixel], IntOf<F>(0)));
        sums.add(emitted, cosine, share);
        sums.add_moment(emitted, cosine, share, direction);
        const F clear = select(abs(tile.depths[pixel]) * sqrt(squared) > occlusion_m, cosine * share, F(0));
        open[0] = open[0] + max(clear, F(0)), open[1] = open[1] - min(clear, F(0));
        put(link, x, tile.links[pixel]);
      });
    }
    if (lamplight.empty()) return;

    const SideSums<F> sampled = sample_emitters(receiver);
    for (int s = 0; s < kSides; ++s) {
      const SideLight<F> a = sums.mean(s, receiver.normal), b = sampled.times(s, receiver.normal, F(1));
      receiver.store_light(lamplight, s,
                           {a.light + b.light, open[s] * reciprocal(sums.weight[s]), a.gradient + b.gradient});
    }
  }

 private:
  /// A small emitter is best found by its samples and a large one by the map, so each counts by the power heuristic
  /// (Veach and Guibas 1995). Densities are per steradian.
  template <class F>
  SL_HD static F share_of(const F& density, const F& other_density) {
    return reciprocal(square(min(other_density * reciprocal(density), F(1e9F))) + 1.0F);
  }

  template <class F>
  SL_HD void trace_pixel(const Receiver<F>& receiver, const Vec3<F>& direction, int pixel, F& depth, IntOf<F>& link,
                         IntOf<F>& emission) const {
    const F cosine = dot(direction, receiver.normal);
    depth = with_sign_of(F(kFar), cosine), link = Field::sky_link(pixel), emission = 0;
    if (field.shapes.shapes.empty()) return;
    const Ray<F> ray(F(0) < 1.0F, receiver.origin_m(cosine), direction);
    const F dither = fma(receiver.jitter.x, F(5), receiver.jitter.y * 2.0F) + to_float(pixel) * 0.618034F;
    const Hit<F> hit = hit_shapes(field.shapes, ray, Shape::casts, dither);
    if (!any(hit.found())) return;
    const F norm = length(direction), distance_m = select(hit.found(), hit.distance, F(0)) * norm;
    depth = with_sign_of(hit.distance, cosine);
    link = select(hit.found(),
                  find_link(field, hit.found(), ray.at(hit.distance), hit.facing(direction),
                            distance_m * sqrt(2 * field.map.solid_angle)),
                  link);
    if (emitters.samples == 0) return;

    const IntOf<F> word =
        fetch_member<int>(field.shapes.shapes, offsetof(Shape, emission), max(hit.shape, IntOf<F>(0)));
    if (!any(hit.found() && word != 0)) return;
    const Vec3<F> radiance = unpack_radiance(select(hit.found(), word, IntOf<F>(0))),
                  way = direction * reciprocal(norm);
    const F sampled = brightness(radiance) * emitters.samples_per_power * distance_m * distance_m *
                      reciprocal(max(abs(dot(hit.normal, way)), F(1e-6F)));
    emission = pack_radiance(radiance * share_of(field.map.density(way), sampled));
  }

  template <class F>
  SL_HD SideSums<F> sample_emitters(const Receiver<F>& receiver) const {
    SideSums<F> sums;
    const IntOf<F> set = floor_to_int(receiver.jitter.x * 4.0F) + (floor_to_int(receiver.jitter.y * 4.0F) << 2);
    for (int i = 0; i < emitters.samples; ++i) {
      constexpr int kSize = Emitters::kFields * Emitters::kSets;
      const float* const sample = emitters.values.slice(i * kSize, kSize);
      const auto value = [&](int k) { return fetch(sample + k * Emitters::kSets, among(set, Emitters::kSets)); };
      const Vec3<F> point_m{value(0), value(1), value(2)};
      const F height_m = dot(point_m - receiver.position_m, receiver.normal);
      const Vec3<F> origin_m = receiver.origin_m(height_m), way = normalize(point_m - origin_m);
      const F distance_m = length(point_m - origin_m), slant = abs(dot(way, {value(3), value(4), value(5)}));
      const MaskOf<F> wanted = abs(height_m) > receiver.lift_m && slant > 1e-4F;
      if (!any(wanted)) continue;
      // The ray stops short of the emitter's own triangle.
      const F short_m = fma(distance_m, F(1e-4F), rounding_of(point_m) * 4.0F) * reciprocal(max(slant, F(1e-4F)));
      const F clear = transmittance(field, Ray<F>(wanted, origin_m, way, distance_m - short_m));
      const F density = value(9) * distance_m * distance_m * reciprocal(slant);
      const F share = select(
          wanted,
          clear * share_of(density, field.map.density(way)) * reciprocal(density) * std::numbers::inv_pi_v<float>,
          F(0));
      const Vec3<F> radiance{value(6), value(7), value(8)};
      sums.add(radiance, dot(way, receiver.normal), share);
      sums.add_moment(radiance, dot(way, receiver.normal), share, way);
    }
    return sums;
  }
};

}  // namespace scanlight::bleed
