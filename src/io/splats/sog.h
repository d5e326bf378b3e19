#pragma once

#include "io/common/reader.h"

namespace scanlight::io {

/// SOG 1 and 2, known by content: a zip archive, a `meta.json` beside its images, or a streamed `lod-meta.json`,
/// of which the finest level and the environment are read.
FileFacts read_sog(const InputFile& file, const ReadOptions& options, Sink& sink);

}  // namespace scanlight::io
