// What selection counts.
#pragma once

#include <span>

#include "scene/pass.h"

namespace scanlight {

/// Cameras are counted view by view, and all their shadow maps together.
enum class Tally { cameras, shadows };

/// For one technique.
struct Selected {
  std::uint64_t primitives = 0;
  CullStats culled;

  /// Of the counters of one or more views.
  explicit Selected(std::span<const std::uint64_t> counters) {
    for (std::size_t i = 0; i < counters.size(); ++i) {
      const std::size_t field = i % kCountersPerView;
      (field == 0 ? primitives : culled[field - 1].clusters) += counters[i];
    }
  }
};

struct KeptCluster {
  int instance = 0;
  std::uint32_t page = 0, cluster = 0;

  friend auto operator<=>(const KeptCluster&, const KeptCluster&) = default;
};

}  // namespace scanlight
