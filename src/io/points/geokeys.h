#pragma once

#include <string>

#include "base/file.h"

namespace scanlight::io {

/// The contents of the three GeoTIFF records, in which LAS before 1.4 states its coordinate system.
struct GeoKeyRecords {
  Bytes directory;
  Bytes doubles;
  Bytes text;
};

/// The coordinate system and units of a file, as WKT; empty if it states neither. `stated_wkt`, which may be empty, is
/// preferred, and the keys then only add a vertical unit that it lacks.
std::string resolve_crs(const GeoKeyRecords& records, const std::string& stated_wkt);

}  // namespace scanlight::io
