// Sorts each tile's list with one group of threads. Depths within a tile span a narrow range, so one round of buckets
// leaves a key with only a few others to be compared with. Longer lists are sorted in pieces and merged.
#pragma once

#include "warp/share_queue.h"
#include "warp/splat_bin.h"

namespace scanlight {

struct SortTiles {
  static constexpr int kThreads = 256, kWarps = kThreads / kWarpSize;
  static constexpr int kPerThread = 8, kPiece = kThreads * kPerThread;

  struct Shared {
    std::uint64_t keys[kPiece];
    std::uint32_t starts[kPiece + 1];
    std::uint32_t per_warp[3][kWarps];
  };

  SplatTiles tiles;
  Span<std::uint64_t> spare;  ///< As long as tiles.keys.
  Demand demand;

  template <class Group>
  SL_DEVICE void operator()(Group& group, Shared& shared) const {
    if (group.index() == 0 && group.thread() == 0) demand.note();
    const Span<std::uint64_t> list = tiles.list(group.index());
    const auto count = static_cast<int>(list.size);
    if (count < 2) return;
    int merges = 0;
    while (std::int64_t{kPiece} << merges < count) ++merges;
    // Each merge swaps the two arrays, and the last must end in the list.
    std::uint64_t* const other = spare.slice(list.data - tiles.keys.data, count);
    std::uint64_t* sorted = merges % 2 == 0 ? list.data : other;
    for (int first = 0; first < count; first += kPiece) {
      sort_piece(group, shared, list.data + first, min(kPiece, count - first), sorted + first);
    }
    for (int merge = 0; merge < merges; ++merge) {
      std::uint64_t* const merged = sorted == other ? list.data : other;
      merge_runs(group, sorted, count, kPiece << merge, merged);
      sorted = merged;
    }
  }

 private:
  template <class Group>
  SL_DEVICE static void sort_piece(Group& group, Shared& shared, const std::uint64_t* in, int count,
                                   std::uint64_t* out) {
    const int rounds = ceil_div(count, kThreads);
    const auto for_each_mine = [&](const auto& visit) {
      SL_UNROLL
      for (int round = 0; round < kPerThread; ++round) {
        if (round < rounds && round * kThreads + group.thread() < count)
          visit(round, round * kThreads + group.thread());
      }
    };
    const auto depth_bits = [](std::uint64_t key) { return static_cast<std::uint32_t>(key >> 32); };

    std::uint64_t keys[kPerThread] = {};
    std::uint32_t least = ~0U, most = 0;
    for_each_mine([&](int round, int i) {
      keys[round] = in[i];
      least = min(least, depth_bits(keys[round]));
      most = max(most, depth_bits(keys[round]));
    });
    least = group.least(least);
    most = group.most(most);
    if (group.lane() == 0) shared.per_warp[0][group.warp()] = least, shared.per_warp[1][group.warp()] = most;
    for (int round = 0; round < rounds; ++round) shared.starts[round * kThreads + group.thread()] = 0;
    group.sync();
    least = group.least(shared.per_warp[0][group.lane() % kWarps]);
    most = group.most(shared.per_warp[1][group.lane() % kWarps]);

    const int buckets = rounds * kThreads;
    const float scale = static_cast<float>(buckets - 1) * reciprocal(static_cast<float>(most - least) + 1);
    const auto bucket_of = [&](std::uint64_t key) {
      return floor_to_int(static_cast<float>(depth_bits(key) - least) * scale);
    };
    std::uint32_t places[kPerThread] = {};
    for_each_mine([&](int round, int) { places[round] = atomic_add(shared.starts[bucket_of(keys[round])], 1); });
    group.sync();
    scan_starts(group, shared, rounds);
    for_each_mine(
        [&](int round, int) { shared.keys[shared.starts[bucket_of(keys[round])] + places[round]] = keys[round]; });
    group.sync();

    for (int i = group.thread(); i < count; i += kThreads) {
      const std::uint64_t key = shared.keys[i];
      const int bucket = bucket_of(key);
      const std::uint32_t first = shared.starts[bucket], end = shared.starts[bucket + 1];
      std::uint32_t rank = first;
      for (std::uint32_t other = first; other < end; ++other) rank += shared.keys[other] < key ? 1 : 0;
      out[rank] = key;
    }
    group.sync();
  }

  /// Turns counts into starts, with the total after the last.
  template <class Group>
  SL_DEVICE static void scan_starts(Group& group, Shared& shared, int per_thread) {
    std::uint32_t* const mine = shared.starts + group.thread() * per_thread;
    std::uint32_t sum = 0;
    for (int i = 0; i < per_thread; ++i) sum += mine[i];
    std::uint32_t through = sum;
    SL_UNROLL
    for (int step = 1; step < kWarpSize; step *= 2) {
      const std::uint32_t before = group.shuffle(through, max(group.lane() - step, 0));
      if (group.lane() >= step) through += before;
    }
    if (group.lane() == kWarpSize - 1) shared.per_warp[2][group.warp()] = through;
    group.sync();
    std::uint32_t start = through - sum;
    for (int warp = 0; warp < group.warp(); ++warp) start += shared.per_warp[2][warp];
    for (int i = 0; i < per_thread; ++i) {
      const std::uint32_t count = mine[i];
      mine[i] = start;
      start += count;
    }
    if (group.thread() == kThreads - 1) mine[per_thread] = start;
    group.sync();
  }

  /// Merges each pair of sorted runs. A thread finds where its stretch of the output starts in the two (Green et al.
  /// 2012, "GPU merge path") and merges from there.
  template <class Group>
  SL_DEVICE static void merge_runs(Group& group, const std::uint64_t* in, int count, int run, std::uint64_t* out) {
    for (int first = group.thread() * kPerThread; first < count; first += kPiece) {
      const int pair = first / run / 2 * 2 * run, done = first - pair;
      const int a_count = min(run, count - pair), b_count = min(run, count - pair - a_count);
      const std::uint64_t *a = in + pair, *b = a + a_count;
      int from_a = max(done - b_count, 0);
      for (int high = min(done, a_count); from_a < high;) {
        const int middle = (from_a + high) / 2;
        if (a[middle] < b[done - middle - 1]) {
          from_a = middle + 1;
        } else {
          high = middle;
        }
      }
      for (int i = first, from_b = done - from_a; i < min(first + kPerThread, count); ++i) {
        const bool take_a = from_b == b_count || (from_a < a_count && a[from_a] < b[from_b]);
        out[i] = take_a ? a[from_a++] : b[from_b++];
      }
    }
    group.sync();
  }
};

}  // namespace scanlight
