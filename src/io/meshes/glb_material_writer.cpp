#include "io/meshes/glb_material_writer.h"

#include <tbb/parallel_for_each.h>

#include "io/meshes/model_tools.h"

namespace scanlight::io::gltf {

MaterialWriter::MaterialWriter(GlbBuilder& glb, std::span<const Mesh> meshes) : glb_(glb) {
  for (const Mesh& mesh : meshes) {
    for (const Texture* texture : textures_of(mesh.material)) {
      if (texture->image) images_.try_emplace(texture->image);
    }
  }
  tbb::parallel_for_each(images_, [](auto& entry) { entry.second.file = file_of(entry.first); });
}

std::size_t MaterialWriter::add(const Material& material) {
  const auto [metallic, roughness] = clamp_to_unit(Float2{material.metallic, material.roughness});
  Json pbr = {{"baseColorFactor", clamp_to_unit(material.base_color)},
              {"metallicFactor", metallic},
              {"roughnessFactor", roughness}};
  attach_texture(material.base_color_texture, pbr, "baseColorTexture");
  attach_texture(material.metallic_roughness_texture, pbr, "metallicRoughnessTexture");

  Json json = {{"name", material.name}, {"pbrMetallicRoughness", pbr}, {"doubleSided", material.double_sided}};
  attach_texture(material.emission_texture, json, "emissiveTexture");
  attach_texture(material.normal_texture, json, "normalTexture");
  if (material.normal_texture.image) json["normalTexture"]["scale"] = material.normal_scale;
  if (material.alpha_mode == AlphaMode::blend) json["alphaMode"] = "BLEND";
  if (material.alpha_mode == AlphaMode::mask)
    json.update({{"alphaMode", "MASK"}, {"alphaCutoff", max(material.alpha_cutoff, 0.0F)}});
  if (material.unlit) glb_.extend(json, "KHR_materials_unlit", Json::object());

  const float strength = max(max_component(to_vec(material.emission)), 1.0F);
  json["emissiveFactor"] = clamp_to_unit(to_array(to_vec(material.emission) / strength));
  if (strength > 1) glb_.extend(json, "KHR_materials_emissive_strength", {{"emissiveStrength", strength}});
  return glb_.add_once("materials", json);
}

void MaterialWriter::attach_texture(const Texture& texture, Json& holder, const char* slot) {
  if (!texture.image) return;
  auto& [file, index] = images_.at(texture.image);
  if (!index) {
    index = glb_.add("images", {{"bufferView", glb_.add_bytes(std::exchange(file.bytes, {}))},
                                {"mimeType", file.is_jpeg ? "image/jpeg" : "image/png"}});
  }
  const std::size_t sampler = glb_.add_once("samplers", {{"wrapS", kWrapCodes[static_cast<int>(texture.wrap_u)]},
                                                         {"wrapT", kWrapCodes[static_cast<int>(texture.wrap_v)]}});
  holder[slot]["index"] = glb_.add_once("textures", {{"source", *index}, {"sampler", sampler}});
}

}  // namespace scanlight::io::gltf
