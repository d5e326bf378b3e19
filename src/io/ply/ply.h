#pragma once

#include "io/common/reader.h"

namespace scanlight::io {

/// PLY in any of its three encodings. Points, splats and meshes are told apart by their properties.
FileFacts read_ply(const InputFile& file, const ReadOptions& options, Sink& sink);

}  // namespace scanlight::io
