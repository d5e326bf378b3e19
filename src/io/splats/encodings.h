// Encodings of numbers, and limits, that several splat formats share.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <filesystem>

#include "base/fail.h"
#include "io/splats/batch.h"

namespace scanlight::io {

static_assert(std::endian::native == std::endian::little, "Records are copied to and from memory as they are.");

template <class T>
T load_unaligned(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

inline double unit_from_byte(std::byte value) { return std::to_integer<int>(value) / 255.0; }

inline double mix(double low, double high, double fraction) { return low + (high - low) * fraction; }

/// The constant SH coefficient of a colour channel from 0 to 1.
inline float sh_from_color(double color) { return static_cast<float>((color - 0.5) / kShConstant); }

/// Colour and opacity from four bytes.
inline void set_rgba(const SplatRef& splat, const std::byte* rgba) {
  for (int i = 0; i < 3; ++i) splat.sh[0][i] = sh_from_color(unit_from_byte(rgba[i]));
  splat.opacity = static_cast<float>(unit_from_byte(rgba[3]));
}

/// Infinite logits give exactly 0 and 1.
inline float opacity_from_logit(double logit) { return static_cast<float>(1 / (1 + std::exp(-logit))); }

/// A unit quaternion from its three smallest components, in order; the one at `largest` is positive.
inline Float4 complete_quaternion(const Double3& smallest, unsigned largest) {
  const double rest = 1 - (square(smallest[0]) + square(smallest[1]) + square(smallest[2]));
  Float4 quaternion{};
  for (unsigned i = 0; i < 3; ++i) quaternion[i < largest ? i : i + 1] = static_cast<float>(smallest[i]);
  quaternion[largest] = static_cast<float>(std::sqrt(max(rest, 0.0)));
  return quaternion;
}

/// None of the three smallest components exceeds the root of a half, so that is the range that 0 to 1 stands for.
inline double small_component_from_unit(double unit) { return (unit * 2 - 1) / std::numbers::sqrt2; }

inline void require_bytes(const InputFile& file) {
  if (file.size() == 0) fail_in(file.path(), "is empty. Copy or export it again.");
}

/// Refuses compressed data that claims to hold far more than real data does, which shrinks some tens of times at best.
inline void check_expansion(const std::filesystem::path& file, std::uint64_t stored_bytes, double expanded_bytes) {
  constexpr double kFreeBytes = 256 << 20;
  constexpr double kRatio = 200;
  if (expanded_bytes > kFreeBytes + kRatio * static_cast<double>(stored_bytes)) {
    fail_in(file,
            "claims that {} bytes expand to {:.0f}, over the limit of 256 MiB plus {} times their size. It is damaged "
            "or not real data: export it again, as PLY if need be.",
            stored_bytes, expanded_bytes, kRatio);
  }
}

}  // namespace scanlight::io
