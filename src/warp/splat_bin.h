// The first half of the schedule of splats on warps: project and count per tile, then, after a scan of the counts,
// write each splat's key into the list of every tile that it touches.
#pragma once

#include "raster/visibility.h"
#include "splat/project.h"
#include "warp/for_each_draw.h"

namespace scanlight {

/// Tiles of 16 x 16 pixels over a pass's window, for each view.
struct SplatTiles {
  static constexpr int kBits = 4;
  Rect tiles;
  Span<std::uint32_t> ends;  ///< First counts, then where lists start, and once they are filled where they end.
  Span<std::uint64_t> keys;

  SL_HD int index(int view, int x, int y) const {
    return (view * tiles.height() + y - tiles.y0) * tiles.width() + x - tiles.x0;
  }
  /// A list that did not fit is empty; the host then grows the lists and draws again.
  SL_HD Span<std::uint64_t> list(int tile) const {
    const std::uint32_t first = tile == 0 ? 0 : ends[tile - 1], end = ends[tile];
    if (end < first || end > keys.size) return {};
    return {keys.slice(first, end - first), end - first};
  }
};

/// What the second kernel needs of a splat, so that it need not read the whole projection.
struct alignas(16) SplatBin {
  float depth_m;
  std::uint16_t x0, y0, width, height;  ///< In tiles; no width if the splat is not visible.
};

struct ProjectedSplats {
  Span<ProjectedSplat<float>> splats;
  Span<SplatDepth<float>> depths;  ///< Empty if depth is not needed.
  Span<SplatBin> bins;
};

/// Takes a ticket in each tile of each lane's bin and calls visit(ticket, key). The whole warp shares a large bin.
template <class Group, class Visit>
SL_DEVICE void for_each_ticket(Group& group, const SplatTiles& tiles, int view, const SplatBin& bin, std::uint64_t key,
                               const Visit& visit) {
  constexpr int kMostForOneLane = 8;
  const int count = bin.width * bin.height, first = tiles.index(view, bin.x0, bin.y0), pitch = tiles.tiles.width();
  if (count <= kMostForOneLane) {
    for (int i = 0, x = 0, row = first; i < count; ++i) {
      visit(take_ticket(tiles.ends[row + x]), key);
      if (++x == bin.width) x = 0, row += pitch;
    }
  }
  for (std::uint32_t large = group.ballot(count > kMostForOneLane); large != 0; large &= large - 1) {
    const int lane = lowest_bit(large);
    const int its_first = group.shuffle(first, lane), its_width = group.shuffle(int{bin.width}, lane);
    const int its_count = group.shuffle(count, lane);
    const std::uint64_t its_key = group.shuffle(key, lane);
    for (int i = group.lane(); i < its_count; i += kWarpSize) {
      visit(atomic_add(tiles.ends[its_first + i / its_width * pitch + i % its_width], 1), its_key);
    }
  }
}

struct ProjectSplats {
  struct Job {
    SplatCluster cluster;
    int view, first_slot;

    SL_HD Job(const Pass& /*pass*/, const Draw& draw, int candidate, const Footprint& /*footprint*/)
        : cluster(draw), view(draw.placement->view), first_slot(candidate * kMaxClusterSize) {}
  };
  struct Scratch {};
  static constexpr int kMostCandidates = 32;

  ProjectedSplats out;
  SplatTiles tiles;
  std::uint64_t* key_count;  ///< Unlike the tiles' counts, it cannot wrap.
  bool with_color;

  template <class Group>
  SL_DEVICE void operator()(Group& group, const Pass& pass, const Job& job, Scratch& /*scratch*/) const {
    const int count = job.cluster.planes.stride;
    std::uint32_t keys = 0;
    for (int first = 0; first < count; first += kWarpSize) {
      const int index = first + group.lane(), slot = job.first_slot + index;
      SplatBin bin{};
      if (index < count) {
        const SplatProjection<float> projection = job.cluster.project(pass, index, with_color, !out.depths.empty());
        if (projection.visible) {
          const RectOf<int> rect = projection.pixels.tiles(SplatTiles::kBits, SplatTiles::kBits);
          bin = {projection.depth_m, static_cast<std::uint16_t>(rect.x0), static_cast<std::uint16_t>(rect.y0),
                 static_cast<std::uint16_t>(rect.width()), static_cast<std::uint16_t>(rect.height())};
          out.splats[slot] = projection.splat;
          if (!out.depths.empty()) out.depths[slot] = projection.depth;
        }
        out.bins[slot] = bin;
      }
      keys += bin.width * bin.height;
      for_each_ticket(group, tiles, job.view, bin, 0, [](std::uint32_t, std::uint64_t) {});
    }
    accumulate(*key_count, keys);
  }
};

struct ListSplats {
  struct Job {
    int count, view, first_slot;

    SL_HD Job(const Pass& /*pass*/, const Draw& draw, int candidate, const Footprint& /*footprint*/)
        : count(draw.cluster->count), view(draw.placement->view), first_slot(candidate * kMaxClusterSize) {}
  };
  struct Scratch {};
  static constexpr int kMostCandidates = 32;

  Span<const SplatBin> bins;
  SplatTiles tiles;

  template <class Group>
  SL_DEVICE void operator()(Group& group, const Pass& /*pass*/, const Job& job, Scratch& /*scratch*/) const {
    for (int first = 0; first < job.count; first += kWarpSize) {
      const int index = first + group.lane(), slot = job.first_slot + index;
      const SplatBin bin = index < job.count ? bins[slot] : SplatBin{};
      for_each_ticket(group, tiles, job.view, bin, visibility_key(bin.depth_m, slot),
                      [&](std::uint32_t ticket, std::uint64_t key) {
                        if (ticket < tiles.keys.size) tiles.keys[ticket] = key;
                      });
    }
  }
};

}  // namespace scanlight
