// How far one group of clusters is reduced, and by which means.
#pragma once

#include <optional>

#include "meshops/surface.h"

namespace scanlight {

/// Each keeps fewer triangles for an error than the one before, and takes several times as long.
enum class Effort { decimate, sums, exact };

/// The largest of some faces'.
struct GroupErrors {
  double distance = 0, drift = 0;

  explicit GroupErrors(const meshops::Surface& surface);
  double larger() const { return max(distance, drift); }
};

/// Positions are whole numbers. The faces' errors go on from those given. Nothing if too little would be saved.
std::optional<meshops::Surface> reduce_group_surface(meshops::Surface surface, std::vector<std::uint8_t> locked,
                                                     meshops::Index part_count, Effort effort);

}  // namespace scanlight
