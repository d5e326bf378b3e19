#pragma once

#include <map>
#include <string>

#include "io/meshes/texture_loader.h"

namespace scanlight::io {

struct MtlMaterial {
  Material material;
  /// How the colour texture moves OBJ's texture coordinates.
  Float2 uv_scale = {1, 1};
  Float2 uv_offset = {0, 0};
};

using MaterialLibrary = std::map<std::string, MtlMaterial>;

/// Adds the materials of an MTL file to `library`, where one of the same name is replaced. A statement that
/// cannot be read is noted, since the geometry is still of use.
void read_mtl(const InputFile& file, MaterialLibrary& library, TextureLoader& textures,
              std::vector<std::string>& notes);

}  // namespace scanlight::io
