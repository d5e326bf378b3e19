// Meshes as one level of clusters. All parts share one grid, so vertices that coincide stay together.

#include <fmt/format.h>

#include "cook/arrange.h"
#include "cook/bulk.h"
#include "cook/cook.h"
#include "cook/materials.h"
#include "cook/pager.h"
#include "format/mesh_planes.h"

namespace scanlight {
namespace {

struct TriangleRecord {
  Vec3d position_m;  ///< Of the centroid.
  std::array<std::uint32_t, 3> corners;
};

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

/// Gathers triangles until they have as many vertices as a cluster holds.
class ClusterMaker {
 public:
  ClusterMaker(const Part& part, const Grid& grid, std::uint16_t material, Pager& pager)
      : part_(part), grid_(grid), material_(material), pager_(pager) {}

  void add(const TriangleRecord& triangle) {
    if (vertices_.size() + 3 > kMaxClusterVertices) flush();
    Word word = 0;
    for (int i = 0; i < 3; ++i) word |= local_index(triangle.corners[i]) << (8 * i);
    triangles_.push_back(word);
  }

  void flush() {
    const Mesh& mesh = *part_.mesh;
    Draft draft;
    Cluster& cluster = draft.cluster;
    cluster.count = triangles_.size();
    cluster.vertex_count = vertices_.size();
    cluster.material = material_;
    cluster.attributes = (mesh.normals.empty() ? 0 : has_vertex_normals) | (mesh.uvs.empty() ? 0 : has_uvs) |
                         (mesh.colors.empty() ? 0 : has_vertex_colors);
    std::vector<Vec3l> cells(vertices_.size());
    std::ranges::transform(vertices_, cells.begin(),
                           [&](std::uint32_t vertex) { return grid_.nearest(part_.positions_m[vertex]); });
    const std::vector<Vec3i> offsets = bound_cluster(grid_, cells, cluster);
    draft.words.resize(MeshPlanes<Word>(cluster, nullptr).word_count());
    const MeshPlanes planes(cluster, draft.words.data());
    for (int i = 0; i < cluster.vertex_count; ++i) {
      const std::uint32_t vertex = vertices_[i];
      planes.set_offset(i, offsets[i]);
      if (planes.has(has_vertex_normals)) {
        planes.normals()[i] =
            pack_direction<MeshPlanes<Word>::kNormalBits>(part_.normal_matrix * to_vec(mesh.normals[vertex]));
      }
      for (int axis = 0; axis < 2 && planes.has(has_uvs); ++axis) planes.uvs(axis)[i] = as_int(mesh.uvs[vertex][axis]);
      if (planes.has(has_vertex_colors)) {
        const Float4& color = mesh.colors[vertex];
        planes.colors()[i] = pack_bytes(srgb_from_linear(Vec3f{color[0], color[1], color[2]})) | quantize(color[3], 255)
                                                                                                     << 24;
      }
    }
    std::ranges::copy(triangles_, planes.triangles());
    pager_.add(0, std::move(draft));
    vertices_.clear();
    triangles_.clear();
    table_ = {};
  }

 private:
  Word local_index(std::uint32_t vertex) {
    std::size_t slot = vertex * 0x9E3779B1U >> 22;
    while (table_[slot] != 0 && vertices_[table_[slot] - 1] != vertex) slot = (slot + 1) % table_.size();
    if (table_[slot] == 0) {
      vertices_.push_back(vertex);
      table_[slot] = vertices_.size();
    }
    return table_[slot] - 1;
  }

  const Part& part_;
  const Grid& grid_;
  std::uint16_t material_;
  Pager& pager_;
  std::vector<std::uint32_t> vertices_;
  std::vector<Word> triangles_;
  std::array<std::uint8_t, 1024> table_{};
};

Pager build_part(Part part, const Grid& grid, std::uint16_t material) {
  if (part.triangles.empty()) return {};
  const std::vector<Leaf<Cell>> cells = arrange(std::span(part.triangles), kMaxClusterTriangles, kInfinity);
  std::vector<Pager> pagers(cells.size());
  tbb::parallel_for(std::size_t{0}, cells.size(), [&](std::size_t i) {
    ClusterMaker maker(part, grid, material, pagers[i]);
    for (const Cell& run : runs_of(cells[i].content, kMaxClusterTriangles)) {
      for (const TriangleRecord& triangle : std::span(part.triangles).subspan(run.first, run.count))
        maker.add(triangle);
      maker.flush();
    }
  });
  TreeFold<Pager> fold;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    fold.push(std::move(pagers[i]), cells[i].joins,
              [&](Pager& left, Pager&& right) { left.join(std::move(right), page_bytes_for(part.triangles.size())); });
  }
  return std::move(fold.top());
}

}  // namespace

std::shared_ptr<const PagedAsset> cook_meshes(std::span<const PlacedMesh> meshes, AssetInfo info, AssetWriter& writer,
                                              const Progress& progress) {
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
  Pager all;
  std::size_t done = 0;
  map_in_order(
      parts.size(), 4 * tbb::this_task_arena::max_concurrency(),
      [&](std::size_t i) { return build_part(std::move(parts[i]), info.grid, table.index_of[i]); },
      [&](Pager pager) {
        all.join(std::move(pager), page_bytes_for(info.count));
        report(progress, "building", static_cast<double>(++done) / static_cast<double>(parts.size()));
      });
  all.finish();
  tbb::parallel_for(std::size_t{0}, all.pages().size(), [&](std::size_t i) { writer.prepare(all.pages()[i]); });
  for (NewPage& page : all.pages()) writer.add(std::move(page));
  return writer.finish(std::move(info), std::move(table.words));
}

}  // namespace scanlight
