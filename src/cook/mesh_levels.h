// Levels of detail for meshes, as a graph of clusters.
//
// Neighbouring clusters form a group, which is reduced while the vertices that it shares with others stay, and is cut
// into new clusters. The group's old clusters all get one parent Detail, which is the new ones' own. A view therefore
// draws either all the old or all the new, and both fit whatever is drawn around them. The next level groups the
// clusters differently, so no border stays fine for long.
#pragma once

#include "cook/cook.h"
#include "cook/pager.h"

namespace scanlight {

/// Gives the clusters of full detail their parents, and returns the coarser levels, the finest first.
std::vector<std::vector<Draft>> build_mesh_levels(std::vector<Draft>& full_detail, const Grid& grid,
                                                  const Page& materials, const CookOptions& options);

}  // namespace scanlight
