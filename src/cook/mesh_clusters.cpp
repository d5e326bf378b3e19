#include "cook/mesh_clusters.h"

#include "cook/arrange.h"
#include "format/mesh_planes.h"
#include "format/normal_cone.h"

namespace scanlight {
namespace {

NormalCone cone_of(const MeshPlanes<Word>& planes) {
  std::array<Vec3d, kMaxClusterTriangles> normals;
  for (int i = 0; i < planes.triangle_count; ++i) {
    const Vec3i corners = planes.corners(i), first = planes.offset(corners.x);
    normals[i] = cross(cast<double>(planes.offset(corners.y) - first), cast<double>(planes.offset(corners.z) - first));
  }
  return NormalCone::around(std::span(normals).first(planes.triangle_count));
}

/// Gathers triangles until they have as many vertices as a cluster holds.
class ClusterMaker {
 public:
  ClusterMaker(const Grid& grid, ClusterKind kind, const std::function<ClusterVertex(std::uint32_t)>& vertex_at,
               std::vector<Draft>& drafts)
      : grid_(grid), kind_(kind), vertex_at_(vertex_at), drafts_(drafts) {}

  void add(const TriangleRecord& triangle) {
    if (vertices_.size() + 3 > kMaxClusterVertices) flush();
    Word word = 0;
    for (int i = 0; i < 3; ++i) word |= local_index(triangle.corners[i]) << (8 * i);
    triangles_.push_back(word);
  }

  void flush() {
    auto& [cluster, words] = drafts_.emplace_back();
    cluster.count = triangles_.size();
    cluster.vertex_count = vertices_.size();
    cluster.material = kind_.material;
    cluster.attributes = kind_.attributes;
    std::vector<ClusterVertex> stored(vertices_.size());
    std::vector<Vec3l> cells(vertices_.size());
    std::ranges::transform(vertices_, stored.begin(), std::cref(vertex_at_));
    std::ranges::transform(stored, cells.begin(), &ClusterVertex::cell);
    const std::vector<Vec3i> offsets = bound_cluster(grid_, cells, cluster);
    words.resize(MeshPlanes<Word>(cluster, nullptr).word_count());
    const MeshPlanes planes(cluster, words.data());
    for (int i = 0; i < cluster.vertex_count; ++i) {
      planes.set_offset(i, offsets[i]);
      if (planes.has(has_vertex_normals)) planes.normals()[i] = stored[i].normal;
      for (int axis = 0; axis < 2 && planes.has(has_uvs); ++axis) planes.uvs(axis)[i] = as_int(stored[i].uv[axis]);
      if (planes.has(has_vertex_colors)) planes.colors()[i] = stored[i].color;
    }
    std::ranges::copy(triangles_, planes.triangles());
    cluster.normal_cone = cone_of(planes).word;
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

  const Grid& grid_;
  ClusterKind kind_;
  const std::function<ClusterVertex(std::uint32_t)>& vertex_at_;
  std::vector<Draft>& drafts_;
  std::vector<std::uint32_t> vertices_;
  std::vector<Word> triangles_;
  std::array<std::uint8_t, 1024> table_{};
};

}  // namespace

std::vector<Draft> make_mesh_clusters(std::span<TriangleRecord> triangles, const Grid& grid, ClusterKind kind,
                                      const std::function<ClusterVertex(std::uint32_t)>& vertex_at) {
  const std::vector<Leaf<Cell>> cells = arrange(triangles, kMaxClusterTriangles, kInfinity);
  std::vector<std::vector<Draft>> drafts(cells.size());
  tbb::parallel_for(std::size_t{0}, cells.size(), [&](std::size_t i) {
    ClusterMaker maker(grid, kind, vertex_at, drafts[i]);
    for (const Cell& run : runs_of(cells[i].content, kMaxClusterTriangles)) {
      for (const TriangleRecord& triangle : triangles.subspan(run.first, run.count)) maker.add(triangle);
      maker.flush();
    }
  });
  std::vector<Draft> all;
  for (std::vector<Draft>& some : drafts) std::ranges::move(some, std::back_inserter(all));
  return all;
}

}  // namespace scanlight
