#pragma once

#include "io/common/reader.h"
#include "io/meshes/accessories.h"

namespace scanlight::io {

/// Reads the default scene of a glTF 2.0 file, JSON or GLB by its content. It is delivered as a Model, as Points or as
/// Splats, whichever it has most of.
FileFacts read_gltf(const InputFile& file, const ReadOptions& options, Sink& sink);

/// The same, and for a Model, what else a copy of it should keep.
FileFacts read_whole_gltf(const InputFile& file, const ReadOptions& options, Sink& sink, Accessories& accessories,
                          Influences& influences);

}  // namespace scanlight::io
