// How the hot loops run on the CPU: a thread owns a tile of the picture, small enough for its cache, so it needs no
// atomic operations. pipeline/warp_schedule.h is its counterpart.
#pragma once

#include <tbb/enumerable_thread_specific.h>

#include <vector>

#include "backend/cpu/vector/executor.h"
#include "lod/select.h"
#include "splat/blend.h"
#include "surface/resolve.h"

namespace scanlight {

class SurfaceTiles {
 public:
  /// A cluster that was selected, and where it may fall.
  struct Item {
    Draw draw;
    Footprint footprint;
  };
  /// One thread's working memory.
  struct Workspace {
    std::vector<std::uint64_t> keys;
    std::vector<std::int32_t> starts, sorted;
  };

  void draw(const Pass& pass, const SurfaceTarget& target);

 private:
  std::vector<Item> items_;
  tbb::enumerable_thread_specific<Workspace> workspaces_;
};

class SplatTilesOnCpu {
 public:
  /// One thread's working memory.
  struct Workspace {
    std::vector<std::vector<std::uint64_t>> lists;  ///< For each tile, the splats that this thread projected.
    std::vector<std::uint64_t> sorted;
  };

  void draw(const Pass& pass, const SplatTarget& target);

 private:
  Buffer<ProjectedSplat<float>> splats_;
  Buffer<SplatDepth<float>> depths_;
  tbb::enumerable_thread_specific<Workspace> workspaces_;
};

class TileSchedule {
 public:
  explicit TileSchedule(CpuExecutor& /*exec*/) {}

  void draw_surfaces(const Pass& pass, const SurfaceTarget& target, std::uint64_t* /*demand*/) {
    surfaces_.draw(pass, target);
  }
  void draw_splats(const Pass& pass, const SplatTarget& target, std::uint64_t* /*demand*/) {
    splats_.draw(pass, target);
  }
  /// Lists here grow as they fill.
  static bool grow_for(Kind /*kind*/, std::uint64_t /*demand*/) { return false; }

 private:
  SurfaceTiles surfaces_;
  SplatTilesOnCpu splats_;
};

/// Calls visit(candidate, draw, footprint) for every candidate, in parallel; the footprint is empty if it is not drawn.
template <class Call>
void for_each_candidate(const Pass& pass, int grain, const Call& visit) {
  tbb::parallel_for(tbb::blocked_range(0, pass.candidate_count, grain), [&](const tbb::blocked_range<int>& range) {
    const Visit* page = &pass.visit_of(range.begin());
    for (int candidate = range.begin(); candidate < range.end(); ++candidate) {
      if (page + 1 < pass.visits.data + pass.visits.size && candidate == static_cast<int>(page[1].first_candidate))
        ++page;
      const Draw draw = pass.draw(*page, candidate);
      visit(candidate, draw, select(pass, draw));
    }
  });
}

}  // namespace scanlight
