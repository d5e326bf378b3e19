// Reduces one group of clusters.
#pragma once

#include "cook/group_reduction.h"
#include "cook/pager.h"

namespace scanlight {

/// A cluster that has no parent yet.
struct Orphan {
  Draft* draft = nullptr;
  std::vector<Float2> errors;  ///< For each triangle, its error and drift in grid steps; empty at full detail.
  std::span<const std::uint32_t> vertices;  ///< Their numbers among those of all orphans.
  int failures = 0;
};

struct ReducedGroup {
  std::vector<Draft> drafts;  ///< None if too little would be saved.
  std::vector<std::vector<Float2>> errors;
};

/// `shared` tells for each vertex number whether a cluster outside the group has it too. If the group is reduced, its
/// clusters get their parent.
ReducedGroup reduce_group(std::span<Orphan* const> group, std::span<const std::uint8_t> shared, const Grid& grid,
                          const Page& materials, Effort effort);

}  // namespace scanlight
