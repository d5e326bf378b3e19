// Nearest neighbours for a vector of points at once.
//
// Points come in compact clusters of compact runs of 16. A lane per point keeps its nearest candidates sorted by
// networks of min and max, with each candidate's number in the low bits of its distance. Runs are tried nearest first,
// until none can improve any lane.
#pragma once

#include "cook/discs.h"
#include "math/simd.h"

namespace scanlight {

inline constexpr int kNeighbours = 16;        ///< The point itself included.
inline constexpr std::size_t kMostNear = 32;  ///< Clusters to search besides a point's own.
inline constexpr int kRun = 16, kRunsPerCluster = kMaxClusterSize / kRun;

template <class F>
SL_HD F gap_squared(const Vec3<F>& low, const Vec3<F>& high, const Vec3<F>& other_low, const Vec3<F>& other_high) {
  const Vec3<F> gap = max(max(low - other_high, other_low - high), Vec3<F>{});
  return dot(gap, gap);
}

/// A sorting network: the pairs of places to put in order, one after another.
template <std::size_t Size>
using Network = std::array<std::array<int, 2>, Size>;

/// Batcher's odd-even merge sort.
inline constexpr Network<63> kSortRun = [] {
  Network<63> pairs{};
  std::size_t count = 0;
  for (int sorted = 1; sorted < kRun; sorted *= 2) {
    for (int step = sorted; step > 0; step /= 2) {
      for (int i = step % sorted; i + step < kRun; ++i) {
        const bool in_one_merge = i / (2 * sorted) == (i + step) / (2 * sorted);
        if (in_one_merge && (i - step % sorted) / step % 2 == 0) pairs.at(count++) = {i, i + step};
      }
    }
  }
  return pairs;
}();

/// For keys that rise and then fall.
inline constexpr Network<32> kSortBitonicRun = [] {
  Network<32> pairs{};
  std::size_t count = 0;
  for (int step = kRun / 2; step > 0; step /= 2) {
    for (int i = 0; i < kRun; ++i) {
      if ((i & step) == 0) pairs.at(count++) = {i, i + step};
    }
  }
  return pairs;
}();

template <auto Pairs>
SL_HD void sort_by(Ints (&keys)[kRun]) {
#pragma GCC unroll 64
  for (std::size_t i = 0; i < Pairs.size(); ++i) {
    const Ints a = keys[Pairs[i][0]], b = keys[Pairs[i][1]];
    keys[Pairs[i][0]] = min(a, b), keys[Pairs[i][1]] = max(a, b);
  }
}

template <std::size_t Size>
struct Columns {
  float x[Size], y[Size], z[Size];

  template <class Index>
  SL_HD Vec3<FloatOf<Index>> at(const Index& index) const {
    return {fetch(x, index), fetch(y, index), fetch(z, index)};
  }
  template <class Index>
  SL_HD void set(const Index& index, const Vec3<FloatOf<Index>>& value) {
    put(x, index, value.x), put(y, index, value.y), put(z, index, value.z);
  }
};

/// A cluster's points relative to its first, with the bounds of each run. Empty places are very far away.
struct ClusterColumns {
  static constexpr float kNowhere = 1e15F;
  Vec3d origin_m;
  int count;
  Vec3f low, high;
  Columns<kMaxClusterSize> points;
  Columns<kRunsPerCluster> run_low, run_high;

  void fill(std::span<const PointRecord> records) {
    origin_m = records[0].position_m;
    count = static_cast<int>(records.size());
    low = high = {};
    for (int run = 0; run < kRunsPerCluster; ++run) {
      Box<float> box;
      for (int i = run * kRun; i < (run + 1) * kRun; ++i) {
        points.set(i, i < count ? cast<float>(records[i].position_m - origin_m) : Vec3f{kNowhere, kNowhere, kNowhere});
        if (i < count) box.extend(points.at(i));
      }
      low = min(low, box.low), high = max(high, box.high);
      if (box.empty()) box.low = box.high = points.at(run * kRun);
      run_low.set(run, box.low), run_high.set(run, box.high);
    }
  }
};

/// Another cluster, as seen from the one whose points are being searched for.
struct NearCluster {
  const ClusterColumns* cluster;
  Vec3f offset_m;
  float gap_squared;
};

class NeighbourSearch {
 public:
  /// `near` starts with the queries' own cluster and is sorted by distance.
  NeighbourSearch(std::span<const NearCluster> near, Run queries) {
    const ClusterColumns& own = *near[0].cluster;
    // Spare lanes repeat a point, so that they do not widen the search.
    const Vec3<Floats> first = cast<Floats>(own.points.at(queries.first));
    query_ = select(in_use(queries), own.points.at(Run{queries.first}), first);
    const Vec3<Floats> low{smallest(query_.x), smallest(query_.y), smallest(query_.z)};
    const Vec3<Floats> high{largest(query_.x), largest(query_.y), largest(query_.z)};
    std::ranges::fill(nearest_, Floats(kNone));

    try_run(near[0], queries.first / kRun);
    std::array<std::uint32_t, kMostNear + 1> tried{1U << (queries.first / kRun)};

    // The runs that adjoin come first, because they shorten the reach for the rest.
    for (const float share : {1.0F / 24, 1.0F}) {
      const float reach_squared = largest(nearest_[kNeighbours - 1]) * share;
      for (std::size_t i = 0; i < near.size() && near[i].gap_squared < reach_squared; ++i) {
        const NearCluster& other = near[i];
        const Vec3<Floats> offset = cast<Floats>(other.offset_m);
        std::uint32_t wanted = 0;
        for_each_run(kRunsPerCluster, [&](Run runs) {
          const Floats gap = gap_squared(low - offset, high - offset, other.cluster->run_low.at(runs),
                                         other.cluster->run_high.at(runs));
          wanted |= lane_bits(gap < reach_squared) << runs.first;
        });
        for (wanted &= ~tried[i]; wanted != 0 && candidate_count_ < kMostCandidates; wanted &= wanted - 1) {
          const int run = std::countr_zero(wanted);
          const Vec3<Floats> query = query_ - offset;
          const Floats gap = gap_squared(query, query, cast<Floats>(other.cluster->run_low.at(run)),
                                         cast<Floats>(other.cluster->run_high.at(run)));
          if (share < 1 || any(gap < nearest_[kNeighbours - 1])) try_run(other, run);
          tried[i] |= 1U << run;
        }
      }
    }
  }

  /// The neighbour of a rank, from the query; one that does not exist repeats the query.
  SL_HD Vec3<Floats> neighbour_m(int rank) const {
    return select(exists(rank), candidates_.at(as_int(nearest_[rank]) & (kMostCandidates - 1)) - query_,
                  Vec3<Floats>{});
  }
  SL_HD Masks exists(int rank) const { return nearest_[rank] < kNone; }

 private:
  static constexpr int kMostCandidates = 1024;
  static constexpr float kNone = 0x1p90F;

  SL_HD void try_run(const NearCluster& other, int run) {
    const Columns<kMaxClusterSize>& points = other.cluster->points;
    const Vec3<Floats> offset = cast<Floats>(other.offset_m), query = query_ - offset;
    for_each_run(kRun, [&](Run part) {
      candidates_.set(Run{candidate_count_ + part.first}, points.at(Run{run * kRun + part.first}) + offset);
    });

    static_assert(kRun == kNeighbours);
    Ints keys[kRun];  // Positive floats sort as integers, whose min and max are quicker.
    SL_UNROLL
    for (int i = 0; i < kRun; ++i) {
      const Vec3<Floats> d = cast<Floats>(points.at(run * kRun + i)) - query;
      keys[i] = (as_int(dot(d, d)) & -kMostCandidates) | (candidate_count_ + i);
    }
    sort_by<kSortRun>(keys);
    // Of a rising and a falling list, the smaller at each place are the least half of both.
    SL_UNROLL
    for (int i = 0; i < kRun; ++i) keys[i] = min(keys[i], as_int(nearest_[kRun - 1 - i]));
    sort_by<kSortBitonicRun>(keys);
    SL_UNROLL
    for (int rank = 0; rank < kNeighbours; ++rank) nearest_[rank] = as_float(keys[rank]);
    candidate_count_ += kRun;
  }

  Vec3<Floats> query_;
  Floats nearest_[kNeighbours];
  int candidate_count_ = 0;
  Columns<kMostCandidates> candidates_;
};

}  // namespace scanlight
