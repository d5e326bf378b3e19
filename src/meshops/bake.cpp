// Each texel looks straight at the proxy from just outside it, and takes the mean of what it sees of the scenery.

#include <tbb/parallel_for.h>

#include <map>

#include "math/color.h"
#include "meshops/proxy.h"

namespace scanlight::meshops {
namespace {

Mesh make_mesh(const Surface& surface, const Atlas& atlas) {
  Mesh mesh;
  std::map<std::pair<Index, Index>, Index> numbers;  // By chart and vertex.
  const auto size = static_cast<float>(atlas.size);
  for (std::size_t face = 0; face < surface.faces.size(); ++face) {
    const Vec3f normal = cast<float>(area_normal(surface.corners(surface.faces[face])));
    auto& triangle = mesh.triangles.emplace_back();
    for (int i = 0; i < 3; ++i) {
      const Index vertex = surface.faces[face].vertices[i];
      const auto [entry, is_new] = numbers.try_emplace({atlas.charts[face], vertex}, mesh.positions.size());
      if (is_new) {
        mesh.positions.push_back(to_array(surface.positions_m[vertex]));
        mesh.uvs.push_back({atlas.texels[face][i][0] / size, atlas.texels[face][i][1] / size});
        mesh.normals.emplace_back();
      }
      triangle[i] = entry->second;
      mesh.normals[triangle[i]] = to_array(to_vec(mesh.normals[triangle[i]]) + normal);
    }
  }
  for (Float3& normal : mesh.normals) normal = to_array(normalize(to_vec(normal)));
  return mesh;
}

Triangle in_texture(const Atlas& atlas, Index face) {
  const auto& [a, b, c] = atlas.texels[face];
  return Triangle({Vec3d{a[0], a[1], 0}, {b[0], b[1], 0}, {c[0], c[1], 0}});
}

/// For each texel that filtering may read near a face, the nearest face.
std::vector<Index> assign_texels(const Atlas& atlas) {
  std::vector<Index> faces(square<std::size_t>(atlas.size), kNone);
  std::vector<float> least(faces.size(), kInfinity);
  for (Index face = 0; face < atlas.texels.size(); ++face) {
    const Triangle triangle = in_texture(atlas, face);
    for_each_texel(atlas.texels[face], 1.45F, [&](int x, int y) {
      const std::size_t texel = static_cast<std::size_t>(y) * atlas.size + x;
      const auto squared = static_cast<float>(triangle.distance_squared({x + 0.5, y + 0.5, 0}));
      if (squared < least[texel]) least[texel] = squared, faces[texel] = face;
    });
  }
  return faces;
}

/// With the normal in the face's tangent frame. Nothing if all that is near is cut out, or most of it on a face with
/// holes.
std::optional<Finish> look_behind(const Mesh& mesh, const Atlas& atlas, const Scenery& scenery, Index face, int x,
                                  int y, bool unlit, bool has_holes) {
  constexpr int kSide = 3;
  constexpr double kReach = 1.5;
  const auto [a, b, c] = mesh.triangles[face];
  const Corners corners{to_vec(mesh.positions[a]), to_vec(mesh.positions[b]), to_vec(mesh.positions[c])};
  const Triangle flat = in_texture(atlas, face);
  const auto weights_at = [&](const Vec3d& texel) {
    return flat.has_plane() ? flat.weights(texel - flat.offset(texel)) : Vec3d{1, 0, 0};
  };
  const auto normal_of = [&](Index vertex) { return cast<double>(to_vec(mesh.normals[vertex])); };
  const Vec3d normal =
      normalize(point_at({normal_of(a), normal_of(b), normal_of(c)}, weights_at({x + 0.5, y + 0.5, 0})));

  Finish sum{.roughness = 0};
  int count = 0;
  for (int i = 0; i < kSide * kSide; ++i) {
    const int row = i / kSide;
    const Vec3d point = point_at(corners, weights_at({x + (i % kSide + 0.5) / kSide, y + (row + 0.5) / kSide, 0}));
    std::optional<Scenery::Spot> spot = scenery.first_seen(fma(normal, kReach, point), -normal, 2 * kReach);
    if (!spot) spot = scenery.nearest(point, 4 * kReach);
    if (!spot || scenery.is_cut_out(*spot)) continue;
    Finish own = scenery.finish_at(*spot, normal);
    if (own.unlit && !unlit) own = {.emission = own.color, .normal = own.normal};
    sum = {sum.color + own.color, sum.emission + own.emission, sum.normal + own.normal, sum.metallic + own.metallic,
           sum.roughness + own.roughness};
    ++count;
  }
  if (count <= (has_holes ? kSide * kSide / 2 : 0)) return std::nullopt;
  Vec3d tilt = inverse(tangent_frame(corners, atlas.texels[face], normal)) * normalize(sum.normal);
  tilt = is_finite(tilt) ? normalize(max(tilt, {-kInfinity, -kInfinity, 0.05})) : Vec3d{0, 0, 1};
  const double share = 1.0 / count;
  return Finish{sum.color * share, sum.emission * share, tilt, sum.metallic * share, sum.roughness * share};
}

/// For each texel, a near one that has a face, so that smaller versions of the texture take in no foreign colour.
std::vector<Index> spread(const std::vector<Index>& faces, int size) {
  std::vector<Index> sources(faces.size(), kNone), front;
  for (Index i = 0; i < faces.size(); ++i) {
    if (faces[i] != kNone) sources[i] = i, front.push_back(i);
  }
  if (front.empty()) std::ranges::fill(sources, 0);
  for (std::size_t i = 0; i < front.size(); ++i) {
    const int x = static_cast<int>(front[i]) % size, y = static_cast<int>(front[i]) / size;
    for (const auto& [u, v] : {std::pair{x - 1, y}, {x + 1, y}, {x, y - 1}, {x, y + 1}}) {
      if (min(u, v) < 0 || max(u, v) >= size || sources[v * size + u] != kNone) continue;
      sources[v * size + u] = sources[front[i]];
      front.push_back(v * size + u);
    }
  }
  return sources;
}

Vec3d encoded(const Vec3d& linear) {
  return {exact_srgb_from_linear(linear.x), exact_srgb_from_linear(linear.y), exact_srgb_from_linear(linear.z)};
}

}  // namespace

Mesh bake(const Surface& surface, const Atlas& atlas, const Scenery& scenery, const Progress& progress) {
  constexpr int kRowsAtATime = 64;
  Mesh mesh = make_mesh(surface, atlas);
  const auto [unlit, brightest] = scenery.summary();
  std::vector<Index> faces = assign_texels(atlas);
  std::array<Image, 4> maps;
  maps.fill({atlas.size, atlas.size, std::vector<std::uint8_t>(4 * faces.size(), 255)});
  std::vector<std::uint8_t> is_hole(faces.size());
  const auto bake_row = [&](int y) {
    for (int x = 0; x < atlas.size; ++x) {
      const std::size_t texel = static_cast<std::size_t>(y) * atlas.size + x;
      if (faces[texel] == kNone) continue;
      const bool has_holes = surface.faces[faces[texel]].part == kCutOut;
      const std::optional<Finish> seen = look_behind(mesh, atlas, scenery, faces[texel], x, y, unlit, has_holes);
      if (!seen) {
        is_hole[texel] = has_holes ? 1 : 0;
        faces[texel] = kNone;
        continue;
      }
      const Finish& finish = *seen;
      const std::array values{encoded(finish.color), finish.normal / 2 + Vec3d{0.5, 0.5, 0.5},
                              Vec3d{1, finish.roughness, finish.metallic},
                              encoded(finish.emission / max(brightest, 1e-30))};
      for (int i = 0; i < 12; ++i) maps[i / 3].rgba[4 * texel + i % 3] = to_byte(values[i / 3][i % 3]);
    }
  };
  for (int first = 0; first < atlas.size; first += kRowsAtATime) {
    report(progress, "baking", static_cast<double>(first) / atlas.size);
    tbb::parallel_for(first, min(first + kRowsAtATime, atlas.size), bake_row);
  }

  const std::vector<Index> sources = spread(faces, atlas.size);
  for (std::size_t i = 0; i < is_hole.size(); ++i) maps[0].rgba[4 * i + 3] = is_hole[i] != 0 ? 0 : 255;
  const auto texture_of = [&](Image& image) {
    for (std::size_t i = 0; i < sources.size(); ++i) {
      for (int k = 0; k < 3; ++k) image.rgba[4 * i + k] = image.rgba[4 * std::size_t{sources[i]} + k];
    }
    return Texture{std::make_shared<const Image>(std::move(image)), Wrap::clamp, Wrap::clamp};
  };
  Material& material = mesh.material;
  material = {.name = "proxy",
              .base_color = {1, 1, 1, 1},
              .alpha_mode = std::ranges::count(is_hole, 1) > 0 ? AlphaMode::mask : AlphaMode::opaque,
              .double_sided = false,
              .unlit = unlit,
              .base_color_texture = texture_of(maps[0])};
  if (unlit) return mesh;
  material.normal_texture = texture_of(maps[1]);
  material.metallic = 1, material.metallic_roughness_texture = texture_of(maps[2]);
  material.emission.fill(static_cast<float>(brightest));
  if (brightest > 0) material.emission_texture = texture_of(maps[3]);
  return mesh;
}

}  // namespace scanlight::meshops
