// The sRGB curve (IEC 61966-2-1) at full precision, for work that is not per pixel.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "math/scalar.h"

namespace scanlight {

inline double exact_linear_from_srgb(double encoded) {
  return encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4);
}

inline double exact_srgb_from_linear(double linear) {
  return linear <= 0.0031308 ? linear * 12.92 : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
}

inline const std::array<float, 256>& linear_of_byte() {
  static const std::array<float, 256> table = [] {
    std::array<float, 256> values{};
    for (int i = 0; i < 256; ++i) values[i] = static_cast<float>(exact_linear_from_srgb(i / 255.0));
    return values;
  }();
  return table;
}

/// 0 to 1 as the nearest of 0 to 255, clamped; NaN gives 0.
inline std::uint8_t to_byte(double unit) { return static_cast<std::uint8_t>(std::lrint(clamp(unit, 0.0, 1.0) * 255)); }

}  // namespace scanlight
