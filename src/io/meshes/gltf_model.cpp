// Triangle primitives as meshes, in their default pose.
#include <algorithm>

#include "io/meshes/gltf_content.h"
#include "io/meshes/gltf_material.h"
#include "io/meshes/gltf_primitive.h"
#include "io/meshes/model_tools.h"

namespace scanlight::io::gltf {
namespace {

constexpr std::size_t kVertexBytes = sizeof(Double3) + sizeof(Float3) + sizeof(Float2) + sizeof(Float4);

/// Numbers the vertices that `indices` uses from zero, and returns their old numbers. Primitives often share one
/// large array of vertices, and those that a mesh does not use must not count towards its bounds.
std::vector<std::uint32_t> renumber_used(std::vector<std::uint32_t>& indices) {
  std::vector<std::uint32_t> used;
  if (indices.empty()) return used;
  const auto [low, high] = std::ranges::minmax(indices);
  std::vector<std::uint32_t> numbers(std::size_t{high} - low + 1);
  for (const std::uint32_t index : indices) numbers[index - low] = 1;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (std::exchange(numbers[i], used.size()) == 1) used.push_back(low + i);
  }
  for (std::uint32_t& index : indices) index = numbers[index - low];
  return used;
}

std::vector<Triangle> assemble(Mode mode, const std::vector<std::uint32_t>& indices) {
  std::vector<Triangle> triangles;
  const std::size_t step = mode == Mode::triangles ? 3 : 1;
  triangles.reserve(indices.size() / step);
  for (std::size_t i = 0; i + 2 < indices.size(); i += step) {
    Triangle t = {indices[mode == Mode::triangle_fan ? 0 : i], indices[i + 1], indices[i + 2]};
    if (mode == Mode::triangle_strip && i % 2 == 1) std::swap(t[1], t[2]);
    // Strips are joined by repeating a vertex.
    const bool is_joint = mode == Mode::triangle_strip && (t[0] == t[1] || t[1] == t[2] || t[0] == t[2]);
    if (!is_joint) triangles.push_back(t);
  }
  return triangles;
}

/// `joints` tell what each does to the mesh.
std::vector<Influence> pose(Mesh& mesh, Primitive& primitive, Selection vertices, const std::vector<Affine3d>& joints) {
  struct Sum {
    Vec3d position, normal;
    double weight = 0;
    InfluenceSum influence;
  };
  std::vector<Sum> sums(vertices.size());
  for (int set = 0; primitive.has(fmt::format("JOINTS_{}", set)); ++set) {
    const auto chosen = primitive.read<double, 4>(fmt::format("JOINTS_{}", set), vertices);
    const auto weights = primitive.read<double, 4>(fmt::format("WEIGHTS_{}", set), vertices);
    for (std::size_t k = 0; k < 4 * weights.size(); ++k) {
      const std::size_t i = k / 4;
      const double weight = weights[i][k % 4], index = chosen[i][k % 4];
      if (weight == 0) continue;
      if (!(index >= 0 && index < joints.size())) primitive.field().fail("uses joint {} of {}", index, joints.size());
      const Affine3d& joint = joints[static_cast<std::size_t>(index)];
      Sum& sum = sums[i];
      sum.position = fma(joint * to_vec(mesh.positions[i]), weight, sum.position);
      sum.weight += weight;
      sum.influence.add(static_cast<std::uint16_t>(index), weight);
      if (mesh.normals.empty()) continue;
      sum.normal = fma(normalize(normal_matrix(joint.linear) * to_doubles(mesh.normals[i])), weight, sum.normal);
    }
  }
  std::vector<Influence> influences(sums.size());
  for (std::size_t i = 0; i < sums.size(); ++i) {
    influences[i] = sums[i].influence.result();
    if (sums[i].weight == 0) continue;
    mesh.positions[i] = to_array(sums[i].position / sums[i].weight);
    if (!mesh.normals.empty()) mesh.normals[i] = to_floats(sums[i].normal);
  }
  return influences;
}

Mesh read_mesh(Document& document, Primitive primitive, const MappedMaterial& look, const std::vector<Affine3d>& joints,
               std::vector<Influence>& influences) {
  const std::size_t count = primitive.index_count();
  if (primitive.mode() == Mode::triangles && count % 3 != 0) {
    primitive.field().fail("has {} corners, which do not make whole triangles", count);
  }
  document.spend(sizeof(Mesh) + count * sizeof(Triangle), primitive.field());
  std::vector<std::uint32_t> indices = primitive.indices(0, count);
  const std::vector<std::uint32_t> vertices = renumber_used(indices);
  document.spend(vertices.size() * kVertexBytes, primitive.field());

  Mesh mesh;
  mesh.triangles = assemble(primitive.mode(), indices);
  mesh.positions = primitive.read<double, 3>("POSITION", vertices);
  mesh.normals = primitive.read<float, 3>("NORMAL", vertices);
  mesh.colors = primitive.read<float, 4>("COLOR_0", vertices, 3);
  mesh.uvs = primitive.read<float, 2>(fmt::format("TEXCOORD_{}", look.mapping.set), vertices);
  look.mapping.apply(mesh.uvs);
  mesh.material = look.material;
  if (!joints.empty()) influences = pose(mesh, primitive, vertices, joints);
  return mesh;
}

}  // namespace

Model read_model(Document& document, Scene scene, std::vector<std::string>& notes, Influences* influences) {
  TextureLoader textures;
  MaterialReader materials(document, textures, notes);
  Model model{.nodes = std::move(scene.nodes)};
  std::map<std::string, std::vector<int>> meshes_by_place;
  for (const Placement& placement : scene.placements) {
    const bool has_own_pose = placement.node["skin"] || placement.node["weights"];
    const auto [entry, is_new] = meshes_by_place.try_emplace((has_own_pose ? placement.node : placement.mesh).place());
    std::vector<int>& meshes = entry->second;
    if (is_new) {
      const std::vector<Affine3d> joints =
          placement.node["skin"] ? read_skin(document, scene, placement).posed_from_bound : std::vector<Affine3d>();
      for (const Field& primitive : primitives_of(placement.mesh, Kind::mesh)) {
        meshes.push_back(static_cast<int>(model.meshes.size()));
        std::vector<Influence> own;
        model.meshes.push_back(read_mesh(document, {document, primitive, placement.morph_weights()},
                                         materials.get(primitive["material"]), joints, own));
        if (influences != nullptr) influences->push_back(std::move(own));
      }
    }
    for (const int instance : placement.instances) model.nodes[instance].meshes = meshes;
  }
  textures.finish(model, notes);
  return model;
}

}  // namespace scanlight::io::gltf
