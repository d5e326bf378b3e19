// Dividing a pass among threads. The picture is halved until each tile fits a thread's cache and holds a fair share of
// the clusters.
#pragma once

#include <tbb/parallel_for.h>

#include <functional>
#include <span>
#include <vector>

#include "backend/cpu/vector/executor.h"
#include "exec/cache_hints.h"
#include "lod/select.h"

namespace scanlight {

inline constexpr int kTileSide = 256;

/// A cluster that was selected, and where it may fall.
struct Item {
  Draw draw;
  Footprint footprint;
  int candidate;
};

struct Tile {
  int view;
  Rect rect;
  std::span<const Item* const> items;  ///< In the order of their candidates.

  /// Calls visit(item) for each, with the first `planes` planes of the next on their way.
  template <class Visit>
  SL_HD void for_each_item(int planes, const Visit& visit) const {
    const auto count = static_cast<int>(items.size());
    for (int i = 0; i < count; ++i) {
      if (i + 8 < count) prefetch_words(items[i + 8], sizeof(Item) / sizeof(Word));
      if (i + 4 < count) prefetch_words(items[i + 4]->draw.cluster, kClusterWords + kCacheLineWords / 2);
      if (i + 1 < count) prefetch_words(items[i + 1]->draw.words, planes * kMaxClusterSize);
      visit(*items[i]);
    }
  }

  SL_HD static void prefetch_words(const void* first, int count) {
    for (int i = 0; i < count; i += kCacheLineWords) prefetch(static_cast<const Word*>(first) + i);
  }
};

class Tiler {
 public:
  explicit Tiler(const CpuExecutor& exec) : exec_(exec) {}

  /// Calls draw(tile), in parallel, for tiles that cover the window of each view.
  void for_each_tile(const Pass& pass, const std::function<void(const Tile&)>& draw);

 private:
  const CpuExecutor& exec_;
  std::vector<Item> items_;
};

/// Calls visit(candidate, draw, footprint) for every candidate of the wave, in parallel; the footprint is empty if it
/// is not drawn.
template <class Call>
void for_each_candidate(const Pass& pass, int grain, const Call& visit) {
  const tbb::blocked_range all(pass.wave.first_candidate, pass.candidate_count, grain);
  tbb::parallel_for(all, [&](const tbb::blocked_range<int>& range) {
    const Visit* page = &pass.visit_of(range.begin());
    for (int candidate = range.begin(); candidate < range.end(); ++candidate) {
      if (page + 1 < pass.visits.data + pass.visits.size && candidate == static_cast<int>(page[1].first_candidate))
        ++page;
      const Draw draw = pass.draw(*page, candidate);
      visit(candidate, draw, select(pass, draw, candidate));
    }
  });
}

}  // namespace scanlight
