#pragma once

#include <optional>
#include <span>

#include "base/file.h"

namespace scanlight::io {

/// Expands an LZF stream; nothing if it is damaged or does not give exactly `size` bytes.
std::optional<Bytes> expand_lzf(std::span<const std::byte> packed, std::size_t size);

}  // namespace scanlight::io
