#pragma once

#include "io/common/reader.h"

namespace scanlight::io {

/// Entwine Point Tiles on a local disk; `file` is the ept.json.
FileFacts read_ept(const InputFile& file, const ReadOptions& options, Sink& sink);

}  // namespace scanlight::io
