#pragma once

#include "io/common/reader.h"

namespace scanlight::io {

/// A table of text with a point on each line: XYZ, CSV, TXT and the like.
FileFacts read_xyz(const InputFile& file, const ReadOptions& options, Sink& sink);

/// Leica's PTS: such a table, in blocks that each start with their count.
FileFacts read_pts(const InputFile& file, const ReadOptions& options, Sink& sink);

}  // namespace scanlight::io
