// What reading and writing SPZ share. Each attribute is a column that holds its bytes for all the splats.
#pragma once

#include <array>
#include <cstdint>

#include "math/affine.h"
#include "math/sh.h"

namespace scanlight::io::spz {

struct Header {
  static constexpr std::uint32_t kMagic = 0x5053474E;  // "NGSP"
  static constexpr std::uint8_t kAntialiased = 1;
  static constexpr std::uint8_t kHasExtensions = 2;

  std::uint32_t magic = kMagic;
  std::uint32_t version = 0;
  std::uint32_t count = 0;
  std::uint8_t sh_degree = 0;
  std::uint8_t fractional_bits = 0;  ///< Of the 24 in a coordinate.
  std::uint8_t flags = 0;
  std::uint8_t stream_count = 0;  ///< From version 4.
};
static_assert(sizeof(Header) == 16);

enum Column { positions, opacities, colors, scales, rotations, higher_sh, column_count };

template <class T>
using PerColumn = std::array<T, column_count>;

/// Bytes a splat.
inline PerColumn<std::size_t> column_widths(const Header& header) {
  const std::size_t sh_bytes = 3 * (sh_coefficient_count(header.sh_degree) - 1);
  return {header.version == 1 ? 6U : 9U, 1, 3, 3, header.version >= 3 ? 4U : 3U, sh_bytes};
}

/// value = (byte - zero) * step
struct ByteScale {
  double zero;
  double step;
};
inline constexpr ByteScale kOpacityScale{0, 1.0 / 255};
inline constexpr ByteScale kColorScale{127.5, 1 / (255 * 0.15)};
inline constexpr ByteScale kLogExtentScale{160, 1.0 / 16};
inline constexpr ByteScale kShScale{128, 1.0 / 128};

/// From version 3, the three smallest components of a rotation each have a sign and nine bits of this size.
inline constexpr double kRotationStep = 1 / (511 * std::numbers::sqrt2);

/// SPZ has x right, y up and z back, where the PLY files that it is made from have y down and z forward.
/// The map is its own inverse.
inline constexpr Mat3d kPlyFromSpz{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}};

}  // namespace scanlight::io::spz
