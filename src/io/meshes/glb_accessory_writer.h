#pragma once

#include "io/meshes/accessories.h"
#include "io/meshes/glb_builder.h"

namespace scanlight::io::gltf {

/// Writes what hangs on the nodes of one or more copies of a model's tree. The copies share keys and bind matrices.
class AccessoryWriter {
 public:
  AccessoryWriter(GlbBuilder& glb, const Accessories& accessories) : glb_(glb), accessories_(accessories) {}

  /// `written` gives the file's number for each node of the model.
  void add_tree(const Model& model, std::span<const std::size_t> written);

 private:
  void add_light(const Light& light, Json& node);
  void add_skin(const Accessories::Skin& skin, std::span<const std::size_t> written, Json& node);
  void add_channel(const Accessories::Channel& channel, std::size_t node);

  GlbBuilder& glb_;
  const Accessories& accessories_;
  std::map<std::size_t, std::size_t> animations_;
  std::map<const Accessories::Channel*, std::size_t> samplers_;
  std::map<std::string, std::size_t> bindings_;  ///< Accessors, by their bytes.
};

/// The mesh as it is before the skin moves it.
Mesh unposed(Mesh mesh, std::span<const Influence> influences, const Accessories::Skin& skin);

}  // namespace scanlight::io::gltf
