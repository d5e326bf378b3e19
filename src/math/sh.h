// Real spherical harmonics in the order and with the signs of 3D Gaussian splatting (Kerbl et al. 2023).
#pragma once

#include <array>

#include "math/vec.h"

namespace scanlight {

inline constexpr int kMaxShDegree = 3;
inline constexpr float kShConstant = 0.28209479177387814F;

SL_HD constexpr int sh_coefficient_count(int degree) { return (degree + 1) * (degree + 1); }

/// The 16 basis functions at a unit direction.
template <class F>
SL_HD std::array<F, 16> sh_basis(const Vec3<F>& direction) {
  const F x = direction.x, y = direction.y, z = direction.z;
  const F xx = x * x, yy = y * y, zz = z * z, xy = x * y;
  const F five_zz = fma(zz, F(5), F(-1));
  return {F(kShConstant),
          y * F(-0.4886025119029199),
          z * F(0.4886025119029199),
          x * F(-0.4886025119029199),
          xy * F(1.0925484305920792),
          y * z * F(-1.0925484305920792),
          fma(zz, F(3), F(-1)) * F(0.31539156525252005),
          x * z * F(-1.0925484305920792),
          (xx - yy) * F(0.5462742152960396),
          y * fma(xx, F(3), -yy) * F(-0.5900435899266435),
          xy * z * F(2.890611442640554),
          y * five_zz * F(-0.4570457994644658),
          z * (five_zz - F(2)) * F(0.3731763325901154),
          x * five_zz * F(-0.4570457994644658),
          z * (xx - yy) * F(1.445305721320277),
          x * fma(yy, F(-3), xx) * F(-0.5900435899266435)};
}

}  // namespace scanlight
