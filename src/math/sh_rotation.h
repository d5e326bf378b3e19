#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <span>

#include "math/affine.h"
#include "math/sh.h"

namespace scanlight {

/// Turns spherical harmonics of degree up to 3, in the basis of 3DGS, by an orthogonal matrix, which may mirror:
/// the result shows in the direction `turn * d` what the original showed in the direction d.
class ShRotation {
 public:
  /// The basis is orthonormal, so entry (i, j) is the integral of Y_i(turn * d) Y_j(d) over the sphere. That is a
  /// polynomial of degree 6 at most, for which four Gauss-Legendre rings of seven directions are exact.
  explicit ShRotation(const Mat3d& turn) {
    constexpr int kAzimuths = 7;
    constexpr double kStep = 2 * std::numbers::pi / kAzimuths;
    std::array<std::array<double, kCount>, kCount> integral{};
    for (int ring = 0; ring < 4; ++ring) {
      const double outward = ring < 2 ? -1 : 1;
      const double z = (ring % 2 == 0 ? -1 : 1) * std::sqrt((3 + outward * 2 * std::sqrt(1.2)) / 7);
      const double weight = (18 - outward * std::sqrt(30.0)) / 36 * kStep;
      const double radius = std::sqrt(1 - z * z);
      for (int azimuth = 0; azimuth < kAzimuths; ++azimuth) {
        const Vec3d direction{radius * std::cos(azimuth * kStep), radius * std::sin(azimuth * kStep), z};
        const auto before = sh_basis(direction);
        const auto after = sh_basis(turn * direction);
        for (int i = 0; i < kCount; ++i) {
          for (int j = 0; j < kCount; ++j) integral[i][j] += weight * after[i] * before[j];
        }
      }
    }
    // Without the rounding noise, a flip of axes only changes signs, and loses nothing.
    for (int i = 0; i < kCount; ++i) {
      for (int j = 0; j < kCount; ++j) matrix_[i][j] = abs(integral[i][j]) < 1e-12 ? 0 : float(integral[i][j]);
    }
  }

  /// `sh` holds the 1, 4, 9 or 16 RGB coefficients of one splat.
  void apply(std::span<std::array<float, 3>> sh) const {
    if (sh.size() >= 4) apply_band<1>(sh);
    if (sh.size() >= 9) apply_band<2>(sh);
    if (sh.size() >= 16) apply_band<3>(sh);
  }

 private:
  static constexpr int kCount = sh_coefficient_count(kMaxShDegree);

  /// Bands do not mix.
  template <int Band>
  void apply_band(std::span<std::array<float, 3>> sh) const {
    constexpr int kFirst = Band * Band;
    constexpr int kSize = 2 * Band + 1;
    std::array<Vec3f, kSize> turned{};
    for (int i = 0; i < kSize; ++i) {
      for (int j = 0; j < kSize; ++j) turned[i] = turned[i] + to_vec(sh[kFirst + j]) * matrix_[kFirst + i][kFirst + j];
    }
    for (int i = 0; i < kSize; ++i) sh[kFirst + i] = to_array(turned[i]);
  }

  std::array<std::array<float, kCount>, kCount> matrix_{};
};

}  // namespace scanlight
