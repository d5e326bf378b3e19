// Cuts a world along the cells of an octree, and makes the surfels of each cell.
#pragma once

#include <list>

#include "bleed/pieces.h"

namespace scanlight::bleed {

/// A cube of the octree, in finest cells from the root's low corner.
struct Cube {
  Vec3i corner;
  int level = 0;

  Cube child(int octant) const {
    return {corner + Vec3i{octant & 1, octant >> 1 & 1, octant >> 2} * (1 << (level - 1)), level - 1};
  }
  bool contains(const Cube& other) const {
    return ((corner.x ^ other.corner.x) | (corner.y ^ other.corner.y) | (corner.z ^ other.corner.z)) >> level == 0;
  }
};

/// A run of leaves, in the order of octants.
struct Diced {
  std::vector<std::pair<Cube, int>> leaves;  ///< With how many surfels each has.
  std::vector<Surfel> surfels;
};

/// Nothing if there would be more than spacing.most_surfels. It takes the pieces, patches and attractors.
std::optional<std::list<Diced>> dice(Pieces& pieces, const Shapes& shapes, const Spacing& spacing);

}  // namespace scanlight::bleed
