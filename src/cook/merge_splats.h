#pragma once

#include <span>
#include <vector>

#include "format/splat_code.h"

namespace scanlight {

struct SplatRecord {
  Vec3d position_m;
  Triangle<float> shape_m;
  SplatPaint paint;
};

struct MergedSplats {
  std::vector<SplatRecord> splats;
  double error_m = 0;  ///< The width of a pixel at which they look like the splats that they replace.
};

/// At most a cluster's worth of splats: those that are alike become one. `level` is that of the result, from 1, and
/// `attributes` are the asset's.
MergedSplats merge_splats(std::span<const std::vector<SplatRecord>> clusters, int level, double finest_m,
                          int attributes);

}  // namespace scanlight
