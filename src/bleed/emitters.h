#pragma once

#include "exec/span.h"

namespace scanlight::bleed {

/// Points on the emissive triangles, spread by power. There are several sets, so that neighbours use different ones.
struct Emitters {
  static constexpr int kSets = 16;
  /// A sample has kSets values of each: position, normal, radiance, and samples for each square metre.
  static constexpr int kFields = 10;
  Span<const float> values;
  int samples = 0;
  float samples_per_power = 0;
};

}  // namespace scanlight::bleed
