// The hierarchical Z-buffer. A technique is drawn in waves, from near to far. What each wave leaves in the picture goes
// into a pyramid, against which the host tests objects and pages, and kernels test clusters, before the next.
#pragma once

#include <algorithm>

#include "lod/foresight.h"
#include "pipeline/pass_builder.h"
#include "pipeline/pyramid_stage.h"
#include "pipeline/wave_policy.h"
#include "splat/blend.h"
#include "surface/resolve.h"

namespace scanlight {

/// Where one drawing stands among those of its technique.
struct WaveSteps : PassSteps {
  bool first = true, last = true;
};

template <class Engine>
class WaveStage {
 public:
  PassBuilder<Engine> builder;

  WaveStage(Engine& engine, Tally tally) : builder(engine, tally), engine_(engine), pyramid_(engine.exec) {}

  /// Decides how the next batch is culled. If `thorough`, time does not count.
  void choose(const World& world, bool thorough = false) {
    policy_.choose(world, thorough);
    has_sightlines_ = world.sightlines != nullptr;
  }
  /// The techniques that its plans should defer.
  Techniques deferred() const { return has_sightlines_ ? Techniques().set() : policy_.chosen(); }

  /// Once the plan has its views.
  void start_batch() {
    policy_.start_counting();
    maps_ = {};
    if (!has_sightlines_) return;
    foresight_.look(builder.plan);
    foresight_.wish_ahead(builder.plan);
    maps_ = foresight_.maps;
    const float* const cells = map_cells_.share(engine_.exec, std::span<const float>(foresight_.cells)).data;
    for (DepthPyramid* const map : {&maps_.portals, &maps_.occluders}) {
      if (!map->cells.empty())
        map->cells.data = const_cast<float*>(cells) + (map->cells.data - foresight_.cells.data());
    }
  }
  /// After draw_splats(), if it was thorough.
  const DepthPyramid& finished_splats() const { return pyramid_.on_host; }

  /// Once the engine has finished it.
  void finish_batch() {
    for (int i = 0; i < kTechniques; ++i)
      policy_.judge(static_cast<Technique>(i), engine_.selected(builder.tally(), static_cast<Technique>(i)));
  }

  /// Triangles, dots, or discs for their depth alone. `target.first_pass` is cleared once it holds something.
  void draw_surfaces(Technique technique, SurfaceTarget& target) {
    for_each_wave(technique, depths_of(target), [&](const Pass& pass, const WaveSteps& steps) {
      engine_.schedule.draw_surfaces(pass, target, steps);
      if (steps.finish) target.first_pass = false;
      return steps.finish ? depths_of(target) : NearestDepths{target.gbuffer.extent, nullptr, engine_.schedule.keys()};
    });
  }

  /// Takes the discs' depth step in waves, and their blend in one, against the finished pyramid: a disc that an early
  /// wave hid may yet lie in the band of one that came later.
  void draw_discs(const GBuffer& layer, const SurfaceTarget& surfaces) {
    const NearestDepths earlier = depths_of(surfaces);
    bool blended = false;
    for_each_wave(Technique::discs, earlier, [&](const Pass& pass, const WaveSteps& steps) {
      blended = steps.first && steps.last && !by_depth(Technique::discs);
      engine_.schedule.draw_discs(pass, layer, surfaces, {steps.first, true, blended, blended, blended});
      return NearestDepths{layer.extent, nullptr, engine_.schedule.keys()};
    });
    if (blended) return;
    if (by_depth(Technique::discs)) {
      pyramid_.fill({layer.extent, nullptr, engine_.schedule.keys(), true});
      const std::vector<CullStats> counted = builder.plan.walk(Technique::discs).culled;
      PageWalk& walk = builder.plan.restart(Technique::discs);
      walk.finish(sieve(Technique::discs));
      walk.culled = counted;
    }
    builder.for_each_pass(Technique::discs, [&](const Pass& pass, bool first, bool last) {
      engine_.schedule.draw_discs(culled(pass).uncounted(), layer, surfaces, {false, false, first, true, last});
    });
  }

  /// A wave blends each tile from its start, with the splats before the wave's end. Those that this makes opaque are
  /// finished, and hide all that follows.
  void draw_splats(SplatTarget target) {
    constexpr Technique kSplats = Technique::splats;
    pyramid_.clear();
    if (!builder.plan.has(kSplats)) return;
    Wave wave;
    if (builder.plan.defers(kSplats)) {
      PageWalk& walk = builder.plan.restart(kSplats);
      if (by_depth(kSplats)) start_pyramid(kSplats, depths_of({target.gbuffer, !target.over_surfaces}));
      target.finished = pyramid_.on_device;
      for (bool more = true; more;) {
        wave.far_m = advance(walk, kSplats);
        more = !wave.is_last();
        // Only a wave that ends somewhere tells how deep the opaque splats lie.
        if (!more && policy_.is_thorough() && by_depth(kSplats) && !walk.uses.empty())
          wave.far_m = max(std::ranges::max(walk.uses, {}, &PageUse::far_m).far_m, wave.near_m);
        if (wave.is_last() || !splats_fit(walk.uses, builder.bytes_per_pass(kSplats))) break;
        builder.draw_pass(kSplats, walk.uses, [&](Pass pass) {
          pass.wave = wave;
          pass.lens.far_m = min(pass.lens.far_m, std::nextafter(wave.far_m, 0.0F));
          engine_.schedule.draw_splats(culled(pass), target);
        });
        wave = {.first_new = kMaxCandidates, .near_m = wave.far_m};
        pyramid_.refresh();
        policy_.note_pyramid(builder.plan, kSplats);
      }
      walk.finish(sieve(kSplats));
      policy_.note_end(builder.plan, kSplats);
    }
    wave.far_m = kInfinity;
    builder.for_each_pass(kSplats, [&](Pass pass, bool, bool) {
      pass.wave = wave;
      engine_.schedule.draw_splats(culled(pass), target);
    });
  }

 private:
  using Exec = decltype(Engine::exec);

  static NearestDepths depths_of(const SurfaceTarget& target) {
    return {target.gbuffer.extent, target.first_pass ? nullptr : target.gbuffer.depth_m};
  }

  bool by_depth(Technique technique) const { return policy_.has_chosen(technique); }
  int border_px(Technique technique) const {
    return technique == Technique::discs ? builder.plan.world->solid.guard_px : 0;
  }
  Occlusion with_depth(Occlusion maps, Technique technique, const DepthPyramid& depth) const {
    maps.portals.border_px = maps.occluders.border_px = border_px(technique);
    maps.depth = depth;
    return maps;
  }
  Sieve sieve(Technique technique) const {
    if (!has_sightlines_) return {{.depth = pyramid_.on_host}};
    return {with_depth(foresight_.maps, technique, pyramid_.on_host), foresight_.filter(builder.plan, technique)};
  }
  Pass culled(Pass pass) const { return pass.occlusion = with_depth(maps_, pass.technique, pyramid_.on_device), pass; }

  void start_pyramid(Technique technique, const NearestDepths& earlier) {
    pyramid_.fill(earlier, border_px(technique));
    policy_.note_pyramid(builder.plan, technique);
  }
  float advance(PageWalk& walk, Technique technique) const {
    return walk.advance(policy_.next_clusters(builder.plan, technique), sieve(technique));
  }

  /// draw(pass, steps) gives the nearest depths after it.
  template <class Draw>
  void for_each_wave(Technique technique, const NearestDepths& earlier, const Draw& draw) {
    pyramid_.clear();
    if (!builder.plan.defers(technique)) {
      return builder.for_each_pass(technique,
                                   [&](const Pass& pass, bool first, bool last) { draw(pass, {{}, first, last}); });
    }
    if (!builder.plan.has(technique)) return;
    PageWalk& walk = builder.plan.restart(technique);
    if (by_depth(technique) && !earlier.empty()) start_pyramid(technique, earlier);
    WaveSteps steps{{true, false}, true, false};
    Wave wave;
    float reached_m = 0;
    for (std::size_t start = 0, end = 0; !steps.last;) {
      if (end == walk.uses.size()) reached_m = advance(walk, technique);
      const auto uses = first_pass_of(std::span(walk.uses).subspan(start), builder.bytes_per_pass(technique));
      end = start + uses.size();
      // A pass that has no room for more pages is drawn to its end.
      steps.last = end == walk.uses.size() && reached_m == kInfinity;
      steps.finish = end < walk.uses.size() || steps.last;
      wave.far_m = steps.finish ? kInfinity : reached_m;
      wave.first_candidate = 0;
      for (auto use = uses.begin(); use != uses.end() && use->far_m < wave.near_m; ++use)
        wave.first_candidate += static_cast<int>(use->info().cluster_count);
      wave.first_candidate = min(wave.first_candidate, wave.first_new);
      NearestDepths nearest;
      builder.draw_pass(technique, uses, [&](Pass pass) {
        if (end < walk.uses.size()) builder.prefetch(std::span(walk.uses).subspan(end));
        pass.wave = wave;
        nearest = draw(culled(pass), steps);
        wave = steps.finish ? Wave{} : Wave{.first_new = pass.candidate_count, .near_m = reached_m};
      });
      if (!steps.last && by_depth(technique)) {
        pyramid_.fill(nearest, 0, steps.finish ? std::nullopt : std::optional(reached_m));
        policy_.note_pyramid(builder.plan, technique);
      }
      if (steps.finish) start = end, ++engine_.passes;
      steps.start = steps.finish, steps.first = false;
    }
    policy_.note_end(builder.plan, technique);
  }

  Engine& engine_;
  PyramidStage<Exec> pyramid_;
  WavePolicy policy_{Exec::kWaves};
  bool has_sightlines_ = false;
  Foresight foresight_;
  Occlusion maps_;  ///< Those of the foresight, in the executor's memory.
  Buffer<float> map_cells_;
};

}  // namespace scanlight
