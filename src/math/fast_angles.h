#pragma once

#include "math/packing.h"

namespace scanlight {

/// Good to a few millionths of a radian; 0 at the origin.
template <class F>
SL_HD F fast_atan2(const F& y, const F& x) {
  constexpr auto kPi = std::numbers::pi_v<float>;
  const F t = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), F(1e-30F)), s = t * t;
  // A minimax fit on [0, 1].
  const F high = fma(fma(F(-0.0117212F), s, F(0.05265332F)), s, F(-0.11643287F));
  const F octant = fma(fma(fma(high, s, F(0.19354346F)), s, F(-0.33262347F)), s, F(0.99997726F)) * t;
  const F quadrant = select(abs(y) > abs(x), F(kPi / 2) - octant, octant);
  return with_sign_of(select(x < 0.0F, F(kPi) - quadrant, quadrant), y);
}

}  // namespace scanlight
