// The statements of an OBJ file as arrays.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/common/reader.h"

namespace scanlight::io {

struct ObjContents {
  static constexpr std::uint32_t kNone = 0xFFFFFFFF;

  /// Indices that exist, or kNone for a missing normal or texture coordinate.
  struct Corner {
    std::uint32_t position, uv, normal;
  };
  struct Face {
    std::uint32_t corner_count;
    std::uint32_t smoothing_group;  ///< 0 for flat.
  };
  /// The faces of one node that have one material.
  struct Part {
    int node;
    std::string material;
    std::vector<Face> faces;
    std::vector<Corner> corners;
  };

  std::vector<Double3> positions;
  std::vector<Float3> colors;  ///< Empty or one a position; sRGB from 0 to 1.
  std::vector<Float3> normals;
  std::vector<Float2> uvs;
  std::vector<Model::Node> nodes;
  std::vector<Part> parts;
  std::vector<std::string> libraries;  ///< The arguments of each `mtllib`.
};

/// Reports progress to `sink`.
ObjContents parse_obj(const InputFile& file, Sink& sink, std::vector<std::string>& notes);

}  // namespace scanlight::io
