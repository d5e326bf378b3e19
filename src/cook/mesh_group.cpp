#include "cook/mesh_group.h"

#include "cook/mesh_clusters.h"
#include "format/material_table.h"
#include "format/mesh_planes.h"
#include "meshops/triangle.h"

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

void add_clusters(const Group& group, const Surface& surface, const Grid& grid, ReducedGroup& out) {
  const auto [wedges, indices] = meshops::wedges_of(surface);
  std::vector<std::vector<TriangleRecord>> parts(group.kinds.size());
  for (Index i = 0; i < surface.faces.size(); ++i) {
    parts[surface.faces[i].part].push_back({meshops::point_at(surface.corners(surface.faces[i]), {1, 1, 1}),
                                            {indices[3 * i], indices[3 * i + 1], indices[3 * i + 2]},
                                            i});
  }
  const auto vertex_at = [&](std::uint32_t number) {
    const auto& [normal, uv, color] = wedges[number].attributes;
    return ClusterVertex{
        group.origin + cast<std::int64_t>(surface.positions_m[wedges[number].vertex]),
        static_cast<Word>(pack_direction<kNormalBits>(normal)), uv,
        static_cast<Word>(pack_bytes(Vec3f{color[0], color[1], color[2]}) | quantize(color[3], 255) << 24)};
  };
  for (std::size_t part = 0; part < parts.size(); ++part) {
    if (parts[part].empty()) continue;
    const TriangleRecord* triangle = parts[part].data();
    for (Draft& draft : make_mesh_clusters(parts[part], grid, group.kinds[part], vertex_at)) {
      for (Float2& errors : out.errors.emplace_back(draft.cluster.count)) {
        const Face& face = surface.faces[triangle++->number];
        errors = {face.error_m, face.drift_m};
      }
      out.drafts.push_back(std::move(draft));
    }
  }
}

}  // namespace

ReducedGroup reduce_group(std::span<Orphan* const> group, std::span<const std::uint8_t> shared, const Grid& grid,
                          const Page& materials, Effort effort) {
  Group whole(group, shared, materials);
  const std::optional<Surface> surface =
      reduce_group_surface(std::move(whole.surface), std::move(whole.locked), whole.kinds.size(), effort);
  if (!surface) return {};
  ReducedGroup reduced;
  add_clusters(whole, *surface, grid, reduced);

  // One step more stands for rounding to the grid, and sets every coarse level apart from full detail.
  Detail detail{.error_m = static_cast<float>((GroupErrors(*surface).larger() + 1) * grid.step_m.x)};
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
