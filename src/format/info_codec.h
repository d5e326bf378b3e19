#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "format/asset.h"

namespace scanlight {

/// JSON, with numbers that read back exactly.
std::string encode_info(const AssetInfo& info);

/// Nothing if a field is missing or out of range.
std::optional<AssetInfo> decode_info(std::string_view text);

}  // namespace scanlight
