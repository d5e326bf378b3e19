#include <assimp/types.h>
#include <tbb/parallel_for_each.h>

#include <optional>

#include "base/fail.h"
#include "io/image/encode.h"
#include "io/meshes/glb_builder.h"
#include "io/meshes/glb_writer.h"
#include "io/meshes/model_tools.h"
#include "io/meshes/texture_loader.h"

namespace scanlight::io {
namespace gltf {
namespace {

using Target = GlbBuilder::Target;

/// Up to this size a model has one origin, so that meshes that touch round their common vertices alike.
constexpr double kWidestWithOneOriginM = 2048;

Vec3d origin_of_node(const Box3d& all, const Box3d& own) {
  return origin_for(max_component(all.size()) <= kWidestWithOneOriginM ? all : own);
}

bool is_nearly_identity(const Mat3d& m) {
  return length(m.x - Vec3d{1, 0, 0}) + length(m.y - Vec3d{0, 1, 0}) + length(m.z - Vec3d{0, 0, 1}) < 1e-6;
}

/// Stores as much of `linear` in a node as a rotation and a scale can hold, and returns the factor that is left.
Mat3d store_linear(const Mat3d& linear, Json& node) {
  if (linear == Mat3d{} || !std::isnormal(determinant(linear))) return linear;
  const Vec3d scale = {length(linear.x), length(linear.y), std::copysign(length(linear.z), determinant(linear))};
  const Vec3d x = linear.x / scale.x, y = linear.y / scale.y, z = linear.z / scale.z;
  const auto q = aiQuaterniont<double>(aiMatrix3x3t<double>(x.x, y.x, z.x, x.y, y.y, z.y, x.z, y.z, z.z)).Normalize();
  node["rotation"] = {q.x, q.y, q.z, q.w};
  node["scale"] = to_array(scale);
  return inverse(rotation_from_quaternion(q.w, q.x, q.y, q.z) * diagonal(scale)) * linear;
}

/// A mesh measured from `origin` and then mapped by `linear`, with values in the ranges that glTF allows.
Mesh prepare(Mesh mesh, const Vec3d& origin, const Mat3d& linear) {
  mesh = transformed(std::move(mesh), {linear, -(linear * origin)});
  for (Float4& color : mesh.colors) color = clamp_to_unit(color);
  for (Float2& uv : mesh.uvs) uv = std::isfinite(uv[0] + uv[1]) ? uv : Float2{};
  if (mesh.uvs.empty()) {
    for (Texture* texture : textures_of(mesh.material)) *texture = {};
  }
  return mesh;
}

class ModelWriter {
 public:
  ModelWriter(const std::filesystem::path& path, const Model& model) : path_(path), model_(model), glb_(path) {
    for (const Mesh& mesh : model.meshes) {
      Box3d& bounds = bounds_.emplace_back();
      for (const Double3& position : mesh.positions) {
        if (!is_finite(to_vec(position))) fail_in(path, "cannot hold a position that is not finite. Remove it first.");
        bounds.extend(to_vec(position));
      }
      all_bounds_.extend(bounds);
    }
  }

  void write(Axis up, std::span<const double> coverages) {
    encode_images();
    std::vector<std::size_t> roots, written;
    std::vector<Mat3d> left_over;  // From a node's own axes to those of the node as written.
    for (const Model::Node& source : model_.nodes) {
      const Affine3d transform =
          Affine3d{source.parent < 0 ? Mat3d{} : left_over[source.parent], {}} * source.parent_from_node;
      Json node = Json::object();
      if (!source.name.empty()) node["name"] = source.name;
      if (transform.translation != Vec3d{}) node["translation"] = to_array(transform.translation);
      left_over.push_back(store_linear(transform.linear, node));
      attach_meshes(source.meshes, left_over.back(), node);
      written.push_back(glb_.add("nodes", std::move(node)));
      if (source.parent < 0) {
        roots.push_back(written.back());
      } else {
        glb_.at("nodes", written[source.parent])["children"].push_back(written.back());
      }
    }
    if (binary_.empty()) fail_in(path_, "would be empty: there are no triangles to write.");
    if (!coverages.empty()) {
      Json& finest = glb_.at("nodes", roots.front());
      glb_.extend(finest, "MSFT_lod", {{"ids", std::vector(roots.begin() + 1, roots.end())}});
      finest["extras"]["MSFT_screencoverage"] = coverages;
      roots.resize(1);
    }
    glb_.set_scene(roots, up);
    OutputFile file(path_);
    file.append(glb_.head());
    file.append(binary_);
    file.commit();
  }

 private:
  void attach_meshes(std::vector<int> meshes, const Mat3d& left_over, Json& node) {
    std::erase_if(meshes, [&](int mesh) { return model_.meshes[mesh].triangles.empty(); });
    if (meshes.empty()) return;
    Box3d bounds;
    for (const int mesh : meshes) bounds.extend(bounds_[mesh]);
    const Vec3d origin = origin_of_node(all_bounds_, bounds);

    const bool is_shared = is_nearly_identity(left_over);
    if (is_shared && !shared_meshes_.contains(meshes)) shared_meshes_[meshes] = add_mesh(meshes, origin, {});
    const std::size_t mesh = is_shared ? shared_meshes_[meshes] : add_mesh(meshes, origin, left_over);
    if (origin == Vec3d{}) {
      node["mesh"] = mesh;
    } else {
      node["children"].push_back(glb_.add("nodes", {{"translation", to_array(left_over * origin)}, {"mesh", mesh}}));
    }
  }

  std::size_t add_mesh(const std::vector<int>& meshes, const Vec3d& origin, const Mat3d& linear) {
    Json primitives;
    for (const int mesh : meshes) primitives.push_back(make_primitive(prepare(model_.meshes[mesh], origin, linear)));
    return glb_.add("meshes", {{"primitives", std::move(primitives)}});
  }

  Json make_primitive(const Mesh& mesh) {
    std::vector<Float3> positions;
    Box<float> bounds;
    for (const Double3& position : mesh.positions)
      bounds.extend(to_vec(positions.emplace_back(to_floats(to_vec(position)))));
    Json attributes = {{"POSITION", add_attribute(positions)}};
    glb_.set_bounds(attributes["POSITION"], bounds);
    if (!mesh.normals.empty()) attributes["NORMAL"] = add_attribute(mesh.normals);
    if (!mesh.uvs.empty()) attributes["TEXCOORD_0"] = add_attribute(mesh.uvs);
    if (!mesh.colors.empty()) attributes["COLOR_0"] = add_attribute(mesh.colors);
    const std::size_t indices = glb_.add_accessor(Component::uint32, 1, 3 * mesh.triangles.size(), Target::indices);
    append(mesh.triangles);
    return {{"attributes", attributes},
            {"indices", indices},
            {"material", glb_.add_once("materials", describe(mesh.material))}};
  }

  template <std::size_t N>
  std::size_t add_attribute(const std::vector<std::array<float, N>>& values) {
    const std::size_t accessor = glb_.add_accessor(Component::float32, N, values.size(), Target::vertices);
    append(values);
    return accessor;
  }

  /// Fills the view that was added last.
  template <class T>
  void append(const std::vector<T>& values) {
    const std::span bytes = std::as_bytes(std::span(values));
    binary_.insert(binary_.end(), bytes.begin(), bytes.end());
    binary_.resize(glb_.binary_bytes());
  }

  Json describe(const Material& material) {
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
    return json;
  }

  void encode_images() {
    for (const Mesh& mesh : model_.meshes) {
      for (const Texture* texture : textures_of(mesh.material)) {
        if (texture->image) images_.try_emplace(texture->image.get());
      }
    }
    tbb::parallel_for_each(images_, [](auto& entry) {
      const Image& image = *entry.first;
      entry.second.png = encode_png({image.rgba.data(), image.width, image.height, 4});
    });
  }

  void attach_texture(const Texture& texture, Json& holder, const char* slot) {
    if (!texture.image) return;
    EncodedImage& image = images_.at(texture.image.get());
    if (!image.index) {
      image.index = glb_.add(
          "images", {{"bufferView", glb_.add_view(image.png.size(), Target::none)}, {"mimeType", "image/png"}});
      append(std::exchange(image.png, {}));
    }
    const std::size_t sampler = glb_.add_once("samplers", {{"wrapS", kWrapCodes[static_cast<int>(texture.wrap_u)]},
                                                           {"wrapT", kWrapCodes[static_cast<int>(texture.wrap_v)]}});
    holder[slot]["index"] = glb_.add_once("textures", {{"source", *image.index}, {"sampler", sampler}});
  }

  struct EncodedImage {
    Bytes png;
    std::optional<std::size_t> index;
  };

  const std::filesystem::path& path_;
  const Model& model_;
  GlbBuilder glb_;
  Bytes binary_;
  std::vector<Box3d> bounds_;  ///< Of each mesh, in its own axes.
  Box3d all_bounds_;
  std::map<const Image*, EncodedImage> images_;
  std::map<std::vector<int>, std::size_t> shared_meshes_;
};

}  // namespace
}  // namespace gltf

void write_glb(const std::filesystem::path& path, const Model& model, Axis up, std::span<const double> coverages) {
  gltf::ModelWriter(path, model).write(up, coverages);
}

std::vector<double> glb_rounding(const Model& model) {
  std::vector<Box3d> bounds(model.meshes.size());
  Box3d all;
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    for (const Double3& position : model.meshes[i].positions) {
      if (is_finite(to_vec(position))) bounds[i].extend(to_vec(position));
    }
    all.extend(bounds[i]);
  }
  std::vector<double> rounding(bounds.size());
  for (const Model::Node& node : model.nodes) {
    Box3d own;
    for (const int mesh : node.meshes) own.extend(bounds[mesh]);
    if (own.empty()) continue;
    const Vec3d origin = gltf::origin_of_node(all, own);
    // Half a unit of float32, with room for the rounding of a matrix that is stored as a rotation and a scale.
    const double step = length(max(abs(own.low - origin), abs(own.high - origin))) * 0x1p-22;
    for (const int mesh : node.meshes) rounding[mesh] = max(rounding[mesh], step);
  }
  return rounding;
}

}  // namespace scanlight::io
