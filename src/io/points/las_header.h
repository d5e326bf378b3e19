#pragma once

#include <cstdint>
#include <string>

#include "io/common/reader.h"
#include "io/points/las_layout.h"

namespace scanlight::io::las {

/// The checked header of a LAS or LAZ file. Its bounds are left out, because they are often stale.
struct Header {
  PointFormat format;
  bool compressed = false;
  std::size_t record_bytes = 0;
  std::uint64_t count = 0;
  FileGrid grid;
  std::uint64_t vlr_offset = 0;
  std::uint32_t vlr_count = 0;
  std::uint64_t point_offset = 0;
  std::uint64_t points_end = 0;  ///< Where the next section starts, or the file ends.
  std::uint64_t evlr_offset = 0;
  std::uint32_t evlr_count = 0;
};

/// A run of points that can be decoded on its own.
struct Block {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  std::uint64_t count = 0;
};

/// Point records, one after another.
struct Records {
  Bytes bytes;
  std::size_t stride = 0;
};

Header read_header(const InputFile& file);

/// For a file whose header counts no points although it holds some.
[[noreturn]] void fail_unfinished(const InputFile& file);

/// The contents of the first VLR or EVLR of this name; empty if there is none.
Bytes read_vlr(const InputFile& file, const Header& header, const VlrName& name);

/// The file's coordinate system and units; empty if it states none.
std::string read_crs_wkt(const InputFile& file, const Header& header);

}  // namespace scanlight::io::las
