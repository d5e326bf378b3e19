// The bulk of the data is what is left without its stray outliers.
#pragma once

#include <span>
#include <vector>

#include "format/asset.h"

namespace scanlight {

/// Positions farther out than this, or not finite, are invalid. It is 25 times the distance to the Moon.
inline constexpr double kFarthestM = 1e10;

inline bool is_valid_position(const Vec3d& p) {
  return abs(p.x) <= kFarthestM && abs(p.y) <= kFarthestM && abs(p.z) <= kFarthestM;
}

/// The box of the middle 96% along each axis, grown by half its longest side. `samples_m` is not empty.
Box3d bulk_of(std::span<const Vec3d> samples_m);

/// Those of the candidates within `bulk_m` that are the farthest in some direction: roughly their convex hull.
std::vector<Vec3d> outline_of(std::span<const Vec3d> candidates_m, const Box3d& bulk_m);

/// A grid for positions that come without one. Its step is a power of two, at most `coarsest_m` and at most `fraction`
/// of the outline's size, unless the bounds would then need more than `bits` bits. Its origin is a corner of the data,
/// so moving the data does not change how it is rounded.
Grid fit_grid(const AssetInfo& info, double coarsest_m, double fraction, int bits);

}  // namespace scanlight
