// Meshes as clusters. All parts share one grid, so vertices that coincide stay together.

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include "base/parallel.h"
#include "cook/bulk.h"
#include "cook/cook.h"
#include "cook/materials.h"
#include "cook/mesh_clusters.h"
#include "cook/mesh_levels.h"
#include "format/mesh_planes.h"
#include "math/scramble.h"

namespace scanlight {
namespace {

/// A mesh in the asset's frame.
struct Part {
  const Mesh* mesh = nullptr;
  Mat3f normal_matrix;
  std::vector<Vec3d> positions_m;
  std::vector<TriangleRecord> triangles;  ///< The valid ones, counter-clockwise even if the placement mirrors.
  Box3d bounds_m;

  Part() = default;
  explicit Part(const PlacedMesh& placed) : mesh(placed.mesh) {
    const Mat3d& linear = placed.asset_from_mesh.linear;
    normal_matrix = cast<float>(scanlight::normal_matrix(linear));
    const bool mirrored = determinant(linear) < 0;
    positions_m.reserve(mesh->positions.size());
    for (const Double3& position : mesh->positions) positions_m.push_back(placed.asset_from_mesh * to_vec(position));
    triangles.reserve(mesh->triangles.size());
    for (auto corners : mesh->triangles) {
      if (!std::ranges::all_of(corners, [&](std::uint32_t i) { return is_valid_position(positions_m[i]); })) continue;
      if (mirrored) std::swap(corners[1], corners[2]);
      for (const std::uint32_t corner : corners) bounds_m.extend(positions_m[corner]);
      triangles.push_back(
          {(positions_m[corners[0]] + positions_m[corners[1]] + positions_m[corners[2]]) / 3.0, corners});
    }
  }

  double area_m2(const TriangleRecord& triangle) const {
    const Vec3d& a = positions_m[triangle.corners[0]];
    return length(cross(positions_m[triangle.corners[1]] - a, positions_m[triangle.corners[2]] - a)) / 2;
  }
};

/// The bulk goes by area, so that a large plain floor counts for more than a finely modelled door handle.
std::vector<Vec3d> outline_of_parts(std::span<const Part> parts, const AssetInfo& info) {
  constexpr int kSamples = 2048;
  double total_m2 = 0;
  for (const Part& part : parts) {
    for (const TriangleRecord& triangle : part.triangles) total_m2 += part.area_m2(triangle);
  }
  std::vector<Vec3d> samples_m, candidates_m;
  const std::uint64_t stride = ceil_div(info.count, 4 * kSamples);
  std::uint64_t number = 0;
  double passed_m2 = 0;
  for (const Part& part : parts) {
    for (const TriangleRecord& triangle : part.triangles) {
      const auto corner_m = [&](int i) { return part.positions_m[triangle.corners[i]]; };
      const std::size_t earlier = samples_m.size();
      for (passed_m2 += part.area_m2(triangle);
           static_cast<double>(samples_m.size()) * total_m2 < passed_m2 * kSamples;) {
        const std::uint64_t random = scramble(samples_m.size() + 1);
        const double along = std::sqrt(static_cast<double>(random & 0xFFFF) / 0xFFFF),
                     across = static_cast<double>(random >> 16 & 0xFFFF) / 0xFFFF;
        samples_m.push_back(
            corner_m(0) + ((corner_m(1) - corner_m(0)) * across + (corner_m(2) - corner_m(0)) * (1 - across)) * along);
      }
      if (number++ % stride == 0 || samples_m.size() > earlier)
        candidates_m.insert(candidates_m.end(), {corner_m(0), corner_m(1), corner_m(2)});
    }
  }
  return outline_of(candidates_m, samples_m.empty() ? info.bounds_m : bulk_of(samples_m));
}

std::vector<Draft> build_part(Part part, const Grid& grid, std::uint16_t material) {
  if (part.triangles.empty()) return {};
  const Mesh& mesh = *part.mesh;
  const auto attributes =
      static_cast<std::uint16_t>((mesh.normals.empty() ? 0 : has_vertex_normals) | (mesh.uvs.empty() ? 0 : has_uvs) |
                                 (mesh.colors.empty() ? 0 : has_vertex_colors));
  return make_mesh_clusters(part.triangles, grid, {material, attributes}, [&](std::uint32_t i) {
    ClusterVertex vertex{grid.nearest(part.positions_m[i])};
    if (!mesh.normals.empty())
      vertex.normal = pack_direction<MeshPlanes<Word>::kNormalBits>(part.normal_matrix * to_vec(mesh.normals[i]));
    if (!mesh.uvs.empty()) vertex.uv = mesh.uvs[i];
    if (!mesh.colors.empty()) {
      const Float4& color = mesh.colors[i];
      vertex.color = pack_bytes(srgb_from_linear(Vec3f{color[0], color[1], color[2]})) | quantize(color[3], 255) << 24;
    }
    return vertex;
  });
}

}  // namespace

std::shared_ptr<const PagedAsset> cook_meshes(std::span<const PlacedMesh> meshes, AssetInfo info, AssetWriter& writer,
                                              const CookOptions& options) {
  std::vector<Part> parts(meshes.size());
  tbb::parallel_for(std::size_t{0}, meshes.size(), [&](std::size_t i) { parts[i] = Part(meshes[i]); });
  std::vector<const Material*> materials;
  std::uint64_t dropped = 0;
  info.kind = Kind::mesh;
  for (const Part& part : parts) {
    materials.push_back(&part.mesh->material);
    info.count += part.triangles.size();
    info.bounds_m.extend(part.bounds_m);
    dropped += part.mesh->triangles.size() - part.triangles.size();
  }
  if (dropped > 0) info.notes.push_back(fmt::format("Dropped {} triangles whose corners are not finite.", dropped));
  if (info.count == 0) return writer.finish(std::move(info), {});

  MaterialTable table = build_material_table(materials);
  info.material_count = table.count;
  info.outline_m = outline_of_parts(parts, info);
  info.grid = fit_grid(info, 1e-4, 0x1p-20, 30);
  std::vector<Draft> full_detail;
  std::size_t done = 0;
  map_in_order(
      parts.size(), 4 * tbb::this_task_arena::max_concurrency(),
      [&](std::size_t i) { return build_part(std::move(parts[i]), info.grid, table.index_of[i]); },
      [&](std::vector<Draft> drafts) {
        std::ranges::move(drafts, std::back_inserter(full_detail));
        report(options.progress, "building", static_cast<double>(++done) / static_cast<double>(parts.size()));
      });
  std::vector<std::vector<Draft>> levels;
  if (!options.survey_only && info.count <= options.lod_limit)
    levels = build_mesh_levels(full_detail, info.grid, table.words, options);
  levels.insert(levels.begin(), std::move(full_detail));

  Pager all;
  for (int level = 0; level < std::ssize(levels); ++level) {
    for (Draft& draft : levels[level]) {
      all.add(level, std::move(draft));
      all.join({}, page_bytes_for(info.count));
    }
  }
  all.finish();
  tbb::parallel_for(std::size_t{0}, all.pages().size(), [&](std::size_t i) { writer.prepare(all.pages()[i]); });
  for (NewPage& page : all.pages()) writer.add(std::move(page));
  return writer.finish(std::move(info), std::move(table.words));
}

}  // namespace scanlight
