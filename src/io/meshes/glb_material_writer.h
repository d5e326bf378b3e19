#pragma once

#include <optional>

#include "io/meshes/glb_builder.h"
#include "io/meshes/texture_loader.h"

namespace scanlight::io::gltf {

/// Writes each distinct material and image once.
class MaterialWriter {
 public:
  /// Encodes the images of the meshes together. Materials may use no others.
  MaterialWriter(GlbBuilder& glb, std::span<const Mesh> meshes);

  std::size_t add(const Material& material);

 private:
  struct EncodedImage {
    ImageFile file;
    std::optional<std::size_t> index;
  };

  void attach_texture(const Texture& texture, Json& holder, const char* slot);

  GlbBuilder& glb_;
  std::map<std::shared_ptr<const Image>, EncodedImage> images_;
};

}  // namespace scanlight::io::gltf
