#pragma once

#include "meshops/cover.h"
#include "meshops/triangle_tree.h"

namespace scanlight::meshops {

/// For each part, a bound on the distance between two surfaces in both directions. It is above the truth by at most the
/// tolerance's margin, unless that is less than its accept_m. A result of its limit_m stands for that or more.
std::vector<double> measure_m(const Surface& fine, const TriangleTree& fine_tree, const Surface& coarse,
                              Index part_count, const Tolerance& tolerance);

}  // namespace scanlight::meshops
