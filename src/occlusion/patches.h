// A mesh as an occluder: its opaque triangles, joined into patches that are all but flat. A patch keeps only its
// outline, since how often that winds round a ray is how often the ray crosses it.
#pragma once

#include <vector>

#include "format/asset.h"

namespace scanlight {

/// Positions are in steps of the asset's grid.
struct Patch {
  struct Edge {
    Vec3i from, to;
    int neighbour = -1;  ///< The patch that has the same edge the other way round, if any.
  };

  Vec3d normal;              ///< Towards its front.
  double low = 0, high = 0;  ///< The least and the most of the normal times its points.
  double area = 0;
  Box3d box;
  bool two_sided = true;
  std::vector<Edge> outline;
};

/// From the largest. Those under a thousandth of the asset across are left out.
std::vector<Patch> find_patches(const PagedAsset& asset);

}  // namespace scanlight
