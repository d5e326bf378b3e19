// From settings to the levels that they ask for.
#pragma once

#include "scanlight/mesh_tools.h"

namespace scanlight {

/// Either a limit or a count.
struct LodGoal {
  std::string label;  ///< As it was asked for, such as "distance 20".
  std::optional<double> limit_m;
  double ratio = 0, triangles = 0;

  std::uint64_t triangles_from(std::uint64_t original) const;
};

struct LodChain {
  std::string set;  ///< Empty if there are no named sets.
  LodSettings settings;
  std::vector<LodGoal> goals;  ///< The finest first.
};

/// Throws UsageError.
std::vector<LodChain> plan_chains(const LodSettings& settings);

}  // namespace scanlight
