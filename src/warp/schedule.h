// How the hot loops run on an executor with warps. backend/cpu/vector/tile_schedule.h is its counterpart.
#pragma once

#include "base/fail.h"
#include "surface/resolve.h"
#include "warp/discs.h"
#include "warp/dots.h"
#include "warp/splat_blend.h"
#include "warp/splat_sort.h"
#include "warp/triangles.h"

namespace scanlight {

template <Executor Exec>
class WarpSchedule {
 public:
  /// Zeroed counters that the schedule may use until they are read back and given to is_complete().
  static constexpr int kCounters = 3;

  explicit WarpSchedule(Exec& exec) : exec_(exec) {}

  void use_counters(Span<std::uint64_t> counters) { counters_ = counters; }

  /// False if a list was too short. It has then been grown, and the frame must be drawn again.
  bool is_complete(std::span<const std::uint64_t> counters) {
    constexpr std::uint64_t kLongestList = 3'000'000'000;
    bool complete = true;
    for (const List list : {shares, splat_keys}) {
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
  void draw_surfaces(const Pass& pass, const SurfaceTarget& target) {
    const Extent extent = target.gbuffer.extent;
    const VisibilityBuffer visibility{keys_.resize(exec_, extent.count()), extent};
    exec_.for_each_pixel(extent, StartVisibility{visibility, target});
    if (pass.technique == Technique::triangles) {
      pass.has_alpha_masks ? draw_triangles<true>(pass, visibility) : draw_triangles<false>(pass, visibility);
      return exec_.for_each_pixel(extent, Resolve<Technique::triangles>{pass, visibility, target.gbuffer});
    }
    pass.technique == Technique::dots ? for_each_draw(exec_, pass, DrawDots{visibility})
                                      : draw_step<DiscStep::depth>(pass, {visibility});
    exec_.for_each_pixel(extent, Resolve<Technique::dots>{pass, visibility, target.gbuffer});
  }

  void draw_discs(const Pass& pass, const GBuffer& layer, const DiscSteps& steps) {
    const std::int64_t size = layer.extent.count();
    const VisibilityBuffer visibility{keys_.resize(exec_, size), layer.extent};
    const std::int64_t sums = DiscSums::kPerPixel * size;
    const DiscTarget target{visibility, steps.start ? sums_.zeroed(exec_, sums) : sums_.resize(exec_, sums)};
    if (steps.start) exec_.for_each_pixel(layer.extent, StartVisibility{visibility, {layer}});
    if (steps.depth) draw_step<DiscStep::depth>(pass, target);
    if (steps.blend) draw_step<DiscStep::blend>(uncounted(pass), target);
    if (steps.finish)
      exec_.for_each_pixel(layer.extent,
                           FinishDiscs{{visibility.keys.data, target.sums.data}, layer});
  }

  void draw_splats(const Pass& pass, const SplatTarget& target) {
    const std::int64_t slots = std::int64_t{pass.candidate_count} * kMaxClusterSize;
    const ProjectedSplats projected{splats_.resize(exec_, slots),
                                    depths_.resize(exec_, target.with_depth() ? slots : 0), bins_.resize(exec_, slots)};
    const Rect rect = pass.window.tiles(SplatTiles::kBits, SplatTiles::kBits);
    const int tile_count = rect.area() * static_cast<int>(pass.views.size);
    // Only a first guess: growth at any other time would hide that an earlier pass was cut short.
    if (capacities_[splat_keys] == 0) capacities_[splat_keys] = 2 * slots;
    const SplatTiles tiles{rect, ends_.zeroed(exec_, tile_count), keys_.resize(exec_, capacities_[splat_keys])};

    const Demand demand = start_counting(splat_keys);
    for_each_draw(exec_, pass, ProjectSplats{projected, tiles, demand.now, target.film.pixels != nullptr});
    exec_.exclusive_scan(tiles.ends);
    for_each_draw(exec_, uncounted(pass), ListSplats{projected.bins.read_only(), tiles});
    exec_.for_each_group(tile_count, SortTiles{tiles, spare_keys_.resize(exec_, tiles.keys.size), demand});
    if (target.with_depth()) {
      exec_.for_each_group(tile_count, BlendTiles<true>{pass, projected, tiles, target});
    } else {
      exec_.for_each_group(tile_count, BlendTiles<false>{pass, projected, tiles, target});
    }
  }

 private:
  enum List { shares, splat_keys };

  static Pass uncounted(Pass pass) { return pass.drawn = {}, pass; }

  Demand start_counting(List list) {
    std::uint64_t* const now = counters_.slice(kCounters - 1, 1);
    exec_.fill(now, 0, sizeof(*now));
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
  Span<std::uint64_t> counters_;
  std::array<std::int64_t, 2> capacities_{Exec::kPixelsPerBatch / 64, 0};
  Buffer<std::uint64_t> keys_, spare_keys_;
  Buffer<float> sums_;
  Buffer<Share> shares_;
  Buffer<ProjectedSplat<float>> splats_;
  Buffer<SplatDepth<float>> depths_;
  Buffer<SplatBin> bins_;
  Buffer<std::uint32_t> ends_;
};

}  // namespace scanlight
