#pragma once

#include <filesystem>
#include <span>

#include "io/common/model.h"

namespace scanlight::io {

struct ObjFile {
  std::filesystem::path path;
  const Model* model = nullptr;
};

/// Writes OBJ files that share one material library, with its textures as PNG beside it. Each node that has meshes
/// becomes an object, with its transform applied. Numbers are written in full.
void write_objs(std::span<const ObjFile> files, const std::filesystem::path& library);

}  // namespace scanlight::io
