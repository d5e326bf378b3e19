#pragma once

#include "io/common/reader.h"

namespace scanlight::io {

/// The Point Cloud Library's format: ascii, binary or binary_compressed.
FileFacts read_pcd(const InputFile& file, const ReadOptions& options, Sink& sink);

}  // namespace scanlight::io
