// Occlusion maps (Zhang et al. 1997): chosen occluders, fused in a pyramid. With an eye that may be anywhere in a box,
// the same code gives extended projections (Durand et al. 2000).
#pragma once

#include <memory>
#include <span>

#include "occlusion/map_view.h"
#include "occlusion/patches.h"

namespace scanlight {

struct Occluder {
  std::shared_ptr<const std::vector<Patch>> patches;
  Affine3d world_from_grid;
  Box3d box;             ///< On the grid.
  bool is_drawn = true;  ///< Then it hides nothing from behind, where its material is single-sided.
};

/// Fills the finest level from the `most_patches` that look largest. A cell takes a depth only if one of them, or one
/// with its neighbours, covers all of it from every place of the eye.
void draw_occluders(std::span<const Occluder> occluders, const MapView& view, int most_patches,
                    const DepthPyramid::Level& level);

/// The approximate overlap test: a block of cells counts as covered if this share of it is, to the depth of the
/// farthest that is.
void close_gaps(const DepthPyramid::Level& level, double opacity);

}  // namespace scanlight
