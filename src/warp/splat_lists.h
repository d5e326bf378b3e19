// The first half of the schedule of splats on warps: project them, and list them under the tiles that they touch.
//
// A warp's 32 splats are neighbours, so a tile's list names such runs, each with a bit for every splat that touches the
// tile. That takes a tenth of the entries and atomic operations that single splats would.
#pragma once

#include "exec/cache_hints.h"
#include "lod/select.h"
#include "splat/project.h"

namespace scanlight {

struct alignas(16) FourWords {
  std::uint32_t words[4];
};

struct alignas(16) SplatRun {
  std::uint32_t first_slot, lanes;
  std::uint32_t least_depth, most_depth;  ///< The bits of floats, over the whole run.
};

/// A list for each tile of 16 x 16 pixels of a pass's window, for each view. A list is a series of chunks, each as long
/// as all before it, so it grows while it is filled and needs no counting beforehand.
struct SplatLists {
  static constexpr int kTileBits = 4, kFirstChunk = 128;

  Rect tiles;
  int count = 0;
  /// Zeroed. The lists' lengths, then for each chunk but the first a row of where it starts, plus one.
  Span<std::uint32_t> table;
  Span<SplatRun> runs;             ///< The first chunks of all lists, then the others as they were asked for.
  std::uint64_t* taken = nullptr;  ///< By those others.

  SL_HD static int chunk_of(std::uint32_t place) { return bit_width(place / kFirstChunk); }
  SL_HD int index(int view, int x, int y) const {
    return (view * tiles.height() + y - tiles.y0) * tiles.width() + x - tiles.x0;
  }
  SL_HD std::int64_t first_chunks() const { return std::int64_t{count} * kFirstChunk; }
  SL_HD bool overflowed() const { return first_chunks() + static_cast<std::int64_t>(*taken) > runs.size; }

  SL_HD SplatRun at(int tile, std::uint32_t place) const {
    const int chunk = chunk_of(place);
    return runs[chunk == 0 ? std::int64_t{tile} * kFirstChunk + place : in_chunk(start_of(tile, chunk), chunk, place)];
  }

  /// For a whole warp, whose lanes name different tiles. A run with no lanes is left out.
  template <class Group>
  SL_DEVICE void append(Group& group, int tile, const SplatRun& run) const {
    const std::uint32_t place = run.lanes != 0 ? atomic_add(table[tile], 1) : 0;
    const int chunk = chunk_of(place);
    if (chunk > 0 && place == size_of(chunk)) {
      publish(start_of(tile, chunk), 1 + min<std::uint64_t>(atomic_add(*taken, place), 0xFFFFFFFE));
    }
    group.sync_warp();
    if (run.lanes == 0) return;
    // Whoever took the chunk's first place is already making it, so the wait is short.
    const std::int64_t slot = chunk == 0 ? std::int64_t{tile} * kFirstChunk + place
                                         : in_chunk(await_nonzero(start_of(tile, chunk)), chunk, place);
    if (slot < runs.size) runs[slot] = run;
  }

 private:
  SL_HD static std::uint32_t size_of(int chunk) { return (kFirstChunk / 2U) << chunk; }
  SL_HD std::uint32_t& start_of(int tile, int chunk) const { return table[std::int64_t{chunk} * count + tile]; }
  SL_HD std::int64_t in_chunk(std::uint32_t start, int chunk, std::uint32_t place) const {
    return first_chunks() + (start - 1) + place - size_of(chunk);
  }
};

/// By slot, which is a candidate's number times kMaxClusterSize, plus the index in its cluster.
struct ProjectedSplats {
  Span<ProjectedSplat<float>> splats;
  Span<SplatDepth<float>> depths;     ///< Empty if depth is not needed.
  Span<std::uint32_t> centre_depths;  ///< The bits of floats.
};

/// A candidate, ready to project. If it is not drawn, only `count` is set.
struct SplatJob {
  SplatCluster cluster;
  int count, view;
};

struct SelectSplats {
  Pass pass;
  Span<SplatJob> jobs;

  SL_DEVICE void operator()(int candidate) const {
    const Draw draw = pass.draw(candidate);
    if (select(pass, draw, candidate).rect.empty()) {
      jobs[candidate].count = 0;
      return;
    }
    // A plain assignment would store it a byte at a time.
    using Pieces = std::array<FourWords, sizeof(SplatJob) / sizeof(FourWords)>;
    const auto pieces = std::bit_cast<Pieces>(SplatJob{SplatCluster(draw), draw.cluster->count, draw.placement->view});
    SL_UNROLL
    for (std::size_t i = 0; i < pieces.size(); ++i) reinterpret_cast<FourWords*>(&jobs[candidate])[i] = pieces[i];
  }
};

/// A thread for each slot.
struct ProjectSplats {
  static constexpr int kThreads = 128, kLeastResident = 8, kGroupsPerCluster = kMaxClusterSize / kThreads;
  struct Shared {
    SplatJob job;
    Word planes[SplatCluster::kMostPlanes * kThreads];
  };

  Pass pass;
  Span<const SplatJob> jobs;
  ProjectedSplats out;
  SplatLists lists;
  bool with_color;

  template <class Group>
  SL_DEVICE void operator()(Group& group, Shared& shared) const {
    const int slot = group.index() * kThreads + group.thread(), index = slot & (kMaxClusterSize - 1);
    // The kernel mostly waits for memory, so everything is fetched in two steps: the job, then all planes at once.
    if (group.thread() < static_cast<int>(sizeof(SplatJob) / sizeof(FourWords))) {
      reinterpret_cast<FourWords*>(&shared.job)[group.thread()] =
          reinterpret_cast<const FourWords*>(&jobs[slot / kMaxClusterSize])[group.thread()];
    }
    group.sync();
    const int count = shared.job.count;
    if (index - group.lane() >= count) return;
    SplatCluster cluster = shared.job.cluster;
    const Word* word = cluster.planes.words + min(index, count - 1);
    const int planes = cluster.plane_count(with_color);
    SL_UNROLL
    for (int plane = 0; plane < SplatCluster::kMostPlanes; ++plane, word += count) {
      if (plane < 6 || plane < planes) start_copy(shared.planes + plane * kThreads + group.thread(), word);
    }
    finish_copies();
    cluster.planes.words = shared.planes, cluster.planes.stride = kThreads;

    const SplatProjection<float> projection = cluster.project(pass, group.thread(), with_color, !out.depths.empty());
    const bool visible = index < count && projection.visible;
    const Rect tiles = visible ? projection.pixels.tiles(SplatLists::kTileBits, SplatLists::kTileBits)
                               : Rect{kNowhere, kNowhere, 0, 0};
    const std::uint32_t depth = visible ? as_int(projection.depth_m) : 0;
    const std::uint32_t most_depth = group.most(depth);
    if (most_depth == 0) return;
    out.centre_depths[slot] = depth;
    if (visible) out.splats[slot] = projection.splat;
    if (visible && !out.depths.empty()) out.depths[slot] = projection.depth;
    list(group, shared.job.view, tiles,
         {static_cast<std::uint32_t>(slot - group.lane()), 0, group.least(depth - 1) + 1, most_depth});
  }

 private:
  static constexpr int kNowhere = 1 << 20;

  /// The lanes that touch a tile are those that touch both its column and its row. For 16 x 16 tiles at a time, each
  /// lane notes its columns and rows in a word; transposed, each lane holds the lanes of one column or row.
  template <class Group>
  SL_DEVICE void list(Group& group, int view, const Rect& own, SplatRun run) const {
    constexpr int kSide = kWarpSize / 2;
    const auto span = [](int low, int high) {
      return ((1U << clamp(high + 1, 0, +kSide)) - 1) & ~0U << clamp(low, 0, +kSide);
    };
    const Rect all{static_cast<int>(group.least(own.x0)), static_cast<int>(group.least(own.y0)),
                   static_cast<int>(group.most(own.x1)), static_cast<int>(group.most(own.y1))};
    SL_NO_UNROLL
    for (int y = all.y0; y <= all.y1; y += kSide) {
      SL_NO_UNROLL
      for (int x = all.x0; x <= all.x1; x += kSide) {
        const std::uint32_t lanes =
            transposed(group, span(own.x0 - x, own.x1 - x) | span(own.y0 - y, own.y1 - y) << kSide);
        const int width = min(all.x1 - x + 1, kSide), count = width * min(all.y1 - y + 1, kSide);
        SL_NO_UNROLL
        for (int i = group.lane(); i - group.lane() < count; i += kWarpSize) {
          const int row = floor_to_int((to_float(i) + 0.5F) * reciprocal(to_float(width))), column = i - row * width;
          run.lanes = group.shuffle(lanes, column) & group.shuffle(lanes, kSide + (row & (kSide - 1)));
          if (i >= count) run.lanes = 0;
          lists.append(group, lists.index(view, x + column, y + row), run);
        }
      }
    }
  }

  /// Bit j of lane i becomes bit i of lane j.
  template <class Group>
  SL_DEVICE static std::uint32_t transposed(Group& group, std::uint32_t bits) {
    SL_UNROLL
    for (int step = kWarpSize / 2; step > 0; step /= 2) {
      const std::uint32_t other = group.shuffle(bits, group.lane() ^ step), low = ~0U / ((1U << step) + 1);
      const bool upper = (group.lane() & step) != 0;
      const std::uint32_t kept = upper ? ~low : low, turn = upper ? kWarpSize - step : step;
      bits = (bits & kept) | ((other << turn | other >> (kWarpSize - turn)) & ~kept);
    }
    return bits;
  }
};

struct alignas(16) ListedTile {
  int index, run_count, view;
  std::uint16_t x0, y0;
};

/// Tiles in classes by the length of their lists. The longest are drawn first, or the frame would wait for them.
struct TileOrder {
  static constexpr int kClasses = 8;

  SplatLists lists;
  Span<std::uint32_t> sizes;  ///< Of the classes; zeroed.
  Span<ListedTile> members;   ///< Room for all tiles in each class.
  std::uint64_t* most_taken;  ///< In the batch so far.

  SL_DEVICE void operator()(int tile) const {
    if (tile == 0) *most_taken = max(*most_taken, *lists.taken);
    const int rank = max(kClasses - 1 - bit_width((lists.table[tile] + 7) / 8), 0);
    const Rect& tiles = lists.tiles;
    const int place = tile % tiles.area();
    members[std::int64_t{rank} * lists.count + take_ticket(sizes[rank])] = {
        tile, lists.overflowed() ? 0 : static_cast<int>(lists.table[tile]), tile / tiles.area(),
        static_cast<std::uint16_t>((tiles.x0 + place % tiles.width()) << SplatLists::kTileBits),
        static_cast<std::uint16_t>((tiles.y0 + place / tiles.width()) << SplatLists::kTileBits)};
  }

  SL_HD ListedTile tile_at(std::uint32_t place) const {
    std::uint32_t before = 0, end = 0;
    int rank = 0;
    SL_UNROLL
    for (int i = 0; i + 1 < kClasses; ++i) {
      end += sizes[i];
      if (place >= end) before = end, rank = i + 1;
    }
    return members[std::int64_t{rank} * lists.count + (place - before)];
  }
};

}  // namespace scanlight
