#pragma once

#include "io/common/reader.h"

namespace scanlight::io {

/// Wavefront OBJ with its MTL libraries, in float64. Objects and groups become nodes. A file without faces is
/// delivered as Points.
FileFacts read_obj(const InputFile& file, const ReadOptions& options, Sink& sink);

}  // namespace scanlight::io
