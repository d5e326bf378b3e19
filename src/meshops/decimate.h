// Reduction by meshoptimizer. It is several times quicker than the reducer and proves nothing, so its result must be
// measured. On dense, smooth surfaces it is about as good.
#pragma once

#include "meshops/surface.h"

namespace scanlight::meshops {

struct Decimated {
  Surface surface;        ///< Its faces have no errors yet.
  double estimate_m = 0;  ///< Of the change in shape and appearance. The true distance may be any multiple of it.
};

/// Positions are whole numbers, and stay so. `normal_weight` is as for the reducer.
Decimated decimate(const Surface& surface, std::span<const std::uint8_t> locked, std::size_t enough_faces,
                   double normal_weight);

}  // namespace scanlight::meshops
