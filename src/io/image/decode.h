#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "scanlight/data.h"

namespace scanlight::io {

inline constexpr std::uint64_t kMaxImagePixels = std::uint64_t{16384} * 16384;

/// Decodes a PNG, JPEG or WebP image, known by content. The stored values are untouched: no gamma, colour profile or
/// premultiplication is applied, and 16-bit samples are rounded to 8. The size is checked before anything is allocated.
/// The message of a failure is a whole sentence without a file's name, which the caller adds.
Image decode_image(std::span<const std::byte> bytes, std::uint64_t max_pixels = kMaxImagePixels);

}  // namespace scanlight::io
