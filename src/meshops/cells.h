// Surfaces around sets of cubes. Cell (x, y, z) spans from that lattice point to (x + 1, y + 1, z + 1).
#pragma once

#include <functional>

#include "base/progress.h"
#include "meshops/surface.h"

namespace scanlight::meshops {

inline constexpr std::array<Vec3i, 6> kSides{{{-1, 0, 0}, {1, 0, 0}, {0, -1, 0}, {0, 1, 0}, {0, 0, -1}, {0, 0, 1}}};

struct CellSide {
  Vec3i cell;
  int side = 0;  ///< In kSides.
};

inline Vec3i cell_at(const Vec3d& p) { return cast<int>(Vec3d{floor(p.x), floor(p.y), floor(p.z)}); }

/// Two faces for each side in turn, facing out of its cell. place(lattice point), which is called in parallel, gives
/// vertices.
Surface wrap_cells(std::span<const CellSide> sides, const std::function<Vec3d(const Vec3i&)>& place);

/// Reduces a surface within a limit.
Surface reduce_surface(Surface surface, double limit, const Progress& progress);

}  // namespace scanlight::meshops
