// Nearest neighbours for a vector of points at once.
//
// Points come in compact clusters of compact runs of 16. A lane per point keeps its nearest candidates sorted by a
// chain of min and max, with each candidate's number in the low bits of its distance. Runs are tried nearest first,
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

    Ints nearest[kNeighbours];  // Positive floats sort as integers, whose min and max are quicker.
    SL_UNROLL
    for (int rank = 0; rank < kNeighbours; ++rank) nearest[rank] = as_int(nearest_[rank]);
    Ints number = candidate_count_;
    for (int i = run * kRun; i < (run + 1) * kRun; ++i, number = number + 1) {
      const Vec3<Floats> d = cast<Floats>(points.at(i)) - query;
      const Ints key = (as_int(dot(d, d)) & -kMostCandidates) | number;
      SL_UNROLL
      for (int rank = kNeighbours - 1; rank > 0; --rank)
        nearest[rank] = max(nearest[rank - 1], min(nearest[rank], key));
      nearest[0] = min(nearest[0], key);
    }
    SL_UNROLL
    for (int rank = 0; rank < kNeighbours; ++rank) nearest_[rank] = as_float(nearest[rank]);
    candidate_count_ += kRun;
  }

  Vec3<Floats> query_;
  Floats nearest_[kNeighbours];
  int candidate_count_ = 0;
  Columns<kMostCandidates> candidates_;
};

}  // namespace scanlight
