// The triangles that rays meet. Discs cannot close a wall, so a mesh hides things with its own triangles, and its
// surfels only hold its light.
#pragma once

#include "exec/span.h"
#include "format/mesh_planes.h"
#include "surface/gbuffer.h"
#include "surface/texture.h"
#include "trace/tree.h"

namespace scanlight::bleed {

/// Roughness up to which a reflection is one sharp ray; and from which it fades into, and then is, the cached light.
inline constexpr float kMirrorRoughness = 0.1F, kFadingRoughness = 0.45F, kMatteRoughness = 0.6F;

struct alignas(16) Shape {
  enum Flag {
    casts = 1,        ///< Light is stopped by it.
    seen = 2,         ///< Cameras and mirrors show it.
    see_through = 4,  ///< It has an alpha mask, or is blended.
    glass = 8,        ///< It is blended and seen, so rays draw it.
    one_sided = 16,
  };

  Vec3f corner_m;
  int flags = 0;
  Vec3f normal;      ///< Of its front.
  float margin = 0;  ///< How far outside it, in weights, a ray still hits, so that none slips between two.
  Vec3f gradient1;   ///< Of the second corner's weight.
  int emission = 0;  ///< Its mean, packed.
  Vec3f gradient2;
  float area_m2 = 0;

  template <class F>
  SL_HD Vec2<F> weights(const Vec3<F>& from_corner_m) const {
    return {dot(from_corner_m, cast<F>(gradient1)), dot(from_corner_m, cast<F>(gradient2))};
  }
};

/// What a shape's corners carry, packed as in a cluster.
struct alignas(16) Coat {
  Vec2f uvs[3];
  int normals[3] = {}, colors[3] = {};
  int table = 0, material = 0;
  std::uint16_t attributes = 0;
  bool is_lit = false;
  float uv_per_m = 0;
};

template <class F>
struct Surface {
  Vec3<F> color, normal;
  Finish<F> finish;
  F alpha;  ///< 0 or 1 under a mask.
};

/// Of an asset's materials.
struct Table {
  const Word* words = nullptr;
};

struct Shapes {
  Span<const Node> nodes;
  Span<const Shape> shapes;
  Span<const Coat> coats;
  Span<const Table> tables;

  /// Textures are averaged over `width_m`. What is not lit has its colour as emission.
  template <class F>
  SL_RARE Surface<F> surface(const Coat& coat, const Vec3f& face, const Vec2<F> weights, const F width_m) const {
    const Word* const table = tables[coat.table].words;
    const MaterialRecord& material = material_at(table, coat.material);
    const Vec2<F> w{clamp(weights.x, F(0), F(1)), clamp(weights.y, F(0), F(1))};
    const auto mixed = [&](const auto& at) {
      const Vec3f first = at(0);
      return fma(cast<F>(at(1) - first), w.x, fma(cast<F>(at(2) - first), w.y, cast<F>(first)));
    };
    Surface<F> out{cast<F>(material.base_color),
                   cast<F>(face),
                   {cast<F>(material.emission), material.metallic, material.roughness},
                   material.alpha};

    const Vec3<F> uv = mixed([&](int i) { return Vec3f{coat.uvs[i].x, coat.uvs[i].y, 0}; });
    const TexturePoint<F> at{{uv.x, uv.y}, {width_m * coat.uv_per_m, F(0)}, {F(0), width_m * coat.uv_per_m}};
    if (material.base_color_texture.present()) {
      const Texel<F> texel = sample(table, material.base_color_texture, at);
      out.color = out.color * linear_from_srgb(texel.rgb), out.alpha = out.alpha * texel.alpha;
    }
    if (material.emission_texture.present())
      out.finish.emission = out.finish.emission * linear_from_srgb(sample(table, material.emission_texture, at).rgb);
    if (material.metallic_roughness_texture.present()) {
      const Vec3<F> texel = sample(table, material.metallic_roughness_texture, at).rgb;
      out.finish.roughness = out.finish.roughness * texel.y, out.finish.metallic = out.finish.metallic * texel.z;
    }
    if ((coat.attributes & has_vertex_colors) != 0) {
      out.color = out.color * mixed([&](int i) { return linear_from_srgb(unpack_bytes(coat.colors[i])); });
      out.alpha = out.alpha * mixed([&](int i) { return unpack_bytes(shift_right(coat.colors[i], 24)); }).x;
    }
    if ((coat.attributes & has_vertex_normals) != 0)
      out.normal = normalize(mixed([&](int i) { return normalize(unpack_direction<16>(coat.normals[i])); }));

    if (material.alpha_mode == AlphaMode::opaque) out.alpha = 1;
    if (material.alpha_mode == AlphaMode::mask) out.alpha = select(out.alpha >= material.alpha_cutoff, F(1), F(0));
    if (!coat.is_lit) out.finish = {out.color, F(0), F(1)}, out.color = {};
    return out;
  }

 private:
  template <class F>
  SL_RARE static Texel<F> sample(const Word* table, const TextureRecord& texture, const TexturePoint<F>& at) {
    return sample_texture<true>(table, texture, at);
  }
};

}  // namespace scanlight::bleed
