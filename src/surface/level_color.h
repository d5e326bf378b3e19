#pragma once

#include "format/cluster.h"

namespace scanlight {

/// Bytes of sRGB that show a cluster's level of detail: white for full detail, and otherwise a hue that steps each time
/// the error doubles. Neighbouring clusters differ a little in brightness.
SL_HD int level_color(const Cluster& cluster) {
  constexpr std::uint64_t kReds = 0xE8'9C'4C'38'58'D8'F8'F0, kGreens = 0x70'74'8C'C8'C8'D8'A0'58,
                          kBlues = 0xC8'F0'F8'D8'60'48'38'50;
  const int hue_shift = 8 * (as_int(cluster.own.error_m) >> 23 & 7);
  const auto place = static_cast<std::uint32_t>(cluster.origin.x * 3 + cluster.origin.y * 5 + cluster.origin.z * 7);
  const int brightness = 256 - static_cast<int>(place * 0x9E3779B1U >> 26);
  const auto channel = [&](std::uint64_t hues) {
    return (cluster.own.error_m == 0 ? 0xFF : static_cast<int>(hues >> hue_shift & 0xFF)) * brightness >> 8;
  };
  return channel(kReds) | channel(kGreens) << 8 | channel(kBlues) << 16;
}

}  // namespace scanlight
