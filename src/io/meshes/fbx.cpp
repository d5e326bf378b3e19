#include "io/meshes/fbx.h"

#include <assimp/BaseImporter.h>
#include <assimp/config.h>
#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <deque>
#include <ranges>

#include "base/fail.h"
#include "io/meshes/model_tools.h"
#include "io/meshes/texture_loader.h"
#include "math/color.h"

namespace scanlight::io {
namespace {

/// Assimp would otherwise hand a file that is not FBX to any of its dozens of parsers.
void keep_only_fbx(Assimp::Importer& importer) {
  const Assimp::BaseImporter* fbx = importer.GetImporter("fbx");
  for (std::size_t i = importer.GetImporterCount(); i-- > 0;) {
    if (importer.GetImporter(i) == fbx) continue;
    const std::unique_ptr<Assimp::BaseImporter> other(importer.GetImporter(i));
    importer.UnregisterLoader(other.get());
  }
}

const aiScene& import_scene(Assimp::Importer& importer, const InputFile& file) {
  if (file.size() == 0) fail_in(file.path(), "is empty. Copy or export it again.");
  keep_only_fbx(importer);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_IGNORE_UP_DIRECTION, true);
  for (const char* unwanted :
       {AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, AI_CONFIG_IMPORT_FBX_READ_CAMERAS, AI_CONFIG_IMPORT_FBX_READ_LIGHTS}) {
    importer.SetPropertyBool(unwanted, false);
  }
  const Bytes bytes = file.read_all();
  const aiScene* scene = importer.ReadFileFromMemory(bytes.data(), bytes.size(), 0, "fbx");
  if (scene == nullptr || scene->mRootNode == nullptr) {
    fail_in(file.path(), "cannot be read as FBX ({:.200}). Copy it again, or export it as FBX 2011 or later.",
            importer.GetErrorString());
  }
  return *scene;
}

template <class T>
T global_setting(const aiScene& scene, const char* name, T value) {
  if (scene.mMetaData != nullptr) scene.mMetaData->Get(name, value);
  return value;
}

FileFacts read_facts(const aiScene& scene, const InputFile& file, const ReadOptions& options) {
  const double metres_per_unit = global_setting(scene, "UnitScaleFactor", 1.0F) / 100.0;
  if (!options.metres_per_unit && !(std::isfinite(metres_per_unit) && metres_per_unit > 0)) {
    fail_in(file.path(), "states a unit of {} m. Give its units instead.", metres_per_unit);
  }
  FileFacts facts = facts_with_unit(options, metres_per_unit);
  if (!options.metres_per_unit && metres_per_unit != 1) {
    facts.notes.push_back(fmt::format("The file's unit of {:.6g} m was converted to metres.", metres_per_unit));
  }
  if (const int axis = global_setting(scene, "UpAxis", 1); axis >= 0 && axis < 3) {
    facts.stated_up = static_cast<Axis>(global_setting(scene, "UpAxisSign", 1) < 0 ? axis + 3 : axis);
  }
  return facts;
}

Texture request_texture(const aiScene& scene, const aiMaterial& material, aiTextureType type, const InputFile& file,
                        TextureLoader& textures) {
  aiString path;
  if (material.GetTexture(type, 0, &path) != AI_SUCCESS) return {};
  const aiTexture* embedded = scene.GetEmbeddedTexture(path.C_Str());
  return {textures.request_file(path.C_Str(), [embedded, &file, name = std::string(path.C_Str())] {
    // An embedded image file has no height, and its width counts bytes.
    if (embedded == nullptr || embedded->mHeight != 0) return read_sibling_image(file.path(), name);
    const auto* first = reinterpret_cast<const std::byte*>(embedded->pcData);
    return Bytes(first, first + embedded->mWidth);
  })};
}

Material convert_material(const aiScene& scene, const aiMaterial& source, const InputFile& file,
                          TextureLoader& textures) {
  Material material{.name = source.GetName().C_Str()};
  material.base_color_texture = request_texture(scene, source, aiTextureType_DIFFUSE, file, textures);
  if (!material.base_color_texture.image) {
    material.base_color_texture = request_texture(scene, source, aiTextureType_BASE_COLOR, file, textures);
  }
  material.emission_texture = request_texture(scene, source, aiTextureType_EMISSIVE, file, textures);
  material.normal_texture = request_texture(scene, source, aiTextureType_NORMALS, file, textures);

  // In FBX a texture replaces the colour that it is connected to.
  aiColor3D diffuse(material.base_color[0]), emission;
  source.Get(AI_MATKEY_COLOR_DIFFUSE, diffuse);
  source.Get(AI_MATKEY_COLOR_EMISSIVE, emission);
  if (material.base_color_texture.image) diffuse = aiColor3D(1);
  if (material.emission_texture.image) emission = aiColor3D(1);
  // Exporters disagree on which end of the scale is opaque, so only a value in between is believed.
  float opacity = 1;
  source.Get(AI_MATKEY_OPACITY, opacity);
  const bool is_translucent = opacity > 0 && opacity < 1;
  material.base_color = {diffuse.r, diffuse.g, diffuse.b, is_translucent ? opacity : 1};
  material.emission = {emission.r, emission.g, emission.b};
  if (source.GetTextureCount(aiTextureType_OPACITY) > 0) material.alpha_mode = AlphaMode::mask;
  if (is_translucent) material.alpha_mode = AlphaMode::blend;
  return material;
}

Mesh convert_mesh(const aiMesh& source, const aiMaterial& material) {
  aiUVTransform mapping;
  material.Get(AI_MATKEY_UVTRANSFORM_DIFFUSE(0), mapping);
  int set = 0;
  material.Get(AI_MATKEY_UVWSRC_DIFFUSE(0), set);
  if (!source.HasTextureCoords(set)) set = 0;

  // Assimp gives every corner of every polygon a vertex of its own.
  struct Vertex {
    aiVector3D position, normal, uv;
    aiColor4D color;
  };
  std::vector<Vertex> corners;
  std::vector<Double3> outline;
  PolygonSplitter splitter;
  for (const aiFace& face : std::span(source.mFaces, source.mNumFaces)) {
    outline.clear();
    for (const unsigned i : std::span(face.mIndices, face.mNumIndices)) {
      outline.push_back({source.mVertices[i].x, source.mVertices[i].y, source.mVertices[i].z});
    }
    for (const std::uint32_t corner : splitter.split(outline) | std::views::join) {
      const unsigned i = face.mIndices[corner];
      corners.push_back({source.mVertices[i], source.HasNormals() ? source.mNormals[i] : aiVector3D(),
                         source.HasTextureCoords(set) ? source.mTextureCoords[set][i] : aiVector3D(),
                         source.HasVertexColors(0) ? source.mColors[0][i] : aiColor4D()});
    }
  }

  Mesh mesh;
  // On a textured mesh, vertex colours are usually masks for some game's shader.
  const bool has_colors = source.HasVertexColors(0) && material.GetTextureCount(aiTextureType_DIFFUSE) == 0;
  for (const auto& [position, normal, uv, color] : weld(corners, mesh.triangles)) {
    mesh.positions.push_back({position.x, position.y, position.z});
    if (source.HasNormals()) mesh.normals.push_back({normal.x, normal.y, normal.z});
    const aiVector2D mapped = mapping.mScaling.SymMul({uv.x, uv.y}) + mapping.mTranslation;
    if (source.HasTextureCoords(set)) mesh.uvs.push_back({mapped.x, 1 - mapped.y});
    const auto linear = [](float encoded) { return static_cast<float>(exact_linear_from_srgb(encoded)); };
    if (has_colors) mesh.colors.push_back({linear(color.r), linear(color.g), linear(color.b), 1});
  }
  return mesh;
}

std::vector<Model::Node> convert_nodes(const aiNode& root, const std::vector<Mesh>& meshes) {
  std::vector<Model::Node> nodes;
  for (std::deque<std::pair<const aiNode*, int>> queue = {{&root, -1}}; !queue.empty(); queue.pop_front()) {
    const auto [source, parent] = queue.front();
    for (const aiNode* child : std::span(source->mChildren, source->mNumChildren))
      queue.emplace_back(child, nodes.size());
    const aiMatrix4x4& m = source->mTransformation;
    const Affine3d parent_from_node{{{m.a1, m.b1, m.c1}, {m.a2, m.b2, m.c2}, {m.a3, m.b3, m.c3}}, {m.a4, m.b4, m.c4}};
    nodes.push_back({source->mName.C_Str(), parent, parent_from_node});
    for (const unsigned mesh : std::span(source->mMeshes, source->mNumMeshes)) {
      if (!meshes[mesh].triangles.empty()) nodes.back().meshes.push_back(static_cast<int>(mesh));
    }
  }
  return nodes;
}

/// Beyond 16 km, float32 has steps of 2 mm or more.
void note_coarse_rounding(const Model& model, FileFacts& facts) {
  double reach = 0;
  for (const Model::Node& node : model.nodes) reach = max(max_component(abs(node.parent_from_node.translation)), reach);
  for (const Mesh& mesh : model.meshes) {
    for (const Double3& position : mesh.positions) reach = max(max_component(abs(to_vec(position))), reach);
  }
  if (const double reach_m = reach * facts.georeference.metres_per_unit[0]; reach_m > 16384) {
    facts.notes.push_back(
        fmt::format("FBX is read in float32, which this far from the origin rounds positions by up to {:.2g} m; OBJ "
                    "and glTF do not.",
                    reach_m * 0x1p-24));
  }
}

}  // namespace

FileFacts read_fbx(const InputFile& file, const ReadOptions& options, Sink& sink) {
  Assimp::Importer importer;
  const aiScene& scene = import_scene(importer, file);
  FileFacts facts = read_facts(scene, file, options);
  TextureLoader textures;
  Model model;
  for (const aiMesh* source : std::span(scene.mMeshes, scene.mNumMeshes)) {
    const aiMaterial& material = *scene.mMaterials[source->mMaterialIndex];
    model.meshes.push_back(convert_mesh(*source, material));
    model.meshes.back().material = convert_material(scene, material, file, textures);
  }
  model.nodes = convert_nodes(*scene.mRootNode, model.meshes);
  textures.finish(model, facts.notes);
  note_coarse_rounding(model, facts);
  deliver(std::move(model), file, facts, sink);
  return facts;
}

}  // namespace scanlight::io
