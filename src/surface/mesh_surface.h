// From a triangle and a pixel to the material there.
#pragma once

#include "raster/triangles.h"
#include "surface/gbuffer.h"
#include "surface/level_color.h"
#include "surface/texture.h"

namespace scanlight {

/// Where pixels' rays meet their triangles.
template <class I>
struct TriangleHit {
  using F = FloatOf<I>;
  Vec3<I> corners;
  Vec3<F> edge1_m, edge2_m;
  Vec3<F> face;                                   ///< The triangle's normal on the camera's side, of any length.
  Vec2<F> weights, weights_per_x, weights_per_y;  ///< Of the second and third corners.

  SL_HD TriangleHit(const Lens& lens, const MeshCluster& mesh, const Samples<I>& samples)
      : corners(mesh.planes.corners(among(samples.primitive, mesh.planes.triangle_count))) {
    const Vec3<F> first_m = mesh.vertex_m(corners.x);
    edge1_m = mesh.vertex_m(corners.y) - first_m;
    edge2_m = mesh.vertex_m(corners.z) - first_m;
    const Vec3<F> normal = cross(edge1_m, edge2_m);
    const F scale = reciprocal(max(dot(normal, normal), F(1e-37F)));
    const Vec3<F> gradient1 = cross(edge2_m, normal) * scale, gradient2 = cross(normal, edge1_m) * scale;
    const auto weights_of = [&](const Vec3<F>& step_m) {
      return Vec2<F>{dot(gradient1, step_m), dot(gradient2, step_m)};
    };

    const Vec2<F> plane = lens.on_image_plane(samples.x, samples.y);
    const Vec3<F> direction = lens.direction(plane);
    const F facing = dot(normal, direction);
    face = select(facing > 0.0F, -normal, normal);
    // A snapped sliver can cover a pixel that lies far outside it in its own terms.
    weights = weights_of(lens.unproject(plane, samples.depth_m) - first_m);
    weights.x = clamp(weights.x, F(0), F(1));
    weights.y = clamp(weights.y, F(0), F(1) - weights.x);

    // A step of one pixel moves the hit sideways, then along the ray back onto the triangle.
    const F pixel_m = lens.perspective ? samples.depth_m : F(1), slide = -reciprocal(facing);
    weights_per_x =
        weights_of(fma(direction, normal.x * slide, {F(1), F(0), F(0)}) * (pixel_m * reciprocal(lens.focal.x)));
    weights_per_y =
        weights_of(fma(direction, normal.y * slide, {F(0), F(1), F(0)}) * (pixel_m * reciprocal(lens.focal.y)));
  }

  /// `at(vertex)` is an F or a Vec3<F>.
  template <class Attribute>
  SL_HD auto interpolate(const Attribute& at) const {
    const auto first = at(corners.x);
    return fma(at(corners.y) - first, weights.x, fma(at(corners.z) - first, weights.y, first));
  }
};

template <class I>
struct TextureFrame {
  using F = FloatOf<I>;
  TexturePoint<F> at;
  Vec2<F> along1, along2;  ///< The change of (u, v) along the two edges.

  SL_HD TextureFrame(const MeshCluster& mesh, const TriangleHit<I>& hit) {
    if (!mesh.planes.has(has_uvs)) return;
    const auto uv = [&](const I& vertex) { return mesh.planes.uv(among(vertex, mesh.planes.stride)); };
    const Vec2<F> a = uv(hit.corners.x), b = uv(hit.corners.y), c = uv(hit.corners.z);
    along1 = {b.x - a.x, b.y - a.y};
    along2 = {c.x - a.x, c.y - a.y};
    const auto change = [&](const Vec2<F>& w) {
      return Vec2<F>{fma(along1.x, w.x, along2.x * w.y), fma(along1.y, w.x, along2.y * w.y)};
    };
    const Vec2<F> moved = change(hit.weights);
    at = {{a.x + moved.x, a.y + moved.y}, change(hit.weights_per_x), change(hit.weights_per_y)};
  }

  /// Tilts a unit normal by a texel of a normal map, whose green points up the picture, against v.
  SL_HD Vec3<F> tilt(const TriangleHit<I>& hit, const Vec3<F>& normal, const Vec3<F>& texel, float strength) const {
    const F handedness = with_sign_of(F(1), along1.x * along2.y - along2.x * along1.y);
    const auto tangent = [&](const Vec3<F>& v) { return normalize(fma(normal, -dot(normal, v), v)) * handedness; };
    const Vec3<F> along_u = tangent(hit.edge1_m * along2.y - hit.edge2_m * along1.y);
    const Vec3<F> along_v = tangent(hit.edge2_m * along1.x - hit.edge1_m * along2.x);
    const Vec3<F> t = fma(texel, F(2), {F(-1), F(-1), F(-1)});
    return fma(along_u, t.x * strength, fma(along_v, t.y * -strength, normal * t.z));
  }
};

/// Whether some samples of a cluster may be cut out, by its material or a clip. A blended material is cut where its
/// texture is mostly clear.
SL_HD bool has_alpha_mask(const Draw& draw) {
  return material_at(draw.appearance->materials, draw.cluster->material).has_alpha_mask() || draw.clip().cuts();
}

template <class I>
SL_RARE MaskOf<I> passes_alpha_mask(const Lens& lens, const Draw& draw, const Samples<I>& samples) {
  using F = FloatOf<I>;
  const MeshCluster mesh(draw);
  const MaterialRecord& material = material_at(draw.appearance->materials, draw.cluster->material);
  const TriangleHit<I> hit(lens, mesh, samples);
  MaskOf<I> kept = F(0) < 1.0F;
  if (const ClusterClip clip = draw.clip(); clip.cuts()) {
    kept = clip.keeps(hit.interpolate(
        [&](const I& vertex) { return to_float(mesh.planes.offset(among(vertex, mesh.planes.stride))); }));
  }
  if (!material.has_alpha_mask()) return kept;
  F alpha = 1;
  if (material.base_color_texture.present()) {
    alpha =
        sample_texture<false>(draw.appearance->materials, material.base_color_texture, TextureFrame<I>(mesh, hit).at)
            .alpha;
  }
  if (material.alpha_mode == AlphaMode::blend) return kept && alpha >= 0.5F;
  if (mesh.planes.has(has_vertex_colors)) {
    alpha = alpha * hit.interpolate([&](const I& vertex) {
      return to_float(shift_right(fetch(mesh.planes.colors(), vertex), 24)) * (1.0F / 255);
    });
  }
  return kept && alpha * material.alpha >= material.alpha_cutoff;
}

/// Writes what the winning triangles look like. `out` starts at their picture.
template <class I>
SL_HD void put_mesh_surface(const Pass& pass, const Draw& draw, const Samples<I>& samples, const GBuffer& out) {
  using F = FloatOf<I>;
  const MeshCluster mesh(draw);
  const Word* table = draw.appearance->materials;
  const MaterialRecord& material = material_at(table, draw.cluster->material);
  const TriangleHit<I> hit(pass.lens, mesh, samples);
  const TextureFrame<I> frame(mesh, hit);
  const I pixel = samples.y * out.extent.width + samples.x;

  Vec3<F> color = cast<F>(material.base_color);
  if (material.base_color_texture.present()) {
    color = color * linear_from_srgb(sample_texture<true>(table, material.base_color_texture, frame.at).rgb);
  }
  if (mesh.planes.has(has_vertex_colors)) {
    color = color * hit.interpolate([&](const I& vertex) {
      return linear_from_srgb(unpack_bytes(fetch(mesh.planes.colors(), among(vertex, mesh.planes.stride))));
    });
  }
  if (draw.appearance->shows_levels) color = linear_from_srgb(unpack_bytes(I(level_color(*draw.cluster))));
  const bool plain = material.metallic == 0 && material.roughness == 1 && material.emission == Vec3f{} &&
                     !material.metallic_roughness_texture.present();
  Shading shading = material.unlit != 0 ? Shading::unlit : shading_for(draw.appearance->lighting);
  if (shading == Shading::matte && !plain && !draw.appearance->shows_levels) shading = Shading::glossy;
  put(out.albedo, pixel, Albedo::pack(srgb_from_linear(color), shading));
  if (shading == Shading::unlit && out.tag == nullptr) return;

  Vec3<F> normal = hit.face;
  if (mesh.planes.has(has_vertex_normals)) {
    normal = draw.placement->normal_in_camera(
        hit.interpolate([&](const I& vertex) { return mesh.planes.normal(among(vertex, mesh.planes.stride)); }));
    normal = select(dot(normal, hit.face) < 0.0F, -normal, normal);
  }
  if (material.normal_texture.present()) {
    normal = frame.tilt(hit, normalize(normal), sample_texture<false>(table, material.normal_texture, frame.at).rgb,
                        material.normal_scale);
  }
  out.put_normal(pixel, normal);
  if (shading != Shading::glossy) return;

  Finish<F> finish{cast<F>(material.emission), material.metallic, material.roughness};
  if (material.emission_texture.present()) {
    finish.emission =
        finish.emission * linear_from_srgb(sample_texture<true>(table, material.emission_texture, frame.at).rgb);
  }
  if (material.metallic_roughness_texture.present()) {
    const Vec3<F> texel = sample_texture<false>(table, material.metallic_roughness_texture, frame.at).rgb;
    finish.roughness = finish.roughness * texel.y;
    finish.metallic = finish.metallic * texel.z;
  }
  out.put_finish(pixel, finish);
}

}  // namespace scanlight
