// Puts a tile's splats in order, in a group's shared memory, a slab of the nearest at a time. What lies behind an
// opaque tile is never sorted.
//
// A histogram of the keys chooses the slabs. It also tells about where in its slab a key belongs, so that a second,
// finer one leaves each key with only a few others to be compared with, however unevenly the depths are spread.
#pragma once

#include "warp/splat_lists.h"

namespace scanlight {

struct SlabMemory {
  static constexpr int kThreads = 128, kWarps = kThreads / kWarpSize;
  static constexpr int kSlabBits = 10, kSlab = 1 << kSlabBits, kBinBits = 9, kBins = 1 << kBinBits;

  std::uint64_t keys[kSlab];                     ///< Depth above slot.
  alignas(16) std::uint32_t buckets[kSlab + 4];  ///< In the end, the entries in order.
  alignas(16) std::uint32_t bins[kBins + 4];
  alignas(16) std::uint32_t per_warp[5][kWarps];
};

template <class Group>
class SlabSorter {
 public:
  SL_DEVICE SlabSorter(Group& group, SlabMemory& memory, const SplatLists& lists, const ProjectedSplats& projected,
                       const ListedTile& tile)
      : group_(group),
        memory_(memory),
        lists_(lists),
        projected_(projected),
        tile_(tile.index),
        run_count_(tile.run_count) {}

  /// Calls take(entries, count) with the whole group, for as long as it gives true for some warp. The entries are
  /// describe(slot), in order, and then zeros up to a multiple of a warp.
  template <class Describe, class Take>
  SL_DEVICE void for_each_slab(const Describe& describe, const Take& take) {
    if (run_count_ == 0) return;
    const Range all = bound_keys();
    for (Range range = all;;) {
      const int shift = max(bit_width(range.high - range.low) - kBinBits, kSlabBits);
      clear<kBins>(memory_.bins);
      group_.sync();
      // Counting in a spare bin costs less than a branch.
      for_each_key(range, [&](bool wanted, std::uint64_t offset) {
        atomic_add(memory_.bins[wanted ? static_cast<std::uint32_t>(offset >> shift) : kBins + 1], 1);
      });
      scan<kBins>(memory_.bins);

      int bin = 0, end = 0;
      for (;; bin = end) {
        const std::uint32_t first = memory_.bins[bin];
        end = slab_end(bin, first);
        const int count = static_cast<int>(memory_.bins[end] - first);
        if (count == 0) break;
        sort_slab(range, shift, bin, end, first, count, describe);
        const bool wants_more = take(memory_.buckets, count);
        if ((end == kBins && range.high == all.high) || !any_warp(wants_more)) return;
      }
      if (end < kBins) {  // That bin alone is more than a slab.
        range = part_of(range, shift, end, end + 1);
      } else if (range.high < all.high) {
        range = {range.high + 1, all.high};
      } else {
        return;
      }
      group_.sync();
    }
  }

 private:
  static constexpr int kThreads = SlabMemory::kThreads, kWarps = SlabMemory::kWarps;
  static constexpr int kSlabBits = SlabMemory::kSlabBits, kSlab = SlabMemory::kSlab;
  static constexpr int kBinBits = SlabMemory::kBinBits, kBins = SlabMemory::kBins;

  /// Of keys, both ends included.
  struct Range {
    std::uint64_t low, high;
  };

  SL_DEVICE static std::uint64_t key_of(std::uint32_t depth, std::uint32_t slot) {
    return std::uint64_t{depth} << 32 | slot;
  }
  SL_DEVICE static Range part_of(const Range& range, int shift, std::uint64_t bin, std::uint64_t end) {
    return {range.low + (bin << shift), range.low + min((end << shift) - 1, range.high - range.low)};
  }

  SL_DEVICE Range bound_keys() {
    // The least depth and slot, and the complements of the greatest.
    std::uint32_t least[4] = {~0U, ~0U, ~0U, ~0U};
    for (int i = group_.thread(); i < run_count_; i += kThreads) {
      const SplatRun run = lists_.at(tile_, i);
      least[0] = min(least[0], run.least_depth), least[1] = min(least[1], run.first_slot);
      least[2] = min(least[2], ~run.most_depth), least[3] = min(least[3], ~(run.first_slot + kWarpSize - 1));
    }
    SL_UNROLL
    for (int i = 0; i < 4; ++i) {
      least[i] = group_.least(least[i]);
      if (group_.lane() == 0) memory_.per_warp[i][group_.warp()] = least[i];
    }
    group_.sync();
    SL_UNROLL
    for (int i = 0; i < 4 * kWarps; ++i)
      least[i / kWarps] = min(least[i / kWarps], memory_.per_warp[i / kWarps][i % kWarps]);
    return {key_of(least[0], least[1]), key_of(~least[2], ~least[3])};
  }

  /// Calls visit(true, key - range.low) for the list's keys in the range, and visit(false, anything) for some others.
  /// A thread finds whether a run matters, and eight share one that does.
  template <class Visit>
  SL_DEVICE void for_each_key(const Range& range, const Visit& visit) const {
    const int lane = group_.thread() % 8 * 4;
    const auto least = static_cast<std::uint32_t>(range.low >> 32), most = static_cast<std::uint32_t>(range.high >> 32);
    const std::uint64_t span = range.high - range.low;
    SL_NO_UNROLL
    for (int first = 0; first < run_count_; first += kThreads) {
      const int place = first + group_.lane() * kWarps + group_.warp();
      const SplatRun run = place < run_count_ ? lists_.at(tile_, place) : SplatRun{0, 0, ~0U, 0};
      std::uint32_t left = group_.ballot(run.least_depth <= most && run.most_depth >= least);
      SL_NO_UNROLL
      while (left != 0) {
        std::uint32_t from_mine = left;
        SL_UNROLL
        for (int team = 0; team < 4; ++team) {
          if (team == group_.lane() >> 3) from_mine = left;
          left &= left - 1;
        }
        const int source = lowest_bit(from_mine | 1U << 31);
        const std::uint32_t slot = group_.shuffle(run.first_slot, source) + lane;
        const std::uint32_t wanted = group_.shuffle(run.lanes, source) >> lane & 15;
        if (wanted == 0 || from_mine == 0) continue;
        const FourWords depths = *reinterpret_cast<const FourWords*>(projected_.centre_depths.slice(slot, 4));
        SL_UNROLL
        for (int k = 0; k < 4; ++k) {
          const std::uint64_t offset = key_of(depths.words[k], slot + k) - range.low;
          visit((wanted >> k & 1) != 0 && offset <= span, offset);
        }
      }
    }
  }

  /// The bin after the last that fits in a slab with those from `bin`.
  SL_DEVICE int slab_end(int bin, std::uint32_t first) const {
    if (memory_.bins[kBins] - first <= kSlab) return kBins;
    for (int step = kBins / 2; step > 0; step /= 2) {
      if (bin + step < kBins && memory_.bins[bin + step] - first <= kSlab) bin += step;
    }
    return bin;
  }

  template <class Describe>
  SL_DEVICE void sort_slab(const Range& range, int shift, int bin, int end, std::uint32_t first, int count,
                           const Describe& describe) {
    const Range slab = part_of(range, shift, bin, end);
    std::uint32_t* const ends = memory_.bins + bin;  // They count up from the bins' starts.
    clear<kSlab>(memory_.buckets);
    group_.sync();
    for_each_key(slab, [&](bool wanted, std::uint64_t offset) {
      if (wanted) memory_.keys[atomic_add(ends[offset >> shift], 1) - first] = offset;
    });
    group_.sync();

    constexpr int kPerThread = kSlab / kThreads;
    const auto for_each_mine = [&](const auto& visit) {
      SL_UNROLL
      for (int round = 0; round < kPerThread; ++round) {
        if (round * kThreads + group_.thread() < count) visit(round);
      }
    };
    std::uint64_t keys[kPerThread] = {};
    std::uint32_t places[kPerThread] = {};
    const float scale = 0.999F * reciprocal(to_float(count));
    for_each_mine([&](int round) {
      keys[round] = memory_.keys[round * kThreads + group_.thread()];
      const auto fine = static_cast<std::uint32_t>(keys[round] >> (shift - kSlabBits));
      const std::uint32_t own = fine / kSlab, start = own == 0 ? first : ends[own - 1];
      const int bucket = floor_to_int(to_float((start - first) * kSlab + fine % kSlab * (ends[own] - start)) * scale);
      places[round] = atomic_add(memory_.buckets[bucket], 1) * kSlab + bucket;
      prefetch(projected_.splats.data + static_cast<std::uint32_t>(keys[round] + slab.low));
    });
    scan<kSlab>(memory_.buckets);
    for_each_mine(
        [&](int round) { memory_.keys[memory_.buckets[places[round] % kSlab] + places[round] / kSlab] = keys[round]; });
    group_.sync();
    for_each_mine([&](int round) {
      const std::uint32_t* const bucket = memory_.buckets + places[round] % kSlab;
      std::uint32_t rank = bucket[0];
      SL_NO_UNROLL
      for (std::uint32_t other = rank; other < bucket[1]; ++other) rank += memory_.keys[other] < keys[round] ? 1 : 0;
      places[round] = rank;
    });
    group_.sync();
    for_each_mine(
        [&](int round) { memory_.buckets[places[round]] = static_cast<std::uint32_t>(keys[round] + slab.low); });
    group_.sync();
    SL_NO_UNROLL
    for (int i = group_.thread(); i - group_.lane() < count; i += kThreads)
      memory_.buckets[i] = i < count ? describe(memory_.buckets[i]) : 0;
    group_.sync();
  }

  template <int Size>
  SL_DEVICE void clear(std::uint32_t* counts) const {
    SL_UNROLL
    for (int i = 0; i < Size / 4; i += kThreads) reinterpret_cast<FourWords*>(counts)[i + group_.thread()] = {};
  }

  /// Waits for the counts, and turns them into starts, with the total after the last.
  template <int Size>
  SL_DEVICE void scan(std::uint32_t* counts) {
    constexpr int kPerThread = Size / kThreads;
    FourWords* const mine = reinterpret_cast<FourWords*>(counts + group_.thread() * kPerThread);
    group_.sync();
    FourWords held[kPerThread / 4];
    std::uint32_t sum = 0;
    SL_UNROLL
    for (int i = 0; i < kPerThread; ++i) {
      if (i % 4 == 0) held[i / 4] = mine[i / 4];
      sum += held[i / 4].words[i % 4];
    }
    std::uint32_t through = sum;
    SL_UNROLL
    for (int step = 1; step < kWarpSize; step *= 2) {
      const std::uint32_t before = group_.shuffle(through, (group_.lane() - step) & (kWarpSize - 1));
      if (group_.lane() >= step) through += before;
    }
    if (group_.lane() == kWarpSize - 1) memory_.per_warp[0][group_.warp()] = through;
    group_.sync();
    std::uint32_t start = through - sum;
    SL_UNROLL
    for (int warp = 0; warp + 1 < kWarps; ++warp) start += warp < group_.warp() ? memory_.per_warp[0][warp] : 0;
    SL_UNROLL
    for (int i = 0; i < kPerThread; ++i) {
      const std::uint32_t count = held[i / 4].words[i % 4];
      held[i / 4].words[i % 4] = start;
      start += count;
      if (i % 4 == 3) mine[i / 4] = held[i / 4];
    }
    if (group_.thread() == kThreads - 1) counts[Size] = start;
    group_.sync();
  }

  SL_DEVICE bool any_warp(bool flag) {
    std::uint32_t* const flags = memory_.per_warp[4];
    if (group_.lane() == 0) flags[group_.warp()] = flag ? 1 : 0;
    group_.sync();
    return (flags[0] | flags[1] | flags[2] | flags[3]) != 0;
  }

  Group& group_;
  SlabMemory& memory_;
  const SplatLists& lists_;
  const ProjectedSplats& projected_;
  int tile_, run_count_;
};

}  // namespace scanlight
