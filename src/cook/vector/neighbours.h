// Nearest neighbours for a vector of points at once.
//
// Points come in compact clusters of compact runs of 16. A lane per point keeps its nearest candidates sorted by a
// chain of min and max, with each candidate's number in the low bits of its distance. Runs are tried nearest first,
// until none can improve any lane.
#pragma once

#include "cook/discs.h"
#include "math/simd.h"

namespace scanlight {

inline constexpr int kNeighbours = 16;  ///< The point itself included.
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

    for (const NearCluster& other : near) {
      if (other.gap_squared >= reach_squared_) break;
      const Vec3<Floats> offset = cast<Floats>(other.offset_m);
      // Each key is a gap with its run's number in the low bits.
      float keys[kRunsPerCluster];
      for_each_run(kRunsPerCluster, [&](Run runs) {
        const Floats gap =
            gap_squared(low, high, other.cluster->run_low.at(runs) + offset, other.cluster->run_high.at(runs) + offset);
        put(keys, runs, as_float((as_int(gap + kTiny) & -kRunsPerCluster) | indices(runs)));
      });
      for (Floats tried = 0.0F; candidate_count_ < kMostCandidates;) {
        Floats least = kInfinity;
        for_each_run(kRunsPerCluster, [&](Run runs) {
          least = min(least, select(fetch(keys, runs) > tried, fetch(keys, runs), least));
        });
        const float key = smallest(least);
        if (key >= reach_squared_) break;
        tried = key;
        try_run(*other.cluster, (as_int(key) & (kRunsPerCluster - 1)) * kRun, offset);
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
  static constexpr float kNone = 0x1p90F, kTiny = 1e-30F;

  SL_HD void try_run(const ClusterColumns& cluster, int first, const Vec3<Floats>& offset) {
    const int base = candidate_count_;
    candidate_count_ += kRun;
    for_each_run(kRun, [&](Run run) {
      candidates_.set(Run{base + run.first}, cluster.points.at(Run{first + run.first}) + offset);
    });

    // The useful candidates are listed first and inserted after, so that neither loop has a branch to mispredict.
    Floats useful[kRun];
    int count = 0;
    for (int i = base; i < base + kRun; ++i) {
      const Vec3<Floats> d = cast<Floats>(candidates_.at(i)) - query_;
      useful[count] =
          as_float((as_int(fma(d.x, d.x, fma(d.y, d.y, fma(d.z, d.z, Floats(kTiny))))) & -kMostCandidates) | i);
      count += any(useful[count] < nearest_[kNeighbours - 1]) ? 1 : 0;
    }
    Ints nearest[kNeighbours];  // Positive floats sort as integers, whose min and max are quicker.
    SL_UNROLL
    for (int rank = 0; rank < kNeighbours; ++rank) nearest[rank] = as_int(nearest_[rank]);
    for (int i = 0; i < count; ++i) {
      const Ints key = as_int(useful[i]);
      SL_UNROLL
      for (int rank = kNeighbours - 1; rank > 0; --rank)
        nearest[rank] = max(nearest[rank - 1], min(nearest[rank], key));
      nearest[0] = min(nearest[0], key);
    }
    SL_UNROLL
    for (int rank = 0; rank < kNeighbours; ++rank) nearest_[rank] = as_float(nearest[rank]);
    reach_squared_ = as_float(largest(nearest[kNeighbours - 1]) & -kMostCandidates);
  }

  Vec3<Floats> query_;
  Floats nearest_[kNeighbours];
  float reach_squared_ = kNone;
  int candidate_count_ = 0;
  Columns<kMostCandidates> candidates_;
};

}  // namespace scanlight
