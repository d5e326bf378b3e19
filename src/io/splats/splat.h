#pragma once

#include "io/common/reader.h"

namespace scanlight::io {

/// `.splat`: records of 32 bytes with no header, so only the name tells the format.
FileFacts read_splat(const InputFile& file, const ReadOptions& options, Sink& sink);

}  // namespace scanlight::io
