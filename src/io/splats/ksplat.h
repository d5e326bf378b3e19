#pragma once

#include "io/common/reader.h"

namespace scanlight::io {

/// `.ksplat` of GaussianSplats3D at any compression level. It has no magic number, so only the name tells the format.
FileFacts read_ksplat(const InputFile& file, const ReadOptions& options, Sink& sink);

}  // namespace scanlight::io
