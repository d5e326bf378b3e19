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

/// What each joint does to the mesh. glTF ignores the transform of a skinned node, so it is undone here.
std::vector<Affine3d> read_joints(Document& document, const Scene& scene, const Placement& placement) {
  if (!placement.node["skin"]) return {};
  const Field skin = placement.node["skin"].follow("skins");
  const Affine3d node_from_world = inverse(scene.world_from_node[placement.index]);
  std::vector<Affine3d> joints;
  for (const Field& joint : skin["joints"].items()) {
    const int index = scene.node_of_file_node[joint.index_into("nodes")];
    if (index < 0) joint.fail("is not in the scene");
    joints.push_back(node_from_world * scene.world_from_node[index]);
  }
  if (const Field binding = skin["inverseBindMatrices"]) {
    const Accessor accessor(document, binding.follow("accessors"));
    const auto joint_from_mesh = in_groups<double, 16>(accessor.read(sequence(0, joints.size()), 16, 16));
    for (std::size_t i = 0; i < joints.size(); ++i) joints[i] = joints[i] * affine_from_matrix(joint_from_mesh[i]);
  }
  return joints;
}

void pose(Mesh& mesh, Primitive& primitive, Selection vertices, const std::vector<Affine3d>& joints) {
  struct Sum {
    Vec3d position, normal;
    double weight = 0;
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
      if (mesh.normals.empty()) continue;
      sum.normal = fma(normalize(normal_matrix(joint.linear) * to_doubles(mesh.normals[i])), weight, sum.normal);
    }
  }
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (sums[i].weight == 0) continue;
    mesh.positions[i] = to_array(sums[i].position / sums[i].weight);
    if (!mesh.normals.empty()) mesh.normals[i] = to_floats(sums[i].normal);
  }
}

Mesh read_mesh(Document& document, Primitive primitive, const MappedMaterial& look,
               const std::vector<Affine3d>& joints) {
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
  if (!joints.empty()) pose(mesh, primitive, vertices, joints);
  return mesh;
}

}  // namespace

Model read_model(Document& document, Scene scene, std::vector<std::string>& notes) {
  TextureLoader textures;
  MaterialReader materials(document, textures, notes);
  Model model{.nodes = std::move(scene.nodes)};
  std::map<std::string, std::vector<int>> meshes_by_place;
  for (const Placement& placement : scene.placements) {
    const bool has_own_pose = placement.node["skin"] || placement.node["weights"];
    const auto [entry, is_new] = meshes_by_place.try_emplace((has_own_pose ? placement.node : placement.mesh).place());
    std::vector<int>& meshes = entry->second;
    if (is_new) {
      const std::vector<Affine3d> joints = read_joints(document, scene, placement);
      for (const Field& primitive : primitives_of(placement.mesh, Kind::mesh)) {
        meshes.push_back(static_cast<int>(model.meshes.size()));
        model.meshes.push_back(read_mesh(document, {document, primitive, placement.morph_weights()},
                                         materials.get(primitive["material"]), joints));
      }
    }
    for (const int instance : placement.instances) model.nodes[instance].meshes = meshes;
  }
  textures.finish(model, notes);
  return model;
}

}  // namespace scanlight::io::gltf
