// Turns a plan into passes whose tables and pages are in the executor's memory.
#pragma once

#include "exec/executor.h"
#include "lod/plan.h"
#include "stream/residency.h"

namespace scanlight {

template <Executor Exec>
class PassBuilder {
 public:
  PassBuilder(Exec& exec, std::uint64_t host_bytes, std::uint64_t device_bytes)
      : exec_(exec), residency_(host_bytes, device_bytes, uploader(exec)) {}

  Residency& residency() { return residency_; }

  void start_frame(const World& world) {
    residency_.start_frame();
    appearances_.clear();
    for (const Instance& instance : world.instances) {
      appearances_.push_back(instance.appearance);
      appearances_.back().materials = residency_.materials(*instance.asset);
    }
  }

  /// The passes that draw a plan: triangles, then points, then splats. They hold until the next call.
  std::span<const PassPlan> divide(const Plan& plan, const Lens& lens, const Refinement& refinement) {
    // Splats' working memory grows with their number, so a pass is kept to a size at which it is already efficient.
    constexpr std::uint64_t kMostSplatBytes = std::uint64_t{24} << 30;
    const std::uint64_t bytes = residency_.bytes_per_pass();
    passes_.clear();
    window_uses_.clear();
    for (const Kind kind : {Kind::mesh, Kind::points})
      split_by_pages(kind, plan.of(kind), lens.picture(), bytes, passes_);
    if (!plan.of(Kind::splats).empty()) {
      split_by_window(plan.of(Kind::splats), lens.picture(), min(bytes, kMostSplatBytes), passes_, window_uses_);
    }
    if (!plan.surroundings.empty()) {
      std::vector<PassPlan> around;
      split_by_pages(Kind::points, plan.surroundings, {}, bytes, around);
      surroundings_ = around.front().uses;
    } else {
      surroundings_ = {};
    }
    common_ = {.lens = lens,
               .refinement = refinement,
               .views = view_buffer_.share(exec_, std::span(plan.views)),
               .appearances = appearance_buffer_.share(exec_, std::span<const Appearance>(appearances_)),
               .placements = placement_buffer_.share(exec_, std::span(plan.placements))};
    return passes_;
  }

  Span<const View> views() const { return common_.views; }

  /// Waits for the pages of one of the passes, and starts to read those of the next.
  Pass build(const PassPlan& plan) {
    keys_.assign(plan.uses.begin(), plan.uses.end());
    const std::span<const Word* const> addresses = residency_.acquire(keys_);
    Pass pass = common_;
    pass.kind = plan.kind;
    pass.window = plan.window;
    visits_.clear();
    for (std::size_t i = 0; i < plan.uses.size(); ++i) {
      visits_.push_back({addresses[i], plan.uses[i].placement, static_cast<std::uint32_t>(pass.candidate_count)});
      pass.candidate_count += static_cast<int>(plan.uses[i].info().cluster_count);
    }
    pass.visits = visit_buffer_.share(exec_, std::span<const Visit>(visits_));

    const std::span<const PageUse> next = &plan == &passes_.back() ? surroundings_ : (&plan + 1)->uses;
    if (!next.empty()) residency_.prefetch({next.begin(), next.end()});
    return pass;
  }

 private:
  static Residency::Uploader uploader(Exec& exec) {
    if (Exec::kSharesHostMemory) return {};
    return [&exec](std::span<const Word> words) {
      const std::shared_ptr<void> memory = exec.allocate(words.size_bytes());
      exec.upload(memory.get(), words.data(), words.size_bytes());
      return std::static_pointer_cast<const Word>(memory);
    };
  }

  Exec& exec_;
  Residency residency_;
  Pass common_;
  std::vector<PassPlan> passes_;
  std::vector<std::vector<PageUse>> window_uses_;
  std::span<const PageUse> surroundings_;
  std::vector<Appearance> appearances_;
  std::vector<PageKey> keys_;
  std::vector<Visit> visits_;
  Buffer<View> view_buffer_;
  Buffer<Appearance> appearance_buffer_;
  Buffer<Placement> placement_buffer_;
  Buffer<Visit> visit_buffer_;
};

}  // namespace scanlight
