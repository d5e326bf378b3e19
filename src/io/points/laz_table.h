// What LAZ adds around its chunks: a VLR that describes the compression, and a table of the chunks.
#pragma once

#include <cstdint>
#include <vector>

#include "io/points/las_header.h"

namespace scanlight::io::las {

/// The first bytes after the header's point offset; the chunks follow.
inline constexpr Slot<std::int64_t> kChunkTableOffset{0};

/// The chunks of a LAZ or COPC file, which together hold the points that the header promises.
std::vector<Block> read_chunk_table(const InputFile& file, const Header& header);

/// For formats 6 and 7.
Bytes encode_laz_vlr(const PointFormat& format, std::uint32_t chunk_points);
Bytes encode_chunk_table(const std::vector<std::uint32_t>& chunk_bytes);

}  // namespace scanlight::io::las
