// Turns a plan into passes whose tables and pages are in the executor's memory.
#pragma once

#include <utility>

#include "exec/executor.h"
#include "lod/plan.h"
#include "pipeline/tally.h"

namespace scanlight {

template <class Engine>
class PassBuilder {
 public:
  Plan plan;
  std::vector<KeptCluster>* record = nullptr;  ///< If set, the clusters that are drawn are added to it.

  /// Passes add what they select to the engine's counters.
  PassBuilder(Engine& engine, Tally tally) : engine_(engine), tally_(tally) { plan.residency = &engine.residency; }

  Tally tally() const { return tally_; }
  Span<const View> views() const { return common_.views; }
  const Environment& environment() const { return common_.environment; }

  /// Sends the tables of the plan, once it has all its views.
  void load() {
    const World& world = *plan.world;
    if (std::exchange(looks_revision_, 0) != world.looks_revision) load_appearances(world);
    looks_revision_ = world.looks_revision;
    common_.lens = plan.lens;
    common_.environment = world.environment;
    common_.refinement = plan.refinement;
    common_.views = view_buffer_.share(engine_.exec, std::span<const View>(plan.views));
    common_.placements = {};
    if (!world.panorama.texels) return;
    common_.environment.panorama = engine_.residency.table(world.panorama.texels);
    common_.environment.panorama_width = world.panorama.width;
    common_.environment.panorama_height = world.panorama.height;
  }

  std::uint64_t bytes_per_pass(Technique technique) const {
    // Splats' working memory grows with their number, so a pass is kept to a size at which it is already efficient.
    // That also keeps their slots under 2^28.
    constexpr std::uint64_t kMostSplatBytes = std::uint64_t{16} << 30;
    const std::uint64_t bytes = engine_.residency.bytes_per_pass();
    return technique == Technique::splats ? min(bytes, kMostSplatBytes) : bytes;
  }

  /// Calls draw(pass, is_first, is_last) for each pass of the pages that the plan has found for a technique. While one
  /// is drawn, the next one's pages are read.
  template <class Draw>
  void for_each_pass(Technique technique, const Draw& draw) {
    if (!plan.has(technique)) return;
    const std::uint64_t bytes = bytes_per_pass(technique);
    const Rect picture = lens_for(technique, *plan.world, plan.lens).picture();
    parts_.clear();
    window_uses_.clear();
    if (technique != Technique::splats) {
      split_by_pages(plan.of(technique), picture, bytes, parts_);
    } else {
      if (plan.defers(technique) ? !splats_fit(plan.of(technique), bytes) : plan.splat_bytes() > bytes)
        plan.bound_splat_pages();
      split_by_window(plan.of(technique), picture, bytes, parts_, window_uses_);
    }
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      ++engine_.passes;
      draw_pass(technique, parts_[i].uses, [&](Pass pass) {
        if (i + 1 < parts_.size()) prefetch(parts_[i + 1].uses);
        pass.window = parts_[i].window;
        draw(pass, i == 0, i + 1 == parts_.size());
      });
    }
  }

  /// Calls draw(pass) for pages that fit in one.
  template <class Draw>
  void draw_pass(Technique technique, std::span<const PageUse> uses, const Draw& draw) {
    if (common_.placements.size != plan.placement_count) {
      common_.placements = placement_buffer_.share(
          engine_.exec, std::span<const Placement>(plan.placements).first(plan.placement_count));
      common_.holds = hold_buffer_.share(engine_.exec, std::span<const Detail>(plan.holds));
    }
    Pass pass = common_;
    pass.technique = technique;
    pass.lens = lens_for(technique, *plan.world, common_.lens);
    pass.window = pass.lens.picture();
    pass.counters = engine_.counters(tally_, technique);
    bring(uses, pass);
    if (record != nullptr) pass.kept = kept_buffer_.zeroed(engine_.exec, pass.candidate_count);
    draw(pass);
    if (record != nullptr) note_kept(uses, pass.kept);
  }

  /// As many as a pass could hold.
  void prefetch(std::span<const PageUse> uses) {
    engine_.residency.prefetch(stored_pages(first_pass_of(uses, engine_.residency.bytes_per_pass())));
  }

 private:
  void load_appearances(const World& world) {
    appearances_.clear();
    common_.has_alpha_masks = false;
    for (const Instance& instance : world.instances) {
      appearances_.push_back(instance.appearance);
      appearances_.back().materials = engine_.residency.materials(*instance.asset);
      common_.has_alpha_masks |= instance.asset->has_alpha_masks() || instance.appearance.clip.is_on();
    }
    common_.appearances = appearance_buffer_.share(engine_.exec, std::span<const Appearance>(appearances_));
  }

  const Instance* if_live(const PageUse& use) const {
    // A page that is only wanted in memory has no placement; live ones are always in view.
    if (plan.world->live.empty() || use.rect.empty()) return nullptr;
    const Instance& instance = plan.world->instances[plan.placements[use.placement].object];
    return instance.live ? &instance : nullptr;
  }

  const std::vector<PageKey>& stored_pages(std::span<const PageUse> uses) {
    keys_.clear();
    for (const PageUse& use : uses) {
      if (if_live(use) == nullptr) keys_.push_back(use);
    }
    return keys_;
  }

  void bring(std::span<const PageUse> uses, Pass& pass) {
    const Word* const* stored = engine_.residency.acquire(stored_pages(uses)).data();
    std::uint32_t candidates = 0;
    visits_.resize(uses.size());
    for (std::size_t i = 0; i < uses.size(); ++i) {
      const Instance* const live = if_live(uses[i]);
      visits_[i] = {live != nullptr ? engine_.live.page_of(*live) : *stored++, uses[i].placement, candidates};
      candidates += uses[i].info().cluster_count;
    }
    pass.candidate_count = static_cast<int>(candidates);
    pass.visits = visit_buffer_.share(engine_.exec, std::span<const Visit>(visits_));
  }

  void note_kept(std::span<const PageUse> uses, Span<std::uint8_t> on_device) {
    std::vector<std::uint8_t> kept(on_device.size);
    if (!kept.empty()) engine_.exec.download(kept.data(), on_device.data, kept.size());
    auto flag = kept.begin();
    for (const PageUse& use : uses) {
      for (std::uint32_t cluster = 0; cluster < use.info().cluster_count; ++cluster) {
        if (*flag++ != 0) record->push_back({plan.placements[use.placement].object, use.page, cluster});
      }
    }
  }

  Engine& engine_;
  Tally tally_;
  std::uint64_t looks_revision_ = 0;  ///< Of the world whose appearances were sent.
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
  Buffer<std::uint8_t> kept_buffer_;
};

}  // namespace scanlight
