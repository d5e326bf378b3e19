// How the hot loops run on an executor with warps. backend/cpu/vector/tile_schedule.h is its counterpart.
#pragma once

#include "base/fail.h"
#include "surface/resolve.h"
#include "warp/discs.h"
#include "warp/dots.h"
#include "warp/splat_blend.h"
#include "warp/triangles.h"

namespace scanlight {

template <Executor Exec>
class WarpSchedule {
 public:
  /// Zeroed counters that the schedule may use until they are read back and given to is_complete().
  static constexpr int kCounters = 32;

  explicit WarpSchedule(Exec& exec) : exec_(exec) {}

  void use_counters(Span<std::uint64_t> counters) { counters_ = counters, next_counter_ = list_kinds; }

  /// False if a list was too short. It has then been grown, and the frame must be drawn again.
  bool is_complete(std::span<const std::uint64_t> counters) {
    constexpr std::uint64_t kLongestList = 3'000'000'000;
    bool complete = true;
    for (const List list : {shares, splat_runs}) {
      const std::uint64_t demand = counters[list];
      if (demand <= static_cast<std::uint64_t>(capacities_[list])) continue;
      if (demand > kLongestList)
        fail("what is in view covers {} billion tiles, and the limit is 3. Render a smaller picture.",
             demand / 1'000'000'000);
      capacities_[list] = static_cast<std::int64_t>(demand + demand / 4);
      complete = false;
    }
    return complete;
  }

  /// Triangles and dots; or discs, for their depth alone.
  void draw_surfaces(const Pass& pass, const SurfaceTarget& target, const PassSteps& steps) {
    const Extent extent = target.gbuffer.extent;
    const VisibilityBuffer visibility{keys_.resize(exec_, extent.count()), extent};
    if (steps.start) exec_.for_each_pixel(extent, StartVisibility{visibility, target});
    if (pass.technique == Technique::triangles) {
      pass.has_alpha_masks ? draw_triangles<true>(pass, visibility) : draw_triangles<false>(pass, visibility);
      if (steps.finish) exec_.for_each_pixel(extent, Resolve<Technique::triangles>{pass, visibility, target.gbuffer});
      return;
    }
    pass.technique == Technique::dots ? for_each_draw(exec_, pass, DrawDots{visibility})
                                      : draw_step<DiscStep::depth>(pass, {visibility});
    if (steps.finish) exec_.for_each_pixel(extent, Resolve<Technique::dots>{pass, visibility, target.gbuffer});
  }

  /// What lies behind `surfaces` is left out of the layer.
  void draw_discs(const Pass& pass, const GBuffer& layer, const SurfaceTarget& surfaces, const DiscSteps& steps) {
    const std::int64_t size = layer.extent.count();
    const VisibilityBuffer visibility{keys_.resize(exec_, size), layer.extent};
    const std::int64_t sums = DiscSums::kPerPixel * size;
    const DiscTarget target{visibility, steps.start_blend ? sums_.zeroed(exec_, sums) : sums_.resize(exec_, sums),
                            surfaces};
    if (steps.start_depth) exec_.for_each_pixel(layer.extent, StartVisibility{visibility, surfaces});
    if (steps.depth) draw_step<DiscStep::depth>(pass, target);
    if (steps.blend) draw_step<DiscStep::blend>(pass.uncounted(), target);
    if (steps.finish) exec_.for_each_pixel(layer.extent, FinishDiscs{{visibility.keys.data, target.sums.data}, layer});
  }

  /// The visibility buffer of a pass that is not finished.
  const std::uint64_t* keys() { return keys_.resize(exec_, 0).data; }

  void draw_splats(const Pass& pass, const SplatTarget& target) {
    const std::int64_t slots = std::int64_t{pass.candidate_count} * kMaxClusterSize;
    const ProjectedSplats projected{splats_.resize(exec_, slots),
                                    depths_.resize(exec_, target.with_depth() ? slots : 0),
                                    centre_depths_.resize(exec_, slots)};
    SplatLists lists{pass.window.tiles(SplatLists::kTileBits, SplatLists::kTileBits)};
    lists.count = lists.tiles.area() * static_cast<int>(pass.views.size);
    // Only a first guess: growth at any other time would hide that an earlier pass was cut short.
    if (capacities_[splat_runs] == 0) capacities_[splat_runs] = max(slots / 2, Exec::kPixelsPerBatch / 8);
    const std::int64_t table_size = std::int64_t{lists.count} * (1 + SplatLists::chunk_of(slots / kWarpSize));
    lists.table = list_table_.zeroed(exec_, table_size);
    lists.runs = runs_.resize(exec_, lists.first_chunks() + capacities_[splat_runs]);
    const Demand demand = start_counting(splat_runs);
    lists.taken = demand.now;
    const TileOrder order{lists, class_sizes_.zeroed(exec_, TileOrder::kClasses),
                          class_members_.resize(exec_, std::int64_t{TileOrder::kClasses} * lists.count), demand.most};

    const Span<SplatJob> jobs = jobs_.resize(exec_, pass.candidate_count);
    exec_.for_each(pass.candidate_count, SelectSplats{pass, jobs});
    exec_.for_each_group(pass.candidate_count * ProjectSplats::kGroupsPerCluster,
                         ProjectSplats{pass, jobs.read_only(), projected, lists, target.film.pixels != nullptr});
    exec_.for_each(lists.count, order);
    if (target.over_surfaces) {
      exec_.for_each_group(lists.count, DrawSplatTiles<SplatBlend::over_surfaces>{pass, projected, order, target});
    } else if (target.with_depth()) {
      exec_.for_each_group(lists.count, DrawSplatTiles<SplatBlend::with_depth>{pass, projected, order, target});
    } else {
      exec_.for_each_group(lists.count, DrawSplatTiles<SplatBlend::color>{pass, projected, order, target});
    }
  }

 private:
  enum List { shares, splat_runs, list_kinds };

  Demand start_counting(List list) {
    if (next_counter_ == kCounters)
      exec_.fill(counters_.slice(next_counter_ = list_kinds, 1), 0, (kCounters - list_kinds) * sizeof(std::uint64_t));
    std::uint64_t* const now = counters_.slice(next_counter_++, 1);
    return {now, counters_.slice(list, 1)};
  }
  ShareQueue empty_queue() { return {shares_.resize(exec_, capacities_[shares]), start_counting(shares)}; }

  template <bool WithMasks>
  void draw_triangles(const Pass& pass, const VisibilityBuffer& visibility) {
    const ShareQueue queue = empty_queue();
    for_each_draw(exec_, pass, DrawSmallTriangles<WithMasks>{visibility, queue});
    exec_.for_each_group(Exec::kResidentGroups, DrawLargeTriangles<WithMasks>{pass, visibility, queue});
  }

  template <DiscStep Step>
  void draw_step(const Pass& pass, const DiscTarget& target) {
    const ShareQueue queue = empty_queue();
    for_each_draw(exec_, pass, DrawSmallDiscs<Step>{target, queue});
    exec_.for_each_group(Exec::kResidentGroups, DrawLargeDiscs<Step>{pass, target, queue});
  }

  Exec& exec_;
  Span<std::uint64_t> counters_;  ///< The most that each List was asked for, then one for each use of a list.
  int next_counter_ = 0;
  std::array<std::int64_t, 2> capacities_{Exec::kPixelsPerBatch / 64, 0};
  Buffer<std::uint64_t> keys_;
  Buffer<float> sums_;
  Buffer<Share> shares_;
  Buffer<ProjectedSplat<float>> splats_;
  Buffer<SplatDepth<float>> depths_;
  Buffer<SplatRun> runs_;
  Buffer<std::uint32_t> centre_depths_, list_table_, class_sizes_;
  Buffer<ListedTile> class_members_;
  Buffer<SplatJob> jobs_;
};

}  // namespace scanlight
