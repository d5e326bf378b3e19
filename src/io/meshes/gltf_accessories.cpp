// Skins, animations, cameras and custom properties.

#include <set>

#include "io/meshes/gltf_accessor.h"
#include "io/meshes/gltf_content.h"

namespace scanlight::io::gltf {
namespace {

std::vector<float> read_floats(Document& document, const Field& index, std::size_t width, double factor = 1) {
  const Accessor accessor(document, index.follow("accessors"));
  document.spend(accessor.count() * width * sizeof(double), index);
  std::vector<float> values;
  for (const double value : accessor.read(sequence(0, accessor.count()), width, width)) {
    if (!std::isfinite(values.emplace_back(static_cast<float>(value * factor))))
      index.fail("has a key that is not finite");
  }
  return values;
}

Accessories::Channel read_channel(Document& document, const Field& animation, const Field& channel,
                                  double metres_per_unit) {
  const Field number = channel["sampler"], sampler = animation["samplers"].item(number.integer());
  if (!sampler) number.fail("names sampler {} of {}", number.integer(), animation["samplers"].size());
  Accessories::Channel keys{.path = std::string(channel["target"]["path"].text()),
                            .interpolation = std::string(sampler["interpolation"].text("LINEAR")),
                            .times_s = read_floats(document, sampler["input"], 1)};
  const std::size_t width = keys.path == "rotation" ? 4 : 3, each = keys.interpolation == "CUBICSPLINE" ? 3 : 1;
  keys.values = read_floats(document, sampler["output"], width, keys.path == "translation" ? metres_per_unit : 1);
  if (keys.times_s.empty() || keys.values.size() != keys.times_s.size() * width * each)
    sampler.fail("has {} times and {} values", keys.times_s.size(), keys.values.size() / width / each);
  return keys;
}

std::string parts_of(const Field& node, double metres_per_unit) {
  const Vec3d translation = to_vec(node["translation"].numbers(Double3{})) * metres_per_unit;
  const auto [x, y, z, w] = node["rotation"].numbers(std::array<double, 4>{0, 0, 0, 1});
  const Double3 scale = node["scale"].numbers(Double3{1, 1, 1});
  if (!is_finite(translation)) node["translation"].fail("is too large");
  return fmt::format(R"({{"translation":[{},{},{}],"rotation":[{},{},{},{}],"scale":[{},{},{}]}})", translation.x,
                     translation.y, translation.z, x, y, z, w, scale[0], scale[1], scale[2]);
}

std::set<std::string> find_left_out(const Scene& scene) {
  std::set<std::string> kinds;
  for (const Placement& placement : scene.placements) {
    for (const Field& primitive : primitives_of(placement.mesh, Kind::mesh)) {
      const Field attributes = primitive["attributes"], material = primitive["material"];
      if (primitive["targets"]) kinds.insert("morph targets");
      if (material && material.follow("materials")["occlusionTexture"]) kinds.insert("occlusion textures");
      for (const std::string& name : attributes.keys()) {
        if (name == "TANGENT") kinds.insert("tangents");
        if (name == "JOINTS_1") kinds.insert("a vertex's joints beyond the four strongest");
        if (name == "TEXCOORD_1") kinds.insert("further sets of texture coordinates");
        if (name == "COLOR_1" || name.starts_with('_')) kinds.insert("custom vertex attributes");
      }
    }
  }
  return kinds;
}

}  // namespace

Accessories::Skin read_skin(Document& document, const Scene& scene, const Placement& placement) {
  const Field field = placement.node["skin"].follow("skins");
  Accessories::Skin skin;
  for (const Field& joint : field["joints"].items()) {
    if (skin.joints.emplace_back(scene.node_of_file_node[joint.index_into("nodes")]) < 0)
      joint.fail("is not in the scene");
  }
  skin.joint_from_bound.resize(skin.joints.size());
  if (const Field binding = field["inverseBindMatrices"]) {
    const Accessor accessor(document, binding.follow("accessors"));
    std::ranges::transform(in_groups<double, 16>(accessor.read(sequence(0, skin.joints.size()), 16, 16)),
                           skin.joint_from_bound.begin(), affine_from_matrix);
  }
  // glTF ignores the transform of a skinned node, so it is undone here.
  const Affine3d node_from_world = inverse(scene.world_from_node[placement.index]);
  for (std::size_t i = 0; i < skin.joints.size(); ++i)
    skin.posed_from_bound.push_back(node_from_world * scene.world_from_node[skin.joints[i]] * skin.joint_from_bound[i]);
  return skin;
}

Accessories read_accessories(Document& document, const Scene& scene, double metres_per_unit) {
  const Field file_nodes = document.root()["nodes"];
  Accessories all{std::vector<Accessories::Node>(scene.nodes.size())};
  for (std::size_t i = 0; i < file_nodes.size(); ++i) {
    if (scene.node_of_file_node[i] < 0) continue;
    const Field field = file_nodes.item(i);
    Accessories::Node& node = all.nodes[scene.node_of_file_node[i]];
    node.extras = field["extras"].json();
    if (field["camera"]) node.camera = field["camera"].follow("cameras").json();
  }
  for (const Placement& placement : scene.placements) {
    if (!placement.node["skin"]) continue;
    Accessories::Skin skin = read_skin(document, scene, placement);
    for (std::vector<Affine3d>* transforms : {&skin.joint_from_bound, &skin.posed_from_bound}) {
      for (Affine3d& transform : *transforms) transform.translation = transform.translation * metres_per_unit;
    }
    if (!skin.joints.empty()) all.nodes[placement.index].skin = std::move(skin);
  }

  std::set<std::string> left_out = find_left_out(scene);
  for (const Field& animation : document.root()["animations"].items()) {
    for (const Field& channel : animation["channels"].items()) {
      const Field target = channel["target"];
      const std::string_view path = target["path"].text();
      if (!target["node"] || (path != "translation" && path != "rotation" && path != "scale")) {
        left_out.insert(path == "weights" ? "morph targets" : "animated properties");
      } else if (const int index = scene.node_of_file_node[target["node"].index_into("nodes")]; index >= 0) {
        Accessories::Node& node = all.nodes[index];
        node.channels.emplace_back(read_channel(document, animation, channel, metres_per_unit)).animation =
            all.animations.size();
        if (const Field field = target["node"].follow("nodes"); !field["matrix"])
          node.parts = parts_of(field, metres_per_unit);
      }
    }
    all.animations.emplace_back(animation["name"].text(""));
  }
  all.left_out.assign(left_out.begin(), left_out.end());
  return all;
}

}  // namespace scanlight::io::gltf
