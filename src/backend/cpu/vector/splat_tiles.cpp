// Splats on the CPU. Each thread lists the splats that it projects under the tiles that they touch. A tile then sorts
// its lists and blends each splat into the few vectors of pixels that it covers.

#include <hwy/contrib/sort/vqsort.h>

#include "backend/cpu/vector/tile_schedule.h"

namespace scanlight {
namespace {

constexpr int kTileWidthBits = 6, kTileHeightBits = 5;
constexpr int kTileWidth = 1 << kTileWidthBits, kTileHeight = 1 << kTileHeightBits;
// A vector is a block of pixels, as square as it can be, because splats are small.
constexpr int kBlockWidthBits = 2, kBlockHeightBits = std::countr_zero(unsigned{kLanes}) - kBlockWidthBits;
constexpr int kBlockWidth = 1 << kBlockWidthBits, kBlockHeight = 1 << kBlockHeightBits;
constexpr int kColumns = kTileWidth / kBlockWidth, kRows = kTileHeight / kBlockHeight;

struct Projected {
  Span<ProjectedSplat<float>> splats;
  Span<SplatDepth<float>> depths;
};

/// The tiles of a pass's window, for each view.
struct TileGrid {
  Rect tiles;

  int index(int view, int x, int y) const {
    return (view * tiles.height() + y - tiles.y0) * tiles.width() + x - tiles.x0;
  }
};

[[gnu::flatten]] void project_cluster(const Pass& pass, const Draw& draw, int first_slot, bool with_color,
                                      const Projected& out, const TileGrid& grid, std::vector<std::uint64_t>* lists) {
  const SplatCluster cluster(draw);
  const int view = draw.placement->view;
  for_each_run(cluster.planes.stride, [&](Run run) {
    const SplatProjection<Floats> all = cluster.project(pass, run, with_color, !out.depths.empty());
    const RectOf<Ints> tiles = all.pixels.tiles(kTileWidthBits, kTileHeightBits);
    for_each_lane(all.visible, [&](int lane) {
      const int slot = first_slot + run.first + lane;
      const ProjectedSplat<Floats>& s = all.splat;
      out.splats[slot] = {s.x[lane],         s.y[lane],       s.u_per_x[lane],
                          s.u_per_y[lane],   s.v_per_y[lane], s.log2_opacity[lane],
                          s.red_green[lane], s.blue[lane]};
      if (!out.depths.empty()) {
        out.depths[slot] = {all.depth.nearness[lane], all.depth.per_x[lane], all.depth.per_y[lane],
                            all.depth.most_change[lane]};
      }
      const std::uint64_t key = visibility_key(all.depth_m[lane], slot);
      for (int y = tiles.y0[lane]; y <= tiles.y1[lane]; ++y) {
        for (int x = tiles.x0[lane]; x <= tiles.x1[lane]; ++x) lists[grid.index(view, x, y)].push_back(key);
      }
    });
  });
}

class SplatTile {
 public:
  /// (x0, y0) is the tile's corner, which may lie outside the window.
  SplatTile(const Pass& pass, const SplatTarget& target, int view, int x0, int y0)
      : pass_(pass),
        target_(target),
        view_(view),
        x0_(x0),
        y0_(y0),
        rect_(Rect{x0, y0, x0 + kTileWidth - 1, y0 + kTileHeight - 1}.clipped_to(pass.window)) {
    std::ranges::fill(open_, (1U << kColumns) - 1);
    if (!target.over_surfaces) return;
    for (int y = rect_.y0; y <= rect_.y1; ++y) {
      for (int x = rect_.x0; x <= rect_.x1; ++x) {
        reinterpret_cast<float*>(&blocks_[0][0].surface_nearness)[place(x, y)] =
            target.surface_nearness(pass.lens, x, y, view);
      }
    }
  }

  template <bool WithDepth>
  [[gnu::flatten]] void blend(std::span<const std::uint64_t> keys, const Projected& projected) {
    const auto* const words = reinterpret_cast<const std::int32_t*>(projected.splats.data);
    for_each_run(static_cast<int>(keys.size()), [&](Run run) {
      // A vector of splats is fetched and bounded at once, so that the misses overlap.
      ProjectedSplat<float> splats[kLanes] = {};
      for (int i = 0; i < run.count; ++i) splats[i] = projected.splats[identity_of(keys[run.first + i])];
      for (std::size_t i = run.first + kLanes; i < min<std::size_t>(run.first + 2 * kLanes, keys.size()); ++i) {
        __builtin_prefetch(words + std::int64_t{identity_of(keys[i])} * kWords);
        if (WithDepth) __builtin_prefetch(projected.depths.data + identity_of(keys[i]));
      }
      const auto field = [&](int word) {
        return fetch(reinterpret_cast<const float*>(splats) + word, lane_index() * kWords);
      };
      const ProjectedSplat<Floats> all{field(0), field(1), field(2),         field(3),
                                       field(4), field(5), as_int(field(6)), as_int(field(7))};
      const RectOf<Ints> pixels = all.pixels(rect_);
      const RectOf<Ints> blocks =
          RectOf<Ints>{pixels.x0 - x0_, pixels.y0 - y0_, pixels.x1 - x0_, pixels.y1 - y0_}.tiles(kBlockWidthBits,
                                                                                                 kBlockHeightBits);
      const Vec3<Floats> colors = all.color();
      for_each_lane(in_use(run) && !pixels.empty(), [&](int i) {
        const SplatDepth<float> depth =
            WithDepth ? projected.depths[identity_of(keys[run.first + i])] : SplatDepth<float>{};
        add<WithDepth>(splats[i], {colors.x[i], colors.y[i], colors.z[i]}, depth, identity_of(keys[run.first + i]),
                       {blocks.x0[i], blocks.y0[i], blocks.x1[i], blocks.y1[i]});
      });
    });
  }

  [[gnu::flatten]] void finish(const Projected& projected) const {
    const BlendedPixel<Floats>& first = blocks_[0][0];
    for (int y = rect_.y0; y <= rect_.y1; ++y) {
      for_each_run(rect_.width(), [&](Run run) {
        run.first += rect_.x0;
        const Ints places = place(min(indices(run), Ints(rect_.x1)), Ints(y));
        const auto gather = [&](const Floats& member) {
          return fetch(reinterpret_cast<const float*>(&member), places);
        };
        const BlendedPixel<Floats> pixel{{gather(first.color.x), gather(first.color.y), gather(first.color.z)},
                                         gather(first.transmittance),
                                         {},
                                         gather(first.median_nearness),
                                         fetch(reinterpret_cast<const std::int32_t*>(&first.median_slot), places)};
        target_.finish(pass_, projected.depths.data, run, y, view_, pixel);
      });
    }
  }

 private:
  static constexpr int kWords = sizeof(ProjectedSplat<float>) / sizeof(float);

  /// In floats from the same member of the first block.
  template <class I>
  I place(const I& x, const I& y) const {
    constexpr int kFloatsPerBlock = sizeof(BlendedPixel<Floats>) / sizeof(float);
    const I dx = x - x0_, dy = y - y0_;
    return ((dy >> kBlockHeightBits) * kColumns + (dx >> kBlockWidthBits)) * kFloatsPerBlock +
           (dy & (kBlockHeight - 1)) * kBlockWidth + (dx & (kBlockWidth - 1));
  }

  template <bool WithDepth>
  SL_HD void add(const ProjectedSplat<float> splat, const Vec3f color, const SplatDepth<float> depth, int slot,
                 const Rect& blocks) {
    const Floats lane_x = to_float((lane_index() & (kBlockWidth - 1)) + x0_);
    const Floats lane_y = to_float((lane_index() >> kBlockWidthBits) + y0_);
    const std::uint32_t columns = (2U << blocks.x1) - (1U << blocks.x0);
    for (int row = blocks.y0; row <= blocks.y1; ++row) {
      const Floats y = lane_y + to_float(row * kBlockHeight);
      for (std::uint32_t left = columns & open_[row]; left != 0; left &= left - 1) {
        const int column = std::countr_zero(left);
        BlendedPixel<Floats>& block = blocks_[row][column];
        block.add<WithDepth>(splat, color, depth, slot, lane_x + to_float(column * kBlockWidth), y);
        if (!any(block.open())) open_[row] &= ~(1U << column);
      }
    }
  }

  const Pass& pass_;
  const SplatTarget& target_;
  int view_, x0_, y0_;
  Rect rect_;
  BlendedPixel<Floats> blocks_[kRows][kColumns];
  std::uint32_t open_[kRows];  ///< A bit for each block that still takes splats.
};

}  // namespace

void TileSchedule::draw_splats(const Pass& pass, const SplatTarget& target) {
  const std::int64_t slots = std::int64_t{pass.candidate_count} * kMaxClusterSize;
  const Projected projected{splats_.resize(exec_, slots), depths_.resize(exec_, target.with_depth() ? slots : 0)};
  const TileGrid grid{pass.window.tiles(kTileWidthBits, kTileHeightBits)};
  const int tile_count = grid.tiles.area() * static_cast<int>(pass.views.size);

  std::vector<Workspace*> listers;
  for (Workspace& workspace : workspaces_) {
    for (std::vector<std::uint64_t>& list : workspace.splat_lists) list.clear();
  }
  for_each_candidate(pass, 8, [&](int candidate, const Draw& draw, const Footprint& footprint) {
    if (footprint.rect.empty()) return;
    std::vector<std::vector<std::uint64_t>>& lists = workspaces_.local().splat_lists;
    lists.resize(tile_count);
    project_cluster(pass, draw, candidate * kMaxClusterSize, target.film.pixels != nullptr, projected, grid,
                    lists.data());
  });
  for (Workspace& workspace : workspaces_) {
    workspace.splat_lists.resize(tile_count);
    listers.push_back(&workspace);
  }

  tbb::parallel_for(0, tile_count, [&](int index) {
    std::vector<std::uint64_t>& keys = workspaces_.local().sorted_splats;
    keys.clear();
    for (const Workspace* lister : listers)
      keys.insert(keys.end(), lister->splat_lists[index].begin(), lister->splat_lists[index].end());
    hwy::VQSort(keys.data(), keys.size(), hwy::SortAscending());
    const int place = index % grid.tiles.area();
    SplatTile tile(pass, target, index / grid.tiles.area(),
                   (grid.tiles.x0 + place % grid.tiles.width()) << kTileWidthBits,
                   (grid.tiles.y0 + place / grid.tiles.width()) << kTileHeightBits);
    projected.depths.empty() ? tile.blend<false>(keys, projected) : tile.blend<true>(keys, projected);
    tile.finish(projected);
  });
}

}  // namespace scanlight
