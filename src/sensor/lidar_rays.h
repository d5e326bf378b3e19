#pragma once

#include "scanlight/lidar.h"

namespace scanlight {

/// A lidar's rays as planes, one after another: three of directions, three of origins if any is not zero, and one of
/// phases. trace/rays.h reads them.
struct RayPlanes {
  int rows = 0, columns = 0, row_stride = 0;
  int period = 1;      ///< The columns after which the rays repeat. A sweep may start at any before that.
  double reach_m = 0;  ///< Of the farthest origin.
  std::vector<float> values;
  std::vector<int> rings_from_top;
};

/// A spinning head's rings are shifted so that each column looks one way, whenever its rays fire.
RayPlanes lay_out_rays(const std::vector<Beam>& beams, int columns);
RayPlanes lay_out_rays(const ScanPattern& pattern, int columns);

}  // namespace scanlight
