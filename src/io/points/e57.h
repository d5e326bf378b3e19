#pragma once

#include "io/common/reader.h"

namespace scanlight::io {

/// Every scan of an E57 file, which starts with "ASTM-E57", placed by its pose.
FileFacts read_e57(const InputFile& file, const ReadOptions& options, Sink& sink);

}  // namespace scanlight::io
