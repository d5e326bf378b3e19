#include "meshops/scenery.h"

#include "math/color.h"

namespace scanlight::meshops {
namespace {

/// The part that the tree knows one-sided faces by.
constexpr Index kOneSided = 1;

std::vector<Face> by_sidedness(std::vector<Face> faces, std::span<const Mesh* const> meshes) {
  for (Face& face : faces) face.part = meshes[face.part]->material.double_sided ? 0 : kOneSided;
  return faces;
}

/// The nearest texel, or white.
std::array<std::uint8_t, 4> texel_at(const Texture& texture, const Float2& uv) {
  if (!texture.image) return {255, 255, 255, 255};
  const auto index = [](double x, Wrap wrap, int size) {
    if (wrap == Wrap::repeat) x -= floor(x);
    if (wrap == Wrap::mirror) x = abs(x - 2 * floor(x / 2 + 0.5));
    return static_cast<std::size_t>(clamp(x * size, 0, size - 1));
  };
  const Image& image = *texture.image;
  const std::uint8_t* texel = &image.rgba[4 * (index(uv[1], texture.wrap_v, image.height) * image.width +
                                               index(uv[0], texture.wrap_u, image.width))];
  return {texel[0], texel[1], texel[2], texel[3]};
}

Vec3d color_at(const Texture& texture, const Float2& uv) {
  const auto texel = texel_at(texture, uv);
  return {linear_of_byte()[texel[0]], linear_of_byte()[texel[1]], linear_of_byte()[texel[2]]};
}

Vec3d rgb_of(const Float4& color) { return {color[0], color[1], color[2]}; }

}  // namespace

Mat3d tangent_frame(const Corners& corners, const std::array<Float2, 3>& uvs, const Vec3d& normal) {
  const Vec3d edge1 = corners[1] - corners[0], edge2 = corners[2] - corners[0];
  const double u1 = uvs[1][0] - uvs[0][0], v1 = uvs[1][1] - uvs[0][1];
  const double u2 = uvs[2][0] - uvs[0][0], v2 = uvs[2][1] - uvs[0][1];
  const auto tangent = [&](const Vec3d& v) {
    return normalize(v - normal * dot(normal, v)) * std::copysign(1.0, u1 * v2 - u2 * v1);
  };
  return {tangent(edge1 * v2 - edge2 * v1), -tangent(edge2 * u1 - edge1 * u2), normal};
}

Scenery::Scenery(std::span<const Mesh* const> meshes, const Affine3d& scenery_from_mesh)
    : meshes_(meshes),
      surface_(join_meshes(meshes, scenery_from_mesh)),
      tree_(surface_.positions_m, by_sidedness(surface_.faces, meshes)) {}

Scenery::Summary Scenery::summary() const {
  Summary all;
  for (const Mesh* mesh : meshes_) {
    const Material& own = mesh->material;
    all = {all.unlit && own.unlit, max<double>(all.brightest, own.unlit ? 1 : max_component(to_vec(own.emission)))};
  }
  return all;
}

Attributes Scenery::attributes_at(const Spot& spot) const {
  const Face& face = surface_.faces[spot.face];
  Attributes attributes;
  if (!surface_.attributes.empty()) {
    const auto& [a, b, c] = surface_.attributes[spot.face];
    attributes = interpolate(a, b, c, Triangle(surface_.corners(face)).weights(spot.position));
  }
  if (meshes_[face.part]->colors.empty()) attributes.color.fill(1);
  return attributes;
}

bool Scenery::may_be_cut_out(Index face) const {
  constexpr int kSteps = 8;
  if (material_of(face).alpha_mode == AlphaMode::opaque) return false;
  for (int a = 0; a < kSteps; ++a) {
    for (int b = 0; a + b < kSteps; ++b) {
      const Vec3d weights = (cast<double>(Vec3i{a, b, kSteps - 1 - a - b}) + Vec3d{1, 1, 1} / 3) / kSteps;
      if (is_cut_out({face, point_at(surface_.corners(surface_.faces[face]), weights)})) return true;
    }
  }
  return false;
}

bool Scenery::is_cut_out(const Spot& spot) const {
  const Material& material = material_of(spot.face);
  if (material.alpha_mode == AlphaMode::opaque) return false;
  const Attributes at = attributes_at(spot);
  const double alpha = texel_at(material.base_color_texture, at.uv)[3] / 255.0;
  if (material.alpha_mode == AlphaMode::blend) return alpha < 0.5;
  return alpha * at.color[3] * material.base_color[3] < material.alpha_cutoff;
}

Finish Scenery::finish_at(const Spot& spot, const Vec3d& side) const {
  const Material& material = material_of(spot.face);
  const Corners corners = surface_.corners(surface_.faces[spot.face]);
  const Attributes at = attributes_at(spot);
  Vec3d face = area_normal(corners);
  face = dot(face, side) < 0 ? -face : face;
  Vec3d normal = normalize(at.normal == Vec3f{} ? face : cast<double>(at.normal));
  normal = dot(normal, face) < 0 ? -normal : normal;
  if (material.normal_texture.image && !surface_.attributes.empty()) {
    const auto& [a, b, c] = surface_.attributes[spot.face];
    const auto texel = texel_at(material.normal_texture, at.uv);
    const Vec3d tilt = cast<double>(Vec3i{texel[0], texel[1], texel[2]}) / 127.5 - Vec3d{1, 1, 1};
    normal = normalize(tangent_frame(corners, {a.uv, b.uv, c.uv}, normal) *
                       (tilt * Vec3d{material.normal_scale, material.normal_scale, 1}));
  }
  const auto factors = texel_at(material.metallic_roughness_texture, at.uv);
  return {.color = rgb_of(material.base_color) * rgb_of(at.color) * color_at(material.base_color_texture, at.uv),
          .emission = cast<double>(to_vec(material.emission)) * color_at(material.emission_texture, at.uv),
          .normal = normal,
          .metallic = material.metallic * factors[2] / 255.0,
          .roughness = material.roughness * factors[1] / 255.0,
          .unlit = material.unlit};
}

std::optional<Scenery::Spot> Scenery::nearest(const Vec3d& point, double within) const {
  const Index face = tree_.nearest(point, kNone, within);
  if (face == kNone) return std::nullopt;
  return Spot{face, point - Triangle(surface_.corners(surface_.faces[face])).offset(point)};
}

std::optional<Scenery::Spot> Scenery::first_seen(Vec3d origin, const Vec3d& direction, double within) const {
  constexpr int kMostLayers = 64;
  for (int layer = 0; layer < kMostLayers && within > 0; ++layer) {
    const Found hit = tree_.first_hit(origin, direction, within, kOneSided);
    if (hit.face == kNone) break;
    if (const Spot spot{hit.face, fma(direction, hit.distance_m, origin)}; !is_cut_out(spot)) return spot;
    const double passed = hit.distance_m + 16 * tree_.rounding_m();
    origin = fma(direction, passed, origin), within -= passed;
  }
  return std::nullopt;
}

}  // namespace scanlight::meshops
