// Discs and splats, of which several together make one surface. Each ray keeps its nearest few hits in order, so the
// result does not depend on the order in which they were found.
#pragma once

#include "trace/page_ray.h"

namespace scanlight {

/// A hit's word has its label, then a byte of strength and a byte of weight.
template <int Count, class F>
struct Layers {
  using I = IntOf<F>;
  F range_m[Count];
  I word[Count];

  SL_HD static I pack(int label, const F& strength, const F& weight) {
    return (to_root_byte(strength) << 16) | (quantize(weight, 255) << 24) | label;
  }
  SL_HD F strength(int i) const { return from_root_byte(word[i], 2); }
  SL_HD F weight(int i) const { return to_float(shift_right(word[i], 24)) * (1.0F / 255); }

  SL_HD void clear() {
    SL_UNROLL
    for (int i = 0; i < Count; ++i) range_m[i] = kInfinity, word[i] = 0;
  }
  template <class Visit>
  SL_HD void for_each_field(const Visit& visit) {
    SL_UNROLL
    for (int i = 0; i < Count; ++i) visit(range_m[i]), visit(word[i]);
  }

  SL_HD void insert(const MaskOf<F>& wanted, F t, I added) {
    t = select(wanted, t, F(kInfinity));
    SL_UNROLL
    for (int i = 0; i < Count; ++i) {
      const MaskOf<F> before = t < range_m[i] || (t == range_m[i] && added < word[i]);
      const F later = max(t, range_m[i]);
      const I displaced = select(before, word[i], added);
      range_m[i] = min(t, range_m[i]), word[i] = select(before, added, word[i]);
      t = later, added = displaced;
    }
  }
};

/// As for a camera, the discs within a thin band behind the nearest are averaged, weighted towards their centres. The
/// nearest alone would stand before a noisy wall.
template <class F>
struct DiscHits {
  using I = IntOf<F>;
  static constexpr int kLayers = 6;
  F near, far;
  F range_m;
  I echo = Echo::kNone;
  Layers<kLayers, F> layers;

  SL_HD DiscHits(const F& from, const F& to) : near(from), far(to), range_m(to) { layers.clear(); }

  template <class Visit>
  SL_HD void for_each_field(const Visit& visit) {
    visit(far), layers.for_each_field(visit);
  }

  SL_HD void gather(const PageRay<F>& ray) {
    constexpr float kBandRadii = 0.6F, kLeastCosine = 0.125F;
    ray.template for_each<TracedDisc>(near, far, [&](const TracedDisc& disc, int /*index*/) {
      const bool lone = dot(disc.normal, disc.normal) == 0;
      const Vec3<F> normal = lone ? ray.direction : cast<F>(disc.normal),
                    away_m = ray.from_page - cast<F>(disc.centre_m);
      const F t = -dot(away_m, normal) * reciprocal(dot(ray.direction, normal));
      const Vec3<F> offset_m = fma(ray.direction, t, away_m);
      const F falloff = dot(offset_m, offset_m) * disc.per_radius_squared;
      const MaskOf<F> hit = falloff <= 1.0F && t > near && t <= far;
      if (!any(hit)) return;

      const F cosine = lone ? F(1) : ray.incidence_cosine(disc.normal);
      const F band_m =
          ray.per_length * kBandRadii * reciprocal(max(cosine, F(kLeastCosine)) * sqrt(disc.per_radius_squared));
      far = select(hit, min(far, t + band_m), far);
      layers.insert(hit, t, layers.pack(ray.target.label, cosine * disc.reflectance, square(F(1) - falloff)));
    });
  }

  SL_HD MaskOf<F> conclude() {
    const F nearest_m = layers.range_m[0], per_band = reciprocal(max(far - nearest_m, F(1e-30F)));
    F weights = 0, deeper_m = 0, strength = 0;
    SL_UNROLL
    for (int i = 0; i < kLayers; ++i) {
      const MaskOf<F> counts = layers.range_m[i] <= far;
      const F behind_m = select(counts, layers.range_m[i] - nearest_m, F(0));
      const F weight = select(counts, fma(layers.weight(i), F(1) - square(behind_m * per_band), F(0.002F)), F(0));
      weights = weights + weight;
      deeper_m = fma(behind_m, weight, deeper_m);
      strength = fma(layers.strength(i), weight, strength);
    }
    const F scale = reciprocal(max(weights, F(1e-9F)));
    range_m = fma(deeper_m, scale, nearest_m);
    echo = select(nearest_m <= far, Echo::pack(Echo::label(layers.word[0]), strength * scale), echo);
    return F(0) > 0.0F;
  }
};

/// A splat acts where the ray passes its peak, and the surface is where half the light is gone, as in a camera's depth.
/// If the layers fill before that, another round takes up behind them.
template <class F>
struct SplatHits {
  using I = IntOf<F>;
  static constexpr int kLayers = 6;
  F near, far, limit;
  F range_m;
  I echo = Echo::kNone;
  I word_at_near = std::numeric_limits<int>::max();
  F light = F(1), strength = F(0);  ///< After the rounds so far.
  Layers<kLayers, F> layers;

  SL_HD SplatHits(const F& from, const F& to) : near(from), far(to), limit(to), range_m(to) { layers.clear(); }

  template <class Visit>
  SL_HD void for_each_field(const Visit& visit) {
    visit(near), visit(far), visit(limit), visit(range_m), visit(echo), visit(word_at_near), visit(light);
    visit(strength), layers.for_each_field(visit);
  }

  SL_HD void gather(const PageRay<F>& ray) {
    const F per_length_squared = square(ray.per_length);
    ray.template for_each<TracedSplat>(near, far, [&](const TracedSplat& s, int /*index*/) {
      const auto whitened = [&](const Vec3<F>& v) {
        return Vec3<F>{v.x * s.xx, fma(v.x, F(s.yx), v.y * s.yy), fma(v.x, F(s.zx), fma(v.y, F(s.zy), v.z * s.zz))};
      };
      // From the point of the ray that is nearest the centre, so that small terms stay small.
      const Vec3<F> away_m = ray.from_page - cast<F>(s.centre_m);
      const F abreast = -dot(away_m, ray.direction) * per_length_squared;
      const Vec3<F> start = whitened(fma(ray.direction, abreast, away_m)), step = whitened(ray.direction);
      const F per_step = reciprocal(dot(step, step)), further = -dot(start, step) * per_step, t = abreast + further;
      const Vec3<F> peak = fma(step, further, start);
      const F halvings = dot(peak, peak);
      MaskOf<F> hit = halvings <= s.most_halvings && t >= near && t <= far;
      if (!any(hit)) return;

      const Vec3<F> normal{fma(step.x, F(s.xx), fma(step.y, F(s.yx), step.z * s.zx)),
                           fma(step.y, F(s.yy), step.z * s.zy), step.z * s.zz};
      const I word = layers.pack(ray.target.label, ray.incidence_cosine(normal * per_step) * s.reflectance,
                                 fast_exp2(F(s.log2_opacity) - halvings));
      layers.insert(hit && (t > near || word > word_at_near), t, word);
      F left = light;
      SL_UNROLL
      for (int i = 0; i < kLayers - 1; ++i) {
        left = fma(-left, layers.weight(i), left);
        far = select(left <= 0.5F, min(far, layers.range_m[i]), far);
      }
      far = min(far, layers.range_m[kLayers - 1]);
    });
  }

  SL_HD MaskOf<F> conclude() {
    SL_UNROLL
    for (int i = 0; i < kLayers; ++i) {
      const MaskOf<F> counts = layers.range_m[i] < kInfinity && light > 0.5F;
      const F alpha = select(counts, layers.weight(i), F(0));
      strength = fma(light * alpha, layers.strength(i), strength);
      light = fma(-light, alpha, light);
      const MaskOf<F> median = counts && light <= 0.5F;
      range_m = select(median, layers.range_m[i], range_m);
      echo = select(median, Echo::label(layers.word[i]), echo);
    }
    const MaskOf<F> found = light <= 0.5F, again = !found && layers.range_m[kLayers - 1] < kInfinity;
    echo = select(found, Echo::pack(Echo::label(echo), strength * reciprocal(F(1) - light)), echo);
    near = select(again, layers.range_m[kLayers - 1], near);
    word_at_near = layers.word[kLayers - 1];
    far = select(again, limit, F(-1));
    layers.clear();
    return again;
  }
};

}  // namespace scanlight
