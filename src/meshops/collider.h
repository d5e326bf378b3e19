// Collision meshes from points and splats, which arrive as discs. Lengths are in cells of the collider's spacing, from
// the middle of the data, with z up.
#pragma once

#include <optional>

#include "meshops/occupancy.h"

namespace scanlight::meshops {

struct ColliderOptions {
  int erosion = 0;
  std::optional<double> least_island;  ///< In cells. By default only specks go, and not those on the ground.
  double step = 0;                     ///< The height from which something stands on the ground.
};

/// A closed skin, drawn tight around the cells. Only on the ground do discs bridge wide gaps.
Surface wrap_occupancy(Occupancy occupancy, const ColliderOptions& options);

/// One sheet over the lowest cells, without what stands on the ground or hangs above it.
Surface wrap_ground(Occupancy occupancy, const ColliderOptions& options);

}  // namespace scanlight::meshops
