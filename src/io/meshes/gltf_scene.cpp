#include "io/meshes/gltf_scene.h"

#include <deque>

#include "base/names.h"
#include "io/meshes/gltf_accessor.h"

namespace scanlight::io::gltf {
namespace {

using Quaternion = std::array<double, 4>;  ///< x, y, z, w.

constexpr Double3 kNoTranslation = {0, 0, 0}, kNoScale = {1, 1, 1};
constexpr Quaternion kNoRotation = {0, 0, 0, 1};

Affine3d compose(const Double3& translation, const Quaternion& q, const Double3& scale) {
  const Mat3d rotation = q == Quaternion{} ? Mat3d{} : rotation_from_quaternion(q[3], q[0], q[1], q[2]);
  return {rotation * diagonal(to_vec(scale)), to_vec(translation)};
}

Affine3d read_transform(const Field& node) {
  if (node["matrix"]) return affine_from_matrix(node["matrix"].numbers(std::array<double, 16>{}));
  return compose(node["translation"].numbers(kNoTranslation), node["rotation"].numbers(kNoRotation),
                 node["scale"].numbers(kNoScale));
}

template <std::size_t N>
std::vector<std::array<double, N>> read_per_instance(Document& document, const Field& index, std::size_t count,
                                                     const std::array<double, N>& fallback) {
  if (!index) return std::vector(count, fallback);
  return in_groups<double, N>(Accessor(document, index.follow("accessors")).read(sequence(0, count), N, N));
}

Light read_light(const Field& reference) {
  const Field all = reference.root().extension("KHR_lights_punctual")["lights"];
  if (reference.integer() >= all.size()) reference.fail("names light {} of {}", reference.integer(), all.size());
  const Field field = all.item(reference.integer());
  const std::optional<LightType> type = from_name<LightType>(field["type"].text());
  if (!type) field["type"].fail("is not point, spot or directional");
  Light light{.type = *type,
              .color = field["color"].numbers(Double3{1, 1, 1}),
              .intensity = field["intensity"].number(1),
              .inner_angle = degrees(field["spot"]["innerConeAngle"].number(0)),
              .outer_angle = degrees(field["spot"]["outerConeAngle"].number(radians(45)))};
  if (field["range"].number(0) > 0) light.range = field["range"].number();
  return light;
}

int add_node(Scene& scene, std::string_view name, int parent, const Affine3d& parent_from_node) {
  scene.nodes.push_back({std::string(name), parent, parent_from_node, {}});
  scene.world_from_node.push_back(parent < 0 ? parent_from_node : scene.world_from_node[parent] * parent_from_node);
  return static_cast<int>(scene.nodes.size()) - 1;
}

std::vector<int> add_instances(Document& document, Scene& scene, int parent, const Field& attributes) {
  std::size_t count = 0;
  for (const std::string& name : attributes.keys()) {
    count = std::max(count, Accessor(document, attributes[name].follow("accessors")).count());
  }
  document.spend(count * (sizeof(Model::Node) + 2 * sizeof(Affine3d)), attributes);
  const auto translations = read_per_instance(document, attributes["TRANSLATION"], count, kNoTranslation);
  const auto rotations = read_per_instance(document, attributes["ROTATION"], count, kNoRotation);
  const auto scales = read_per_instance(document, attributes["SCALE"], count, kNoScale);
  std::vector<int> instances(count);
  for (std::size_t i = 0; i < count; ++i) {
    instances[i] = add_node(scene, "", parent, compose(translations[i], rotations[i], scales[i]));
  }
  return instances;
}

std::vector<std::size_t> find_roots(const Field& root, std::vector<std::string>& notes) {
  std::vector<std::size_t> roots;
  if (const Field scenes = root["scenes"]; scenes.size() > 0) {
    const Field scene = root["scene"] ? root["scene"].follow("scenes") : scenes.item(0);
    if (scenes.size() > 1)
      notes.push_back(fmt::format("Of {} scenes, only {} was read.", scenes.size(), scene.place()));
    for (const Field& node : scene["nodes"].items()) roots.push_back(node.index_into("nodes"));
    return roots;
  }
  std::vector<bool> is_child(root["nodes"].size());
  for (const Field& node : root["nodes"].items()) {
    for (const Field& child : node["children"].items()) is_child[child.index_into("nodes")] = true;
  }
  for (std::size_t i = 0; i < is_child.size(); ++i) {
    if (!is_child[i]) roots.push_back(i);
  }
  return roots;
}

}  // namespace

Affine3d affine_from_matrix(const std::array<double, 16>& m) {
  return {{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}, {m[12], m[13], m[14]}};
}

Scene read_scene(Document& document, std::vector<std::string>& notes) {
  struct Visit {
    std::size_t file_node;
    int parent = -1;
    bool parent_is_visible = true;
  };
  std::deque<Visit> queue;
  for (const std::size_t root : find_roots(document.root(), notes)) queue.push_back({root});

  const Field file_nodes = document.root()["nodes"];
  Scene scene;
  scene.node_of_file_node.assign(file_nodes.size(), -1);
  for (; !queue.empty(); queue.pop_front()) {
    const Visit visit = queue.front();
    const Field node = file_nodes.item(visit.file_node);
    int& index = scene.node_of_file_node[visit.file_node];
    if (index >= 0) node.fail("has two parents or is its own ancestor");
    index = add_node(scene, node["name"].text(""), visit.parent, read_transform(node));

    const bool is_visible = visit.parent_is_visible && node.extension("KHR_node_visibility")["visible"].flag(true);
    for (const Field& child : node["children"].items()) queue.push_back({child.index_into("nodes"), index, is_visible});
    if (const Field light = node.extension("KHR_lights_punctual")["light"]; light && is_visible)
      scene.nodes[index].light = read_light(light);
    if (!is_visible || !node["mesh"]) continue;

    const Field mesh = node["mesh"].follow("meshes");
    if (!node["name"]) scene.nodes[index].name = mesh["name"].text("");
    const Field instancing = node.extension("EXT_mesh_gpu_instancing")["attributes"];
    scene.placements.push_back(
        {node, mesh, index, instancing ? add_instances(document, scene, index, instancing) : std::vector{index}});
    document.spend(scene.placements.back().instances.size() * mesh["primitives"].size() * sizeof(Field), node);
  }
  return scene;
}

}  // namespace scanlight::io::gltf
