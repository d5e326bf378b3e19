#pragma once

#include "io/common/reader.h"

namespace scanlight::io {

/// SPZ 1 to 4, read into the axes of the PLY that it was made from. It starts with gzip's 1F 8B or with "NGSP".
FileFacts read_spz(const InputFile& file, const ReadOptions& options, Sink& sink);

/// SPZ data that is embedded in the file `container`, which messages name, in the axes in which it is stored.
Splats decode_spz(std::span<const std::byte> bytes, const std::filesystem::path& container);

}  // namespace scanlight::io
