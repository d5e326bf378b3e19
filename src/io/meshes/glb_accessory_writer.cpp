#include "io/meshes/glb_accessory_writer.h"

#include "base/names.h"
#include "io/meshes/model_tools.h"

namespace scanlight::io::gltf {

using Target = GlbBuilder::Target;

void AccessoryWriter::add_tree(const Model& model, std::span<const std::size_t> written) {
  for (std::size_t i = 0; i < written.size(); ++i) {
    Json& node = glb_.at("nodes", written[i]);
    if (const std::optional<Light>& light = model.nodes[i].light) add_light(*light, node);
    if (accessories_.nodes.empty()) continue;
    const Accessories::Node& own = accessories_.nodes[i];
    if (!own.extras.empty()) node["extras"] = Json::parse(own.extras);
    if (!own.camera.empty()) node["camera"] = glb_.add_once("cameras", Json::parse(own.camera));
    if (own.skin && node.contains("mesh")) add_skin(*own.skin, written, node);
    for (const Accessories::Channel& channel : own.channels) add_channel(channel, written[i]);
  }
}

void AccessoryWriter::add_light(const Light& light, Json& node) {
  Json json{{"type", name_of(light.type)}, {"color", light.color}, {"intensity", light.intensity}};
  if (light.range) json["range"] = *light.range;
  if (light.type == LightType::spot)
    json["spot"] = {{"innerConeAngle", radians(light.inner_angle)}, {"outerConeAngle", radians(light.outer_angle)}};
  Json& lights = glb_.extension_of_file("KHR_lights_punctual")["lights"];
  glb_.extend(node, "KHR_lights_punctual", {{"light", lights.size()}});
  lights.push_back(std::move(json));
}

void AccessoryWriter::add_skin(const Accessories::Skin& skin, std::span<const std::size_t> written, Json& node) {
  std::vector<float> matrices;
  for (const auto& [linear, translation] : skin.joint_from_bound) {
    for (const Vec3d& column : {linear.x, linear.y, linear.z, translation}) {
      std::ranges::copy(to_floats(column), std::back_inserter(matrices));
      matrices.push_back(matrices.size() % 16 == 15 ? 1 : 0);
    }
  }
  const auto [binding, is_new] = bindings_.try_emplace(std::string(as_text(std::as_bytes(std::span(matrices)))));
  if (is_new) binding->second = glb_.add_array(Component::float32, 16, matrices, Target::none);
  Json joints;
  for (const int joint : skin.joints) joints.push_back(written[joint]);
  node["skin"] = glb_.add_once("skins", {{"joints", joints}, {"inverseBindMatrices", binding->second}});
}

void AccessoryWriter::add_channel(const Accessories::Channel& channel, std::size_t node) {
  if (!animations_.contains(channel.animation))
    animations_[channel.animation] = glb_.add("animations", {{"name", accessories_.animations[channel.animation]}});
  Json& animation = glb_.at("animations", animations_[channel.animation]);
  const auto [sampler, is_new] = samplers_.try_emplace(&channel, animation["samplers"].size());
  if (is_new) {
    const std::size_t times = glb_.add_array(Component::float32, 1, channel.times_s, Target::none);
    const auto [first_s, last_s] = std::ranges::minmax(channel.times_s);
    glb_.at("accessors", times).update({{"min", {first_s}}, {"max", {last_s}}});
    animation["samplers"].push_back({{"input", times},
                                     {"output", glb_.add_array(Component::float32, channel.path == "rotation" ? 4 : 3,
                                                               channel.values, Target::none)},
                                     {"interpolation", channel.interpolation}});
  }
  animation["channels"].push_back({{"sampler", sampler->second}, {"target", {{"node", node}, {"path", channel.path}}}});
}

Mesh unposed(Mesh mesh, std::span<const Influence> influences, const Accessories::Skin& skin) {
  for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
    Affine3d blend{Mat3d{} * 0.0, {}};
    for (int k = 0; k < 4; ++k) {
      const auto& [linear, translation] = skin.posed_from_bound[influences[i].joints[k]];
      const double weight = influences[i].weights[k];
      blend = {{fma(linear.x, weight, blend.linear.x), fma(linear.y, weight, blend.linear.y),
                fma(linear.z, weight, blend.linear.z)},
               fma(translation, weight, blend.translation)};
    }
    if (!std::isnormal(determinant(blend.linear))) continue;  // The pose flattens it, wherever it was.
    const Affine3d bound_from_posed = inverse(blend);
    mesh.positions[i] = to_array(bound_from_posed * to_vec(mesh.positions[i]));
    if (!mesh.normals.empty())
      mesh.normals[i] = to_floats(normalize(normal_matrix(bound_from_posed.linear) * to_doubles(mesh.normals[i])));
  }
  return mesh;
}

}  // namespace scanlight::io::gltf
