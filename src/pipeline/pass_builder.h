// Turns a plan into passes whose tables and pages are in the executor's memory.
#pragma once

#include <utility>

#include "exec/executor.h"
#include "lod/plan.h"

namespace scanlight {

template <class Engine>
class PassBuilder {
 public:
  Plan plan;

  /// With `counted`, passes add what they select to the engine's counters.
  PassBuilder(Engine& engine, bool counted) : engine_(engine), counted_(counted) { plan.residency = &engine.residency; }

  bool has(Technique technique) const { return !plan.of(technique).empty(); }
  Span<const View> views() const { return common_.views; }
  const Environment& environment() const { return common_.environment; }

  /// Sends the tables of the plan, which was made of these.
  void load(const World& world, const Lens& lens, const Refinement& refinement) {
    world_ = &world;
    appearances_.clear();
    bool has_alpha_masks = false;
    for (const Instance& instance : world.instances) {
      appearances_.push_back(instance.appearance);
      appearances_.back().materials = engine_.residency.materials(*instance.asset);
      has_alpha_masks = has_alpha_masks || instance.asset->has_alpha_masks() || instance.appearance.clip.is_on();
    }
    common_ = {.lens = lens,
               .environment = world.environment,
               .refinement = refinement,
               .views = view_buffer_.share(engine_.exec, std::span<const View>(plan.views)),
               .appearances = appearance_buffer_.share(engine_.exec, std::span<const Appearance>(appearances_)),
               .placements = placement_buffer_.share(engine_.exec, std::span<const Placement>(plan.placements)),
               .holds = hold_buffer_.share(engine_.exec, std::span<const Detail>(plan.holds)),
               .has_alpha_masks = has_alpha_masks};
    if (!world.panorama.texels) return;
    common_.environment.panorama = engine_.residency.table(world.panorama.texels);
    common_.environment.panorama_width = world.panorama.width;
    common_.environment.panorama_height = world.panorama.height;
  }

  /// Calls draw(pass, is_first, is_last) for each pass of a technique. While one is drawn, the next one's pages are
  /// read.
  template <class Draw>
  void for_each_pass(Technique technique, const Draw& draw) {
    // Splats' working memory grows with their number, so a pass is kept to a size at which it is already efficient.
    // That also keeps their slots under 2^28.
    constexpr std::uint64_t kMostSplatBytes = std::uint64_t{16} << 30;
    const std::uint64_t bytes = engine_.residency.bytes_per_pass();
    Pass pass = common_;
    pass.technique = technique;
    pass.lens = lens_for(technique, *world_, common_.lens);
    if (counted_) pass.drawn = engine_.drawn_counters(technique);
    parts_.clear();
    window_uses_.clear();
    if (technique != Technique::splats) {
      split_by_pages(plan.of(technique), pass.lens.picture(), bytes, parts_);
    } else if (has(technique)) {
      if (plan.splat_bytes() > min(bytes, kMostSplatBytes)) plan.bound_splat_pages(*world_, pass.lens);
      split_by_window(plan.of(technique), pass.lens.picture(), min(bytes, kMostSplatBytes), parts_, window_uses_);
    }
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      bring(parts_[i], pass);
      if (i + 1 < parts_.size()) prefetch(parts_[i + 1].uses);
      ++engine_.passes;
      draw(pass, i == 0, i + 1 == parts_.size());
    }
  }

  /// As much of them as a pass could hold.
  void prefetch_surroundings() {
    parts_.clear();
    split_by_pages(plan.surroundings, {}, engine_.residency.bytes_per_pass(), parts_);
    if (!parts_.empty()) prefetch(parts_.front().uses);
  }

 private:
  const Instance* if_live(const PageUse& use) const {
    // A page that is only wanted in memory has no placement; live ones are always in view.
    if (use.asset->info().kind != Kind::splats || use.rect.empty()) return nullptr;
    const Instance& instance = world_->instances[plan.placements[use.placement].object];
    return instance.live ? &instance : nullptr;
  }

  const std::vector<PageKey>& stored_pages(std::span<const PageUse> uses) {
    keys_.clear();
    for (const PageUse& use : uses) {
      if (if_live(use) == nullptr) keys_.push_back(use);
    }
    return keys_;
  }

  void prefetch(std::span<const PageUse> uses) { engine_.residency.prefetch(stored_pages(uses)); }

  void bring(const PassPlan& part, Pass& pass) {
    const Word* const* stored = engine_.residency.acquire(stored_pages(part.uses)).data();
    std::uint32_t candidates = 0;
    visits_.resize(part.uses.size());
    for (std::size_t i = 0; i < part.uses.size(); ++i) {
      const Instance* const live = if_live(part.uses[i]);
      visits_[i] = {live != nullptr ? engine_.live.page_of(*live) : *stored++, part.uses[i].placement, candidates};
      candidates += part.uses[i].info().cluster_count;
    }
    pass.window = part.window;
    pass.candidate_count = static_cast<int>(candidates);
    pass.visits = visit_buffer_.share(engine_.exec, std::span<const Visit>(visits_));
  }

  Engine& engine_;
  bool counted_;
  const World* world_ = nullptr;
  Pass common_;
  std::vector<PassPlan> parts_;
  std::vector<std::vector<PageUse>> window_uses_;
  std::vector<Appearance> appearances_;
  std::vector<PageKey> keys_;
  std::vector<Visit> visits_;
  Buffer<View> view_buffer_;
  Buffer<Appearance> appearance_buffer_;
  Buffer<Placement> placement_buffer_;
  Buffer<Visit> visit_buffer_;
  Buffer<Detail> hold_buffer_;
};

}  // namespace scanlight
