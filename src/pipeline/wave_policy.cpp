#include "pipeline/wave_policy.h"

#include <utility>

#include "format/mesh_planes.h"

namespace scanlight {
namespace {

/// In discs or splats, which each take about as long as four triangles.
double work_of(double primitives, Technique technique) {
  return technique == Technique::triangles ? primitives / 4 : primitives;
}
double work_of_clusters(double clusters, Technique technique) {
  return work_of(clusters * (technique == Technique::triangles ? kMaxClusterTriangles : kMaxClusterSize), technique);
}

}  // namespace

void WavePolicy::choose(const World& world, bool thorough) {
  thorough_ = thorough;
  is_cold_ = std::exchange(objects_, world.instances.size()) != world.instances.size() || thorough;
  if (is_cold_) rests_ = {};
  chosen_ = {};
  for (int i = 0; i < kTechniques && world.occlusion; ++i) {
    const auto technique = static_cast<Technique>(i);
    // Dots leave gaps, so only triangles hide them.
    if (world.tree(technique).nodes().empty() ||
        (technique == Technique::dots && world.tree(Technique::triangles).nodes().empty()))
      continue;
    const bool is_small =
        static_cast<double>(world.tree(technique).nodes().front().bounds.clusters) <= costs().first_clusters;
    chosen_[i] = thorough || (!is_small && rests_[i].batches_left == 0);
    rests_[i].batches_left = max(rests_[i].batches_left - 1, 0);
  }
}

double WavePolicy::next_clusters(const Plan& plan, Technique technique) const {
  // Live splats are in no order, and would be in every wave.
  if (!has_chosen(technique) || technique == Technique::dots ||
      (technique == Technique::splats && !plan.world->live.empty()))
    return kInfinity;
  return max(costs().first_clusters * static_cast<double>(plan.views.size()),
             costs().growth * plan.walk(technique).clusters_passed());
}

void WavePolicy::note_pyramid(const Plan& plan, Technique technique) {
  const double pixels = static_cast<double>(plan.views.size()) * plan.lens.width * plan.lens.height;
  efforts_[static_cast<int>(technique)].spent += costs_.discs + costs_.discs_per_pixel * pixels;
}

void WavePolicy::note_end(const Plan& plan, Technique technique) {
  Effort& effort = efforts_[static_cast<int>(technique)];
  effort.saved += work_of_clusters(plan.walk(technique).hidden_clusters, technique);
  effort.was_made = true;
}

void WavePolicy::judge(Technique technique, const Selected& selected) {
  const Effort effort = std::exchange(efforts_[static_cast<int>(technique)], {});
  if (!has_chosen(technique) || !effort.was_made || is_cold_) return;
  const double drawn = work_of(static_cast<double>(selected.primitives), technique);
  const double saved =
      effort.saved + work_of_clusters(static_cast<double>(selected.culled.by(Culler::depth).clusters), technique);
  // Discs lose a short cut that takes both their steps at once, and splats in open cells are drawn again.
  const double repeated = technique == Technique::discs || technique == Technique::splats ? 0.5 : 0.05;
  const bool paid = saved > effort.spent + repeated * drawn;
  // Tries are a prime number of batches apart, so that they fall on each camera of a rig in turn.
  constexpr std::array kPeriods{1, 1, 3, 7, 17, 31};
  Rest& rest = rests_[static_cast<int>(technique)];
  rest.failures = paid ? 0 : min<int>(rest.failures + 1, kPeriods.size() - 1);
  rest.batches_left = kPeriods[rest.failures] - 1;
}

}  // namespace scanlight
