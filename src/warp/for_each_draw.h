// Selection and drawing in one kernel: a group's threads each judge a candidate, and its warps share out those that
// pass. No list of clusters goes through memory, and what is worked out per cluster costs one thread, not a warp.
#pragma once

#include "exec/cache_hints.h"
#include "exec/executor.h"
#include "lod/select.h"

namespace scanlight {

/// Work has a type Job that is made from (pass, draw, candidate, footprint), a type Scratch for each warp, a limit
/// kMostCandidates on the jobs of a group, a kLeastResident, and
/// operator()(group, pass, job, scratch), which a whole warp calls. If a Job has first_read(), the plane there is
/// fetched while the job before it runs.
template <class Work>
struct ForEachDraw {
  static constexpr int kThreads = 128;
  /// Selection runs once for a cluster, so its rare paths may spill; they must not take registers from the drawing.
  static constexpr int kLeastResident = Work::kLeastResident;
  static constexpr int kWarps = kThreads / kWarpSize;
  static constexpr int kMostCandidates = Work::kMostCandidates;

  struct Shared {
    typename Work::Job jobs[kMostCandidates];
    typename Work::Scratch scratch[kWarps];
    std::uint32_t job_count;
  };

  Pass pass;
  Work work;
  int candidates_per_group;

  template <class Group>
  SL_DEVICE void operator()(Group& group, Shared& shared) const {
    if (group.thread() == 0) shared.job_count = 0;
    group.sync();
    const int candidate = pass.wave.first_candidate + group.index() * candidates_per_group + group.thread();
    if (group.thread() < candidates_per_group && candidate < pass.candidate_count) {
      const Draw draw = pass.draw(candidate);
      const Footprint footprint = select(pass, draw, candidate);
      if (!footprint.rect.empty()) {
        shared.jobs[atomic_add(shared.job_count, 1)] = typename Work::Job(pass, draw, candidate, footprint);
      }
    }
    group.sync();
    for (int i = group.warp(), count = static_cast<int>(shared.job_count); i < count; i += kWarps) {
      if constexpr (requires { shared.jobs[i].first_read(); }) {
        if (i + kWarps < count && group.lane() < kMaxClusterSize / kCacheLineWords) {
          prefetch(shared.jobs[i + kWarps].first_read() + group.lane() * kCacheLineWords);
        }
      }
      work(group, pass, shared.jobs[i], shared.scratch[group.warp()]);
      group.sync_warp();
    }
  }
};

template <class Work>
void for_each_draw(Executor auto& exec, const Pass& pass, const Work& work) {
  using Kernel = ForEachDraw<Work>;
  constexpr int kGroupsToFillAChip = 8192;
  const int candidates = pass.candidate_count - pass.wave.first_candidate;
  const int per_group = clamp(candidates / kGroupsToFillAChip, Kernel::kWarps, Kernel::kMostCandidates);
  exec.for_each_group(ceil_div(candidates, per_group), Kernel{pass, work, per_group});
}

}  // namespace scanlight
