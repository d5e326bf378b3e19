#pragma once

#include "io/common/reader.h"

namespace scanlight::io {

/// The sparse points of a COLMAP model: points3D.bin or points3D.txt.
FileFacts read_colmap_points(const InputFile& file, const ReadOptions& options, Sink& sink);

}  // namespace scanlight::io
