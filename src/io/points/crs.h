// Questions about coordinate systems, answered by PROJ with its network off.
#pragma once

#include <string>

namespace scanlight::io {

/// Whether equal coordinates mean the same place in both systems, however they are spelled. The vertical parts count
/// only if both systems have one. Empty text, the unknown system, equals only itself.
bool same_crs(const std::string& wkt_a, const std::string& wkt_b);

/// Such as "WGS 84 / UTM zone 17N", or "unknown".
std::string crs_name(const std::string& wkt);

/// The WKT of a code such as "EPSG:2154" or "EPSG:2154+5720". WKT is returned as it is; anything else gives no text.
std::string crs_wkt(const std::string& code);

bool is_projected_in_metres(const std::string& wkt);

}  // namespace scanlight::io
