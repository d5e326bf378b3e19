#pragma once

#include "io/meshes/gltf_document.h"
#include "io/meshes/texture_loader.h"

namespace scanlight::io::gltf {

/// Which texture coordinates a texture uses, and how it moves them (KHR_texture_transform).
struct UvMapping {
  std::uint64_t set = 0;
  Float2 offset = {0, 0};
  Float2 scale = {1, 1};
  double rotation_rad = 0;

  void apply(std::vector<Float2>& uvs) const;
  friend bool operator==(const UvMapping&, const UvMapping&) = default;
};

/// A mesh has one set of texture coordinates, so all the textures that a material keeps share one mapping.
struct MappedMaterial {
  Material material;
  UvMapping mapping;
};

/// The colour factor of the material that `index` refers to, which may be absent.
Float4 base_color_of(const Field& index);

class MaterialReader {
 public:
  MaterialReader(Document& document, TextureLoader& textures, std::vector<std::string>& notes)
      : document_(document), textures_(textures), notes_(notes) {}

  /// The material that `index` refers to, or glTF's default if it is absent.
  const MappedMaterial& get(const Field& index);

 private:
  MappedMaterial read(const Field& index);
  Texture read_texture(const Field& texture);
  std::shared_ptr<const Image> request_image(const Field& image);

  Document& document_;
  TextureLoader& textures_;
  std::vector<std::string>& notes_;
  std::map<std::optional<std::size_t>, MappedMaterial> materials_;
};

}  // namespace scanlight::io::gltf
