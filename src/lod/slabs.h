// Depth in steps, by which pages are put in order and frames are divided into waves. Its arithmetic is exact: a depth
// lies before start_m(slab) just if its own slab is an earlier one.
#pragma once

#include <cmath>

#include "sensor/lens.h"

namespace scanlight {

/// Four to each doubling of depth; in an orthographic view, 32 to 64 over the width of the picture.
class Slabs {
 public:
  static constexpr int kEnd = 1 << 16;

  Slabs() = default;
  explicit Slabs(const Lens& lens)
      : first_(as_int(lens.near_m) >> kShift),
        step_m_(lens.perspective ? 0 : std::ldexp(1.0F, std::ilogb(to_float(lens.width) / lens.focal.x) - 5)) {}

  /// NaN gives 0.
  int of(float depth_m) const {
    if (step_m_ > 0) return static_cast<int>(clamp(depth_m / step_m_, 0, kEnd - 1));
    return max((as_int(clamp(depth_m, 0, kDeepestM)) >> kShift) - first_, 0);
  }
  float start_m(int slab) const {
    if (slab == 0) return -kInfinity;
    if (slab > of(kInfinity)) return kInfinity;
    return step_m_ > 0 ? to_float(slab) * step_m_ : as_float((first_ + slab) << kShift);
  }

 private:
  static constexpr int kShift = 21;
  static constexpr float kDeepestM = 0x1p100F;

  int first_ = 0;
  float step_m_ = 0;
};

}  // namespace scanlight
