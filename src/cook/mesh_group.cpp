#include "cook/mesh_group.h"

#include "cook/mesh_clusters.h"
#include "format/material_table.h"
#include "format/mesh_planes.h"
#include "meshops/reducer.h"

namespace scanlight {
namespace {

using meshops::Attributes;
using meshops::Face;
using meshops::Index;
using meshops::Surface;

constexpr int kNormalBits = MeshPlanes<Word>::kNormalBits;

/// Texture coordinates that no texture uses would only hold reduction back.
ClusterKind coarse_kind(const Cluster& cluster, const Page& materials) {
  MaterialRecord material = material_at(materials.data(), cluster.material);
  const bool textured = std::ranges::any_of(material.textures(), &TextureRecord::present);
  return {cluster.material, static_cast<std::uint16_t>(cluster.attributes & ~(textured ? 0 : has_uvs))};
}

Attributes unpack_attributes(const MeshPlanes<const Word>& planes, int wanted, int vertex) {
  Attributes attributes;
  if ((wanted & has_vertex_normals) != 0) attributes.normal = planes.normal(vertex);
  if (const Vec2f uv = (wanted & has_uvs) != 0 ? planes.uv(vertex) : Vec2f{}; std::isfinite(uv.x + uv.y))
    attributes.uv = {uv.x, uv.y};
  for (int i = 0; i < 4 && (wanted & has_vertex_colors) != 0; ++i)
    attributes.color[i] = to_float(bit_field(fetch(planes.colors(), vertex), 8 * i, 8)) / 255;
  return attributes;
}

/// Positions are in grid steps from `origin`, so that those of the clusters are exact.
struct Group {
  Vec3l origin;
  std::vector<ClusterKind> kinds;  ///< Of the surface's parts.
  Surface surface;
  std::vector<std::uint8_t> locked;

  Group(std::span<Orphan* const> orphans, std::span<const std::uint8_t> shared, const Page& materials)
      : origin(orphans[0]->draft->cluster.origin) {
    std::vector<Index> everywhere;
    for (const Orphan* orphan : orphans) {
      everywhere.insert(everywhere.end(), orphan->vertices.begin(), orphan->vertices.end());
      const ClusterKind kind = coarse_kind(orphan->draft->cluster, materials);
      if (std::ranges::count(kinds, kind) == 0) kinds.push_back(kind);
    }
    const bool with_attributes = std::ranges::any_of(kinds, &ClusterKind::attributes);
    const std::vector<Index> numbers = meshops::number_distinct(everywhere);
    const Index* number = numbers.data();
    for (const Orphan* orphan : orphans) {
      const Cluster& cluster = orphan->draft->cluster;
      const MeshPlanes<const Word> planes(cluster, orphan->draft->words.data());
      const auto part = static_cast<Index>(std::ranges::find(kinds, coarse_kind(cluster, materials)) - kinds.begin());
      std::array<Attributes, kMaxClusterVertices> attributes;
      for (int i = 0; i < cluster.vertex_count; ++i) {
        attributes[i] = unpack_attributes(planes, kinds[part].attributes, i);
        if (number[i] < locked.size()) continue;
        surface.positions_m.push_back(cast<double>(cluster.origin - origin + cast<std::int64_t>(planes.offset(i))));
        locked.push_back(shared[orphan->vertices[i]]);
      }
      for (int i = 0; i < cluster.count; ++i) {
        const auto [a, b, c] = planes.corners(i);
        const auto [error, drift] = orphan->errors.empty() ? Float2{} : orphan->errors[i];
        surface.faces.push_back({{number[a], number[b], number[c]}, part, error, drift});
        if (with_attributes) surface.attributes.push_back({attributes[a], attributes[b], attributes[c]});
      }
      number += cluster.vertex_count;
    }
  }
};

double worst_error(const Surface& surface) {
  float worst = 0;
  for (const Face& face : surface.faces) worst = max(worst, max(face.error_m, face.drift_m));
  return worst;
}

/// Raises the limit until about half of the triangles have gone, or the easy ones have. Exact proofs are against the
/// group as it was, so their limit is added to its error.
Surface reduce_by_half(Group& group, bool exact) {
  const std::size_t count = group.surface.faces.size();
  const double earlier = worst_error(group.surface), widest = length(group.surface.bounds_m().size()) / 4;
  for (Face& face : exact ? group.surface.faces : std::span<Face>()) face.error_m = face.drift_m = 0;
  meshops::Reducer reducer(std::move(group.surface),
                           {.exact = exact, .whole_numbers = true, .locked = std::move(group.locked)});
  const double typical = reducer.typical_cost_m();
  double limit = max(exact ? max(earlier / 2, typical) : 1.5 * earlier + 2.5 * typical, 2.0);
  for (;;) {
    const std::size_t before = reducer.face_count();
    reducer.reduce(limit, exact ? 0 : count * 3 / 10);
    const bool stalled = before - reducer.face_count() < count / 20;
    if (reducer.face_count() <= (stalled ? count * 3 / 4 : count * 11 / 20) || limit > widest) break;
    limit *= stalled ? 4 : 2;
  }
  Surface reduced = reducer.result();
  for (Face& face : exact ? reduced.faces : std::span<Face>())
    face.error_m = static_cast<float>((earlier + limit) * (1 + 1e-6));
  return reduced;
}

void add_clusters(const Group& group, const Surface& surface, Index part, const Grid& grid, ReducedGroup& out) {
  struct Corner {
    Index vertex;
    Attributes attributes;
  };
  std::vector<Corner> corners;
  std::vector<TriangleRecord> triangles;
  for (Index i = 0; i < surface.faces.size(); ++i) {
    const Face& face = surface.faces[i];
    if (face.part != part) continue;
    triangles.push_back({meshops::point_at(surface.corners(face), {1, 1, 1}), {}, i});
    for (int k = 0; k < 3; ++k)
      corners.push_back({face.vertices[k], surface.attributes.empty() ? Attributes{} : surface.attributes[i][k]});
  }
  if (triangles.empty()) return;
  const std::vector<Index> numbers = meshops::number_distinct(corners);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    triangles[i / 3].corners[i % 3] = numbers[i];
    corners[numbers[i]] = corners[i];
  }
  const auto vertex_at = [&](std::uint32_t number) {
    const auto& [normal, uv, color] = corners[number].attributes;
    return ClusterVertex{
        group.origin + cast<std::int64_t>(surface.positions_m[corners[number].vertex]),
        static_cast<Word>(pack_direction<kNormalBits>(normal)), uv,
        static_cast<Word>(pack_bytes(Vec3f{color[0], color[1], color[2]}) | quantize(color[3], 255) << 24)};
  };
  std::vector<Draft> drafts = make_mesh_clusters(triangles, grid, group.kinds[part], vertex_at);
  auto triangle = triangles.begin();
  for (Draft& draft : drafts) {
    for (Float2& errors : out.errors.emplace_back(draft.cluster.count)) {
      const Face& face = surface.faces[triangle++->number];
      errors = {face.error_m, face.drift_m};
    }
    out.drafts.push_back(std::move(draft));
  }
}

}  // namespace

ReducedGroup reduce_group(std::span<Orphan* const> group, std::span<const std::uint8_t> shared, const Grid& grid,
                          const Page& materials, bool exact) {
  Group whole(group, shared, materials);
  const std::size_t count = whole.surface.faces.size();
  const double earlier = worst_error(whole.surface);
  const Surface surface = reduce_by_half(whole, exact);
  if (surface.faces.size() > count * 17 / 20) return {};
  ReducedGroup reduced;
  for (Index part = 0; part < whole.kinds.size(); ++part) add_clusters(whole, surface, part, grid, reduced);

  // One step more stands for rounding to the grid, and sets every coarse level apart from full detail.
  Detail detail{.error_m = static_cast<float>((max(worst_error(surface), earlier) + 1) * grid.step_m.x)};
  std::vector<Sphere> spheres;
  spheres.reserve(reduced.drafts.size() + group.size());
  for (const Draft& draft : reduced.drafts) spheres.push_back(draft.cluster.own.sphere);
  for (const Orphan* orphan : group) {
    spheres.push_back(orphan->draft->cluster.own.sphere);
    detail.error_m = max(detail.error_m, orphan->draft->cluster.own.error_m);
  }
  detail.sphere = enclose(spheres);
  for (Orphan* orphan : group) orphan->draft->cluster.parent = detail;
  for (Draft& draft : reduced.drafts) draft.cluster.own = detail, draft.cluster.parent.sphere = detail.sphere;
  return reduced;
}

}  // namespace scanlight
