#pragma once

#include "io/common/reader.h"

namespace scanlight::io {

/// ASCII or binary STL, known by content. Equal vertices are joined and facet normals are ignored, so the mesh is
/// shaded flat. Each solid of an ASCII file is a node.
FileFacts read_stl(const InputFile& file, const ReadOptions& options, Sink& sink);

}  // namespace scanlight::io
