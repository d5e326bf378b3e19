// The nearest triangle along each ray.
#pragma once

#include "surface/texture.h"
#include "trace/page_ray.h"

namespace scanlight {

/// Like DiscHits and SplatHits, it gathers pages in any order, and conclude() then leaves range_m and echo.
template <bool Coated, class F>
struct TriangleHits {
  using I = IntOf<F>;
  F near, far;
  F range_m;
  I echo = Echo::kNone;

  SL_HD TriangleHits(const F& from, const F& to) : near(from), far(to), range_m(to) {}

  template <class Visit>
  SL_HD void for_each_field(const Visit& visit) {
    visit(far), visit(echo);
  }

  /// Corners are projected along the ray, each to the same bits in every triangle that has it. The two sides of an edge
  /// then see exactly opposite signs, so no ray slips between them (after Woop et al. 2013).
  SL_HD void gather(const PageRay<F>& ray) {
    const F per_length = ray.per_length;
    const std::array<Vec3<F>, 2> axes = across(ray.direction * per_length);
    const Vec3i page = cast<int>(ray.header.origin - ray.target.anchor);
    const F left = -dot(ray.origin, axes[0]), top = -dot(ray.origin, axes[1]);
    const auto project = [](const Vec3<F>& p, const Vec3<F>& axis, const F& start) {
      return fma(p.x, axis.x, fma(p.y, axis.y, fma(p.z, axis.z, start)));
    };

    // A tie must not go to whichever came first: within a page the index decides, and between pages the echo.
    const F earlier_far = far;
    I winner = -1;
    Vec3<F> shares;
    ray.template for_each<TracedTriangle>(near, far, [&](const TracedTriangle& triangle, int index) {
      const auto corner = [&](int i) { return cast<F>(to_float(triangle.corners[i] + page)); };
      const Vec3<F> corners[3] = {corner(0), corner(1), corner(2)};
      const auto along = [&](const Vec3<F>& axis, const F& start) {
        return Vec3<F>{project(corners[0], axis, start), project(corners[1], axis, start),
                       project(corners[2], axis, start)};
      };
      Vec3<F> weights = cross(along(axes[0], left), along(axes[1], top));
      MaskOf<F> hit = min(weights.x, min(weights.y, weights.z)) >= 0.0F || max_component(weights) <= 0.0F;
      if (!any(hit)) return;

      weights = weights * reciprocal(weights.x + weights.y + weights.z);
      const Vec3<F> point =
          fma(corners[1] - corners[0], weights.y, fma(corners[2] - corners[0], weights.z, corners[0] - ray.origin));
      const F t = dot(point, ray.direction) * (per_length * per_length);
      hit = hit && t > near && (t < far || (t == far && winner < index));
      F coat = 1;
      if constexpr (Coated) {
        if (ray.target.clip.is_on()) hit = hit && ray.target.clip.keeps(point + ray.origin);
        apply_coat(ray, index, weights, hit, coat);
      }
      far = select(hit, t, far);
      winner = select(hit, I(index), winner);
      shares = select(hit, weights * coat, shares);
    });
    if (!any(winner >= 0)) return;

    constexpr int kWords = sizeof(TracedTriangle) / sizeof(Word);
    const auto field = [&](std::size_t offset) {
      const std::size_t word = offset / sizeof(Word);
      return fetch(ray.words + ray.header.first_record + word, max(winner, I(0)) * kWords);
    };
    const I shades = field(offsetof(TracedTriangle, reflectances));
    const F reflectance =
        dot(shares, Vec3<F>{from_root_byte(shades, 0), from_root_byte(shades, 1), from_root_byte(shades, 2)});
    const I found =
        Echo::pack(I(ray.target.label),
                   reflectance * ray.incidence_cosine(unpack_direction<16>(field(offsetof(TracedTriangle, normal)))));
    echo = select(winner >= 0 && (far < earlier_far || found < echo), found, echo);
  }

  /// Returns the lanes that must gather every page again.
  SL_HD MaskOf<F> conclude() {
    range_m = far;
    return F(0) > 0.0F;
  }

 private:
  /// Cuts out what cameras see through.
  SL_HD static void apply_coat(const PageRay<F>& ray, int index, const Vec3<F>& weights, MaskOf<F>& hit,
                               F& reflectance) {
    if (ray.target.materials == nullptr || !any(hit)) return;
    const TriangleCoat& coat =
        read_global(reinterpret_cast<const TriangleCoat*>(ray.words + ray.header.first_coat) + index);
    const MaterialRecord& material = material_at(ray.target.materials, coat.material);
    F alpha = 1;
    if (material.base_color_texture.present()) {
      const auto mixed = [&](const Vec3f& values) { return select(hit, dot(weights, cast<F>(values)), F(0)); };
      const Vec2<F> uv{mixed({coat.uvs[0].x, coat.uvs[1].x, coat.uvs[2].x}),
                       mixed({coat.uvs[0].y, coat.uvs[1].y, coat.uvs[2].y})};
      const Texel<F> texel =
          sample_texture<true>(ray.target.materials, material.base_color_texture, TexturePoint<F>{uv});
      reflectance = reflectance * luminance(linear_from_srgb(texel.rgb));
      alpha = texel.alpha;
    }
    if (!material.has_alpha_mask()) return;
    hit = hit &&
          (material.alpha_mode == AlphaMode::blend
               ? alpha >= 0.5F
               : alpha * dot(weights, cast<F>(unpack_bytes(coat.alphas))) * material.alpha >= material.alpha_cutoff);
  }
};

}  // namespace scanlight
