#include "backend/cpu/vector/tiles.h"

#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>

#include <algorithm>

namespace scanlight {
namespace {

/// A cluster is drawn once for each tile that it touches, so tiles should stay larger than most clusters.
bool splits_well(const Tile& tile) {
  const auto small = std::ranges::count_if(tile.items, [&](const Item* item) {
    return 4 * max(item->footprint.rect.width(), item->footprint.rect.height()) <=
           max(tile.rect.width(), tile.rect.height());
  });
  return 2 * small > std::ssize(tile.items);
}

void divide(const Tile& tile, std::int64_t most_items, const std::function<void(const Tile&)>& draw) {
  const Rect& rect = tile.rect;
  const int side = max(rect.width(), rect.height());
  if (side <= kTileSide && (std::ssize(tile.items) <= most_items || !splits_well(tile))) return draw(tile);
  const std::array<Rect, 2> halves = halves_of(rect, side > kTileSide ? kTileSide : 1);
  const auto descend = [&](const Rect& half) {
    std::vector<const Item*> inside(tile.items.size());
    std::size_t count = 0;
    for (const Item* item : tile.items) {
      inside[count] = item;
      count += item->footprint.rect.overlaps(half) ? 1 : 0;
    }
    divide({tile.view, half, std::span(inside).first(count)}, most_items, draw);
  };
  tbb::parallel_invoke([&] { descend(halves[0]); }, [&] { descend(halves[1]); });
}

}  // namespace

void Tiler::for_each_tile(const Pass& pass, const std::function<void(const Tile&)>& draw) {
  items_.resize(pass.candidate_count - pass.wave.first_candidate);
  for_each_candidate(pass, 512, [&](int candidate, const Draw& drawn, const Footprint& footprint) {
    items_[candidate - pass.wave.first_candidate] = {drawn, footprint, candidate};
  });
  std::vector<std::vector<const Item*>> by_view(pass.views.size);
  std::int64_t total = 0;
  for (const Item& item : items_) {
    if (item.footprint.rect.empty()) continue;
    by_view[item.draw.placement->view].push_back(&item);
    ++total;
  }
  const std::int64_t most_items = max<std::int64_t>(total / (4 * tbb::this_task_arena::max_concurrency()), 256);
  const std::function<void(const Tile&)> if_wanted = [&](const Tile& tile) { exec_.stop_if_abandoned(), draw(tile); };
  tbb::parallel_for(0, static_cast<int>(by_view.size()),
                    [&](int view) { divide({view, pass.window, by_view[view]}, most_items, if_wanted); });
}

}  // namespace scanlight
