#include "io/meshes/gltf_material.h"

#include <algorithm>
#include <cmath>

#include "io/meshes/glb_layout.h"

namespace scanlight::io::gltf {
namespace {

constexpr const char* kGlossiness = "KHR_materials_pbrSpecularGlossiness";

Field material_at(const Field& index) { return index ? index.follow("materials") : index; }

Wrap read_wrap(const Field& code) {
  const auto* found = std::ranges::find(kWrapCodes, code.integer(0));
  return found == kWrapCodes.end() ? Wrap::repeat : static_cast<Wrap>(found - kWrapCodes.begin());
}

UvMapping read_mapping(const Field& texture_info) {
  const Field transform = texture_info.extension("KHR_texture_transform");
  return {transform["texCoord"].integer(texture_info["texCoord"].integer(0)), transform["offset"].numbers(Float2{0, 0}),
          transform["scale"].numbers(Float2{1, 1}), transform["rotation"].number(0)};
}

/// The image of a texture. Formats that cannot be decoded come last, so that they are at least named.
Field source_of(const Field& texture) {
  for (const Field& holder : {texture.extension("EXT_texture_webp"), texture, texture.extension("KHR_texture_basisu"),
                              texture.extension("EXT_texture_avif"), texture.extension("MSFT_texture_dds")}) {
    if (holder["source"]) return holder["source"];
  }
  return texture["source"];
}

Material read_factors(const Field& index) {
  const Field field = material_at(index), pbr = field["pbrMetallicRoughness"], glossy = field.extension(kGlossiness);
  Material material;
  material.name = field["name"].text("");
  material.base_color = base_color_of(index);
  material.metallic = glossy ? 0 : pbr["metallicFactor"].number(1);
  material.roughness = glossy ? 1 : pbr["roughnessFactor"].number(1);
  material.emission = field["emissiveFactor"].numbers(Float3{});
  const double strength = field.extension("KHR_materials_emissive_strength")["emissiveStrength"].number(1);
  for (float& channel : material.emission) channel *= strength;
  const std::string_view alpha = field["alphaMode"].text("OPAQUE");
  material.alpha_mode = alpha == "MASK" ? AlphaMode::mask : alpha == "BLEND" ? AlphaMode::blend : AlphaMode::opaque;
  material.alpha_cutoff = field["alphaCutoff"].number(0.5);
  material.double_sided = field["doubleSided"].flag();
  material.unlit = static_cast<bool>(field.extension("KHR_materials_unlit"));
  material.normal_scale = field["normalTexture"]["scale"].number(1);
  // An unlit material shows its base colour alone. Its emission is a stand-in for viewers without the extension.
  if (material.unlit) material.emission = {};
  return material;
}

}  // namespace

void UvMapping::apply(std::vector<Float2>& uvs) const {
  const double cosine = std::cos(rotation_rad), sine = std::sin(rotation_rad);
  for (Float2& uv : uvs) {
    const double u = uv[0] * scale[0], v = uv[1] * scale[1];
    uv = {static_cast<float>(offset[0] + cosine * u + sine * v), static_cast<float>(offset[1] - sine * u + cosine * v)};
  }
}

Float4 base_color_of(const Field& index) {
  const Field material = material_at(index), glossy = material.extension(kGlossiness);
  return (glossy ? glossy["diffuseFactor"] : material["pbrMetallicRoughness"]["baseColorFactor"])
      .numbers(Float4{1, 1, 1, 1});
}

const MappedMaterial& MaterialReader::get(const Field& index) {
  const auto key = index ? std::optional(index.integer()) : std::nullopt;
  if (!materials_.contains(key)) materials_.emplace(key, read(index));
  return materials_.at(key);
}

MappedMaterial MaterialReader::read(const Field& index) {
  const Field field = material_at(index), pbr = field["pbrMetallicRoughness"], glossy = field.extension(kGlossiness);
  Material material = read_factors(index);
  std::optional<UvMapping> mapping;
  const auto attach = [&](const Field& info, Texture& texture) {
    if (!info) return;
    if (!mapping) mapping = read_mapping(info);
    if (*mapping == read_mapping(info)) {
      texture = read_texture(info["index"].follow("textures"));
    } else {
      notes_.push_back(fmt::format("{} was left out: it is mapped unlike the material's first texture.", info.place()));
    }
  };
  attach(glossy ? glossy["diffuseTexture"] : pbr["baseColorTexture"], material.base_color_texture);
  if (!material.unlit) {
    attach(field["emissiveTexture"], material.emission_texture);
    attach(field["normalTexture"], material.normal_texture);
    if (!glossy) attach(pbr["metallicRoughnessTexture"], material.metallic_roughness_texture);
  }
  if (field["emissiveTexture"] && !material.emission_texture.image) material.emission = {};
  return {std::move(material), mapping.value_or(UvMapping{})};
}

Texture MaterialReader::read_texture(const Field& texture) {
  const Field source = source_of(texture);
  if (!source) {
    notes_.push_back(fmt::format("{} was left out: it has no image.", texture.place()));
    return {};
  }
  const Field sampler = texture["sampler"] ? texture["sampler"].follow("samplers") : texture["sampler"];
  return {request_image(source.follow("images")), read_wrap(sampler["wrapS"]), read_wrap(sampler["wrapT"])};
}

std::shared_ptr<const Image> MaterialReader::request_image(const Field& image) {
  const Field uri = image["uri"];
  if (uri && !is_data_uri(uri.text())) {
    const std::string name = file_name_in(uri);
    return textures_.request_file(name, [name, &path = document_.path()] { return read_sibling_image(path, name); });
  }
  const std::string name = image.place() + (image["name"] ? fmt::format(" {}", image["name"].text()) : "");
  if (uri) return textures_.request_file(name, [uri] { return decode_data_uri(uri); });
  return textures_.request_file(name, [blob = document_.view(image["bufferView"])] { return blob.read(); });
}

}  // namespace scanlight::io::gltf
