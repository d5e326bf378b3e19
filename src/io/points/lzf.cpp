#include "io/points/lzf.h"

#include <algorithm>

namespace scanlight::io {

// A control byte's top three bits are 0 for a run of literals, and otherwise the length of a copy of earlier output.
std::optional<Bytes> expand_lzf(std::span<const std::byte> packed, std::size_t size) {
  // The longest copy makes 264 bytes out of 3.
  if (size > packed.size() * 88) return std::nullopt;
  Bytes out(size);
  std::size_t in = 0;
  std::size_t filled = 0;
  const auto next = [&] { return std::to_integer<std::size_t>(packed[in++]); };
  while (in < packed.size()) {
    const std::size_t control = next();
    const std::size_t kind = control >> 5;
    const std::size_t operand_bytes = kind == 0 ? control + 1 : kind == 7 ? 2 : 1;
    if (operand_bytes > packed.size() - in) return std::nullopt;
    const std::size_t length = kind == 0 ? operand_bytes : kind + 2 + (kind == 7 ? next() : 0);
    if (length > size - filled) return std::nullopt;
    if (kind == 0) {
      std::ranges::copy(packed.subspan(in, length), &out[filled]);
      in += length;
    } else {
      const std::size_t distance = ((control & 31) << 8) + next() + 1;
      if (distance > filled) return std::nullopt;
      // Byte by byte, because a copy may overlap itself.
      for (std::size_t i = filled; i < filled + length; ++i) out[i] = out[i - distance];
    }
    filled += length;
  }
  if (filled != size) return std::nullopt;
  return out;
}

}  // namespace scanlight::io
