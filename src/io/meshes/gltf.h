#pragma once

#include "io/common/reader.h"

namespace scanlight::io {

/// Reads the default scene of a glTF 2.0 file, JSON or GLB by its content. It is delivered as a Model, as Points or as
/// Splats, whichever it has most of.
FileFacts read_gltf(const InputFile& file, const ReadOptions& options, Sink& sink);

}  // namespace scanlight::io
