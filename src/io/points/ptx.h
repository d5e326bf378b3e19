#pragma once

#include "io/common/reader.h"

namespace scanlight::io {

/// Leica's PTX: gridded scans as text, each placed by its matrix.
FileFacts read_ptx(const InputFile& file, const ReadOptions& options, Sink& sink);

}  // namespace scanlight::io
