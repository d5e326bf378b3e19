#pragma once

#include "io/meshes/gltf_accessor.h"

namespace scanlight::io::gltf {

struct DracoGeometry {
  std::map<std::string, Elements> attributes;
  std::vector<std::uint32_t> indices;  ///< Three a triangle; none for a point cloud.
};

/// Decodes what a primitive's KHR_draco_mesh_compression extension points at.
DracoGeometry decode_draco(Document& document, const Field& extension);

}  // namespace scanlight::io::gltf
