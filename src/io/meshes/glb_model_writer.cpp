#include <assimp/types.h>

#include <optional>

#include "base/fail.h"
#include "io/meshes/glb_accessory_writer.h"
#include "io/meshes/glb_material_writer.h"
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

std::vector<Box3d> bounds_of_meshes(const Model& model) {
  std::vector<Box3d> bounds(model.meshes.size());
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    for (const Double3& position : model.meshes[i].positions) {
      if (is_finite(to_vec(position))) bounds[i].extend(to_vec(position));
    }
  }
  return bounds;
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

/// Writes the nodes and meshes of one level.
class TreeWriter {
 public:
  TreeWriter(GlbBuilder& glb, MaterialWriter& materials, const GlbLevel& level, const Accessories& accessories)
      : glb_(glb),
        materials_(materials),
        level_(level),
        model_(*level.model),
        accessories_(accessories),
        bounds_(bounds_of_meshes(model_)) {
    for (const Box3d& bounds : bounds_) all_bounds_.extend(bounds);
  }

  /// Returns the file's number for each node.
  std::vector<std::size_t> write() {
    const Accessories::Node plain;
    std::vector<std::size_t> written;
    std::vector<Mat3d> left_over;  // From a node's own axes to those of the node as written.
    for (const Model::Node& source : model_.nodes) {
      const Accessories::Node& own = accessories_.nodes.empty() ? plain : accessories_.nodes[written.size()];
      const Mat3d inherited = source.parent < 0 ? Mat3d{} : left_over[source.parent];
      const Affine3d transform = Affine3d{inherited, {}} * source.parent_from_node;
      Json node = Json::object();
      if (!own.parts.empty() && is_nearly_identity(inherited)) {
        node = Json::parse(own.parts);
        left_over.emplace_back();
      } else {
        if (transform.translation != Vec3d{}) node["translation"] = to_array(transform.translation);
        left_over.push_back(store_linear(transform.linear, node));
      }
      if (!source.name.empty()) node["name"] = source.name;
      attach_meshes(source.meshes, left_over.back(), own.skin, node);
      written.push_back(glb_.add("nodes", std::move(node)));
      if (source.parent >= 0) glb_.at("nodes", written[source.parent])["children"].push_back(written.back());
    }
    return written;
  }

 private:
  void attach_meshes(std::vector<int> meshes, const Mat3d& left_over, const std::optional<Accessories::Skin>& skin,
                     Json& node) {
    std::erase_if(meshes, [&](int mesh) { return model_.meshes[mesh].triangles.empty(); });
    if (meshes.empty()) return;
    if (skin) {
      node["mesh"] = add_skinned_mesh(meshes, *skin);
      return;
    }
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

  std::size_t add_skinned_mesh(const std::vector<int>& meshes, const Accessories::Skin& skin) {
    Json primitives;
    for (const int mesh : meshes) {
      const std::vector<Influence>& influences = (*level_.influences)[mesh];
      std::vector<std::array<std::uint16_t, 4>> joints(influences.size());
      std::vector<Float4> weights(influences.size());
      std::ranges::transform(influences, joints.begin(), &Influence::joints);
      std::ranges::transform(influences, weights.begin(), &Influence::weights);
      Json& attributes = primitives.emplace_back(
          make_primitive(prepare(unposed(model_.meshes[mesh], influences, skin), {}, {})))["attributes"];
      attributes["JOINTS_0"] = glb_.add_array(Component::uint16, 4, joints, Target::vertices);
      attributes["WEIGHTS_0"] = add_attribute(weights);
    }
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
    return {{"attributes", attributes}, {"indices", add_indices(mesh)}, {"material", materials_.add(mesh.material)}};
  }

  std::size_t add_indices(const Mesh& mesh) {
    if (mesh.positions.size() > 0xFFFF) return glb_.add_array(Component::uint32, 1, mesh.triangles, Target::indices);
    std::vector<std::uint16_t> indices;
    for (const Triangle& triangle : mesh.triangles) indices.insert(indices.end(), triangle.begin(), triangle.end());
    return glb_.add_array(Component::uint16, 1, indices, Target::indices);
  }

  template <std::size_t N>
  std::size_t add_attribute(const std::vector<std::array<float, N>>& values) {
    return glb_.add_array(Component::float32, N, values, Target::vertices);
  }

  GlbBuilder& glb_;
  MaterialWriter& materials_;
  const GlbLevel& level_;
  const Model& model_;
  const Accessories& accessories_;
  std::vector<Box3d> bounds_;  ///< Of each mesh, in its own axes.
  Box3d all_bounds_;
  std::map<std::vector<int>, std::size_t> shared_meshes_;
};

}  // namespace
}  // namespace gltf

void write_glb(const std::filesystem::path& path, const Model& model, Axis up) {
  write_glb(path, std::array{GlbLevel{&model}}, {}, up);
}

void write_glb(const std::filesystem::path& path, std::span<const GlbLevel> levels, const Accessories& accessories,
               Axis up) {
  gltf::GlbBuilder glb(path);
  gltf::MaterialWriter materials(glb, levels[0].model->meshes);
  gltf::AccessoryWriter accessory_writer(glb, accessories);
  std::vector<std::size_t> roots;
  std::vector<double> coverages;
  for (const GlbLevel& level : levels) {
    for (const Mesh& mesh : level.model->meshes) {
      if (!std::ranges::all_of(mesh.positions, [](const Double3& p) { return is_finite(to_vec(p)); }))
        fail_in(path, "cannot hold a position that is not finite. Remove it first.");
    }
    const std::vector<std::size_t> written = gltf::TreeWriter(glb, materials, level, accessories).write();
    if (glb.binary().empty()) fail_in(path, "would be empty: there are no triangles to write.");
    accessory_writer.add_tree(*level.model, written);
    std::vector<std::size_t> own;
    for (std::size_t i = 0; i < written.size(); ++i) {
      if (level.model->nodes[i].parent < 0) own.push_back(written[i]);
    }
    if (levels.size() > 1) own = {glb.add("nodes", {{"name", level.name}, {"children", own}})};
    roots.insert(roots.end(), own.begin(), own.end());
    coverages.push_back(level.least_coverage);
  }
  if (levels.size() > 1) {
    gltf::Json& finest = glb.at("nodes", roots.front());
    glb.extend(finest, "MSFT_lod", {{"ids", std::vector(roots.begin() + 1, roots.end())}});
    finest["extras"]["MSFT_screencoverage"] = coverages;
    roots.resize(1);
  }
  glb.set_scene(roots, up);
  OutputFile file(path);
  file.append(glb.head());
  file.append(glb.binary());
  file.commit();
}

std::vector<double> glb_rounding(const Model& model) {
  const std::vector<Box3d> bounds = gltf::bounds_of_meshes(model);
  Box3d all;
  for (const Box3d& own : bounds) all.extend(own);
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
