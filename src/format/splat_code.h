// From a Gaussian's values to what SplatPlanes hold.
#pragma once

#include "format/splat_planes.h"

namespace scanlight {

/// xx, xy, xz, yy, yz, zz: of a symmetric matrix, or, transposed, of a lower-triangular one.
template <class T>
using Triangle = std::array<T, 6>;

/// Under the largest half.
inline constexpr float kLargestSplatValue = 60000;

/// The lower-triangular L with L L^T = M M^T. Orthogonalizing M's rows keeps a thin axis that forming the covariance
/// would round away.
template <class T>
SL_HD Triangle<float> triangular_factor(const Mat3<T>& m) {
  const Mat3<T> rows = transpose(m);
  const Vec3<T> first = normalize(rows.x);
  const T yx = dot(rows.y, first), zx = dot(rows.z, first);
  const Vec3<T> y_rest = rows.y - first * yx, z_rest = rows.z - first * zx;
  const T zy = dot(z_rest, normalize(y_rest));
  return {float(length(rows.x)), float(yx), float(zx),
          float(length(y_rest)), float(zy), float(length(z_rest - normalize(y_rest) * zy))};
}

/// The same from the covariance. One that rounding has left not quite positive is made so.
SL_HD Triangle<float> cholesky_factor(const Triangle<float>& c) {
  // No entry of a row can be longer than what is left of the row.
  const auto entry = [](float product, float pivot, float left) {
    const float most = sqrt(max(left, 0.0F));
    return pivot > 0 ? clamp(product / pivot, -most, most) : 0;
  };
  const float xx = sqrt(max(c[0], 0.0F)), yx = entry(c[1], xx, c[3]), zx = entry(c[2], xx, c[5]);
  const float yy = sqrt(max(c[3] - yx * yx, 0.0F)), zy = entry(c[4] - yx * zx, yy, c[5] - zx * zx);
  return {xx, yx, zx, yy, zy, sqrt(max(c[5] - zx * zx - zy * zy, 0.0F))};
}

/// A splat's words in the planes of colour and of SH.
struct SplatPaint {
  static constexpr int kShValues = 3 * (sh_coefficient_count(kMaxShDegree) - 1);
  std::array<Word, 2> color;
  std::array<Word, sh_word_count(kMaxShDegree)> sh;

  /// `rest` is the channels of each coefficient from 1 on, and zero beyond the splat's degree.
  SL_HD static SplatPaint of(const Vec3f& display, float opacity, const std::array<float, kShValues>& rest,
                             int degree) {
    constexpr Word kBias = SplatPlanes<Word>::kShBias;
    const auto bounded = [](float value) { return clamp(value, -kLargestSplatValue, +kLargestSplatValue); };
    SplatPaint paint{{static_cast<Word>(pack_halves(bounded(display.x), bounded(display.y))),
                      static_cast<Word>(pack_halves(bounded(display.z), opacity))}};
    std::array<std::uint8_t, sizeof(sh)> bytes{};
    float most = 0;
    SL_UNROLL
    for (int i = 0; i < (degree > 0 ? kShValues : 0); ++i) most = max(abs(rest[i]), most);
    const int scale = to_half(clamp(most / 127, 1e-6F, +kLargestSplatValue));
    const float per_step = 1 / from_half(scale);
    SL_UNROLL
    for (int i = 0; i < kShValues; ++i)
      bytes[i + 2] = static_cast<int>(clamp(rest[i] * per_step, -127.0F, 127.0F) + (kBias + 0.5F));
    bytes[0] = scale & 0xFF, bytes[1] = scale >> 8, bytes.back() = kBias;
    paint.sh = std::bit_cast<decltype(sh)>(bytes);
    return paint;
  }

  SL_HD void put(const SplatPlanes<Word>& planes, int index, const Triangle<float>& shape_m, float unit_m) const {
    const auto in_units = [&](int i) {
      return clamp(shape_m[i] * (1 / unit_m), -kLargestSplatValue, +kLargestSplatValue);
    };
    SL_UNROLL
    for (int k = 0; k < 3; ++k) planes.shape_plane(k)[index] = pack_halves(in_units(2 * k), in_units(2 * k + 1));
    planes.color_plane(0)[index] = color[0], planes.color_plane(1)[index] = color[1];
    SL_UNROLL
    for (int k = 0; k < sh_word_count(kMaxShDegree); ++k) {
      if (k < sh_word_count(planes.sh_degree)) planes.sh_plane(k)[index] = sh[k];
    }
  }
};

}  // namespace scanlight
