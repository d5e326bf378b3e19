#pragma once

#include "io/common/reader.h"

namespace scanlight::io {

/// LAS 1.0 to 1.4, LAZ and COPC, all of which start with "LASF".
FileFacts read_las(const InputFile& file, const ReadOptions& options, Sink& sink);

}  // namespace scanlight::io
