#include "io/meshes/model_tools.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <limits>

#include "base/fail.h"

namespace scanlight::io {

Vec3d area_normal(const Double3& a, const Double3& b, const Double3& c) {
  return cross(to_vec(b) - to_vec(a), to_vec(c) - to_vec(a));
}

void repair_normals(Mesh& mesh) {
  std::vector<Vec3d> around;
  if (!std::ranges::all_of(mesh.normals, has_direction, to_doubles)) {
    around.resize(mesh.normals.size());
    for (const Triangle& t : mesh.triangles) {
      const Vec3d normal = area_normal(mesh.positions[t[0]], mesh.positions[t[1]], mesh.positions[t[2]]);
      for (const std::uint32_t vertex : t) around[vertex] = around[vertex] + normal;
    }
  }
  for (std::size_t i = 0; i < mesh.normals.size(); ++i) {
    Vec3d normal = to_doubles(mesh.normals[i]);
    if (!has_direction(normal)) normal = has_direction(around[i]) ? around[i] : Vec3d{0, 0, 1};
    mesh.normals[i] = to_floats(normalize(normal));
  }
}

Mesh transformed(Mesh mesh, const Affine3d& new_from_old) {
  for (Double3& position : mesh.positions) position = to_array(new_from_old * to_vec(position));
  const Mat3d for_normals = normal_matrix(new_from_old.linear);
  for (Float3& normal : mesh.normals) normal = to_floats(for_normals * to_doubles(normal));
  if (determinant(new_from_old.linear) < 0) {
    for (Triangle& triangle : mesh.triangles) std::swap(triangle[1], triangle[2]);
  }
  repair_normals(mesh);
  return mesh;
}

std::vector<Affine3d> world_from_nodes(const Model& model) {
  std::vector<Affine3d> poses;
  poses.reserve(model.nodes.size());
  for (const Model::Node& node : model.nodes)
    poses.push_back(node.parent < 0 ? node.parent_from_node : poses[node.parent] * node.parent_from_node);
  return poses;
}

const std::vector<Triangle>& PolygonSplitter::split(std::span<const Double3> outline) {
  while (corners_.size() < outline.size()) corners_.push_back(corners_.size());
  triangles_.clear();
  triangulate(outline, std::span(corners_).first(outline.size()), triangles_);
  return triangles_;
}

std::vector<std::uint32_t> number_distinct(std::span<const std::byte> records, std::size_t record_bytes) {
  const std::size_t count = records.size() / record_bytes;
  if (count >= std::numeric_limits<std::uint32_t>::max()) {
    fail("A mesh of {} triangles is too large. Split it into parts.", count / 3);
  }
  std::vector<std::uint32_t> numbers(count);
  meshopt_generateVertexRemap(numbers.data(), nullptr, count, records.data(), count, record_bytes);
  return numbers;
}

FileFacts facts_with_unit(const ReadOptions& options, double file_metres_per_unit) {
  FileFacts facts;
  facts.georeference.metres_per_unit.fill(options.metres_per_unit.value_or(file_metres_per_unit));
  return facts;
}

void deliver(Model model, const InputFile& file, FileFacts& facts, Sink& sink) {
  if (std::ranges::all_of(model.meshes, [](const Mesh& mesh) { return mesh.triangles.empty(); })) {
    fail_in(file.path(), "is empty: it holds no triangles. Export it again with its geometry.");
  }
  const double metres_per_unit = facts.georeference.metres_per_unit[0];
  for (Mesh& mesh : model.meshes) {
    repair_normals(mesh);
    for (Double3& position : mesh.positions) position = to_array(to_vec(position) * metres_per_unit);
  }
  for (Model::Node& node : model.nodes) {
    node.parent_from_node.translation = node.parent_from_node.translation * metres_per_unit;
  }
  facts.kind = Kind::mesh;
  sink.add(std::move(model));
}

}  // namespace scanlight::io
