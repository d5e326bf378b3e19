// Splats on the CPU. Each thread lists the splats that it projects under the tiles that they touch. A tile then sorts
// its lists and blends each splat into the few vectors of pixels that it covers.

#include <hwy/contrib/sort/vqsort.h>

#include <cstring>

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

/// The fields of each lane, side by side.
template <std::size_t Fields>
void put_fields(float* out, const std::array<Floats, Fields>& f) {
  if constexpr (Fields == 4) {
    hn::StoreInterleaved4(f[0].raw, f[1].raw, f[2].raw, f[3].raw, Floats::kTag, out);
  } else {
    std::array<Floats, 4> low, high;
    SL_UNROLL
    for (int i = 0; i < 4; ++i) {
      low[i] = hn::InterleaveWholeLower(Floats::kTag, f[i].raw, f[i + 4].raw);
      high[i] = hn::InterleaveWholeUpper(Floats::kTag, f[i].raw, f[i + 4].raw);
    }
    put_fields(out, low), put_fields(out + 4 * kLanes, high);
  }
}

[[gnu::flatten]] void project_cluster(const Pass& pass, const Draw& draw, int first_slot, bool with_color,
                                      const Projected& out, const TileGrid& grid, std::vector<std::uint64_t>* lists) {
  const SplatCluster cluster(draw);
  const int view = draw.placement->view, planes = cluster.plane_count(with_color);
  for_each_run(cluster.planes.stride, [&](Run run) {
    // The processor does not follow so many planes by itself.
    for (int plane = 0; plane < planes; ++plane)
      prefetch(cluster.planes.words + plane * cluster.planes.stride + run.first + 2 * kCacheLineWords);
    const SplatProjection<Floats> all = cluster.project(pass, run, with_color, !out.depths.empty());
    if (!any(all.visible)) return;
    const RectOf<Ints> tiles = all.pixels.tiles(kTileWidthBits, kTileHeightBits);
    const ProjectedSplat<Floats>& s = all.splat;
    const int first = first_slot + run.first;
    put_fields<8>(reinterpret_cast<float*>(out.splats.slice(first, kLanes)),
                  {s.x, s.y, s.u_per_x, s.u_per_y, s.v_per_y, s.log2_opacity, as_float(s.red_green), as_float(s.blue)});
    if (!out.depths.empty()) {
      put_fields<4>(reinterpret_cast<float*>(out.depths.slice(first, kLanes)),
                    {all.depth.nearness, all.depth.per_x, all.depth.per_y, all.depth.most_change});
    }
    for_each_lane(all.visible, [&](int lane) {
      const std::uint64_t key = visibility_key(all.depth_m[lane], first + lane);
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
    std::fill_n(open_, kRows, (1U << kColumns) - 1);
    for (int i = 0; i < kColumns; ++i) xs_[i] = to_float(lane_column() + (x0 + i * kBlockWidth));
    for (int i = 0; i < kRows; ++i) ys_[i] = to_float(lane_row() + (y0 + i * kBlockHeight));
    // What lies beyond the picture, or was finished by an earlier wave, takes no splats.
    for (int i = 0; i < kRows * kColumns; ++i) {
      const int x = x0 + i % kColumns * kBlockWidth, y = y0 + i / kColumns * kBlockHeight;
      const Masks inside = rect_.contains(lane_column() + x, lane_row() + y);
      if (rect_.contains(x, y) && !target.is_finished(x, y, view)) {
        blocks_[i].transmittance = select(inside, Floats(1), Floats(0));
      } else {
        blocks_[i].transmittance = 0;
        open_[i / kColumns] &= ~(1U << i % kColumns);
      }
    }
    if (!target.over_surfaces) return;
    for (int y = rect_.y0; y <= rect_.y1; ++y) {
      for (int x = rect_.x0; x <= rect_.x1; ++x) {
        reinterpret_cast<float*>(&blocks_[0].surface_nearness)[place(x, y)] =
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
      const auto all =
          std::bit_cast<ProjectedSplat<Floats>>(fetch_fields<kWords>(reinterpret_cast<const float*>(splats), Run{}));
      const RectOf<Ints> pixels = all.pixels(rect_);
      const RectOf<Ints> blocks =
          RectOf<Ints>{pixels.x0 - x0_, pixels.y0 - y0_, pixels.x1 - x0_, pixels.y1 - y0_}.tiles(kBlockWidthBits,
                                                                                                 kBlockHeightBits);
      const Vec3<Floats> colors = all.color();
      // One long loop over pairs of a splat and a block, since a short one for each splat would end unforeseen.
      std::int32_t* end = pairs_;
      for_each_lane(in_use(run) && !pixels.empty(), [&](int i) {
        end = list_blocks(splats[i], i, {blocks.x0[i], blocks.y0[i], blocks.x1[i], blocks.y1[i]}, end);
      });
      SplatDepth<float> depths[WithDepth ? kLanes : 1] = {};
      for (int i = 0; WithDepth && i < run.count; ++i) depths[i] = projected.depths[identity_of(keys[run.first + i])];
      const auto channels = std::bit_cast<std::array<std::array<float, kLanes>, 3>>(colors);
      for (const std::int32_t* pair = pairs_; pair != end; ++pair) {
        const std::size_t i = *pair >> 16, index = *pair & 0xFFFF, x = index % kColumns, y = index / kColumns;
        BlendedPixel<Floats>& block = blocks_[index];
        if (!any(block.open())) [[unlikely]] {
          open_[y] &= ~(1U << x);
          continue;
        }
        block.add<WithDepth>(splats[i], {channels[0][i], channels[1][i], channels[2][i]}, depths[WithDepth ? i : 0],
                             identity_of(keys[run.first + i]), xs_[x], ys_[y]);
      }
    });
  }

  /// Writes the cells that are opaque, and after the last wave the rest.
  void finish(const Projected& projected) {
    for (int y = rect_.y0; y <= rect_.y1; y += kCellSide) {
      int first = rect_.x0;
      for (int x = rect_.x0; x <= rect_.x1 + kCellSide; x += kCellSide) {
        if (x <= rect_.x1 && close_cell(x, y)) continue;
        if (x > first) write(Rect{first, y, x - 1, y + kCellSide - 1}.clipped_to(rect_), projected);
        first = x + kCellSide;
      }
    }
  }

 private:
  static constexpr int kWords = sizeof(ProjectedSplat<float>) / sizeof(float);
  static constexpr int kCellSide = 1 << DepthPyramid::kPixelCellBits;

  /// Whether the cell with this corner is to be written now.
  bool close_cell(int x, int y) {
    if (target_.is_finished(x, y, view_)) return false;
    bool opaque = true;
    for (int row = y - y0_; row < y - y0_ + kCellSide; row += kBlockHeight) {
      for (int column = x - x0_; column < x - x0_ + kCellSide; column += kBlockWidth) {
        BlendedPixel<Floats>& block = blocks_[row / kBlockHeight * kColumns + column / kBlockWidth];
        any(block.open()) ? void(opaque = false) : block.close();
      }
    }
    if (!opaque && !pass_.wave.is_last()) return false;
    target_.mark_finished(pass_, x, y, view_);
    return true;
  }

  [[gnu::flatten]] void write(const Rect& pixels, const Projected& projected) const {
    const BlendedPixel<Floats>& first = blocks_[0];
    for (int y = pixels.y0; y <= pixels.y1; ++y) {
      for_each_run(pixels.width(), [&](Run run) {
        run.first += pixels.x0;
        const Ints places = place(min(indices(run), Ints(pixels.x1)), Ints(y));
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

  /// In floats from the same member of the first block.
  template <class I>
  I place(const I& x, const I& y) const {
    constexpr int kFloatsPerBlock = sizeof(BlendedPixel<Floats>) / sizeof(float);
    const I dx = x - x0_, dy = y - y0_;
    return ((dy >> kBlockHeightBits) * kColumns + (dx >> kBlockWidthBits)) * kFloatsPerBlock +
           (dy & (kBlockHeight - 1)) * kBlockWidth + (dx & (kBlockWidth - 1));
  }

  /// Lanes stand for the pixels of a block, or for the blocks of a patch.
  static Ints lane_column() { return lane_index() & (kBlockWidth - 1); }
  static Ints lane_row() { return lane_index() >> kBlockWidthBits; }

  /// Appends the open blocks that a splat reaches, each below the splat's number.
  SL_HD std::int32_t* list_blocks(const ProjectedSplat<float>& splat, int number, const Rect& blocks,
                                  std::int32_t* end) const {
    const ProjectedSplat<Floats> spread{splat.x,       splat.y,       splat.u_per_x,
                                        splat.u_per_y, splat.v_per_y, splat.log2_opacity};
    static constexpr std::int32_t kBits[] = {1,   2,   4,    8,    16,   32,   64,    128,
                                             256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    const Ints lane_bit = fetch(kBits, Run{});
    for (int row = blocks.y0; row <= blocks.y1; row += kBlockHeight) {
      for (int column = blocks.x0; column <= blocks.x1; column += kBlockWidth) {
        const Ints x = lane_column() + column, y = lane_row() + row;
        const Floats left = to_float((x << kBlockWidthBits) + x0_), top = to_float((y << kBlockHeightBits) + y0_);
        const Masks wanted = x <= blocks.x1 && y <= blocks.y1 &&
                             (lane_bit & static_cast<int>(open_from(column, row))) != 0 &&
                             spread.reaches({left, top, left + (kBlockWidth - 1.0F), top + (kBlockHeight - 1.0F)});
        compress(end, wanted, (y << (kTileWidthBits - kBlockWidthBits)) + x + (number << 16));
        end += count_bits(lane_bits(wanted));
      }
    }
    return end;
  }

  /// The bits of a patch of 4 x 4 blocks, row by row.
  std::uint32_t open_from(int column, int row) const {
    std::uint64_t rows = 0;
    std::memcpy(&rows, open_ + row, sizeof(rows));
    return (rows >> column & 0x000F000F000F000F) * 0x0001001001001000 >> 48;
  }

  const Pass& pass_;
  const SplatTarget& target_;
  int view_, x0_, y0_;
  Rect rect_;
  BlendedPixel<Floats> blocks_[kRows * kColumns];
  Floats xs_[kColumns], ys_[kRows];
  std::int32_t pairs_[(kRows * kColumns + 1) * kLanes];
  std::uint16_t open_[kRows + 3] = {};  ///< A bit for each block that still takes splats.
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
    exec_.stop_if_abandoned();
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
    exec_.stop_if_abandoned();
    std::vector<std::uint64_t>& keys = workspaces_.local().sorted_splats;
    keys.clear();
    for (const Workspace* lister : listers)
      keys.insert(keys.end(), lister->splat_lists[index].begin(), lister->splat_lists[index].end());
    if (keys.empty() && !pass.wave.is_last()) return;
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
