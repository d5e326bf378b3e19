// How the hot loops run on an executor with warps. backend/cpu/tile_schedule.h is its counterpart.
#pragma once

#include "base/fail.h"
#include "raster/warp_points.h"
#include "raster/warp_triangles.h"
#include "splat/warp_blend.h"
#include "splat/warp_sort.h"
#include "surface/resolve.h"

namespace scanlight {

template <Executor Exec>
class WarpSchedule {
 public:
  explicit WarpSchedule(Exec& exec) : exec_(exec) {}

  /// A pass counts in `demand` how long a list it needs.
  void draw_surfaces(const Pass& pass, const SurfaceTarget& target, std::uint64_t* demand) {
    const Extent extent = target.gbuffer.extent;
    const VisibilityBuffer visibility{keys_.resize(exec_, extent.count()), extent};
    exec_.for_each_pixel(extent, StartVisibility{visibility, target});
    if (pass.kind == Kind::points) {
      for_each_draw(exec_, pass, DrawPoints{visibility});
      exec_.for_each_pixel(extent, Resolve<Kind::points>{pass, visibility, target.gbuffer});
    } else {
      const TriangleQueue queue{shares_.resize(exec_, share_capacity_), reinterpret_cast<std::uint32_t*>(demand)};
      for_each_draw(exec_, pass, DrawSmallTriangles{visibility, queue});
      exec_.for_each_group(Exec::kResidentGroups, DrawLargeTriangles{pass, visibility, queue});
      exec_.for_each_pixel(extent, Resolve<Kind::mesh>{pass, visibility, target.gbuffer});
    }
  }

  void draw_splats(const Pass& pass, const SplatTarget& target, std::uint64_t* demand) {
    const std::int64_t slots = std::int64_t{pass.candidate_count} * kMaxClusterSize;
    const bool with_depth = target.depth_m != nullptr;
    const ProjectedSplats projected{splats_.resize(exec_, slots), depths_.resize(exec_, with_depth ? slots : 0),
                                    bins_.resize(exec_, slots)};
    const Rect rect = pass.window.tiles(SplatTiles::kBits, SplatTiles::kBits);
    const int tile_count = rect.area() * static_cast<int>(pass.views.size);
    key_capacity_ = max(key_capacity_, slots);
    const SplatTiles tiles{rect, ends_.zeroed(exec_, tile_count), keys_.resize(exec_, key_capacity_)};

    for_each_draw(exec_, pass, ProjectSplats{projected, tiles, demand, target.film.pixels != nullptr});
    exec_.exclusive_scan(tiles.ends);
    Pass uncounted = pass;
    uncounted.drawn = {};
    for_each_draw(exec_, uncounted, ListSplats{projected.bins.read_only(), tiles});
    exec_.for_each_group(tile_count, SortTiles{tiles, spare_keys_.resize(exec_, key_capacity_)});
    if (with_depth) {
      exec_.for_each_group(tile_count, BlendTiles<true>{pass, projected, tiles, target});
    } else {
      exec_.for_each_group(tile_count, BlendTiles<false>{pass, projected, tiles, target});
    }
  }

  /// Makes room for a pass's demand. If that took growing, the pass was cut short and must be drawn again.
  bool grow_for(Kind kind, std::uint64_t demand) {
    constexpr std::uint64_t kLongestList = 3'000'000'000;
    std::int64_t& capacity = kind == Kind::splats ? key_capacity_ : share_capacity_;
    if (demand <= static_cast<std::uint64_t>(capacity)) return false;
    if (demand > kLongestList) {
      fail("the splats in view cover {} billion tiles, and the limit is 3. Render a smaller picture.",
           demand / 1'000'000'000);
    }
    capacity = static_cast<std::int64_t>(demand + demand / 4);
    return true;
  }

 private:
  Exec& exec_;
  std::int64_t share_capacity_ = 64, key_capacity_ = 0;
  Buffer<std::uint64_t> keys_, spare_keys_;
  Buffer<TriangleShare> shares_;
  Buffer<ProjectedSplat<float>> splats_;
  Buffer<SplatDepth<float>> depths_;
  Buffer<SplatBin> bins_;
  Buffer<std::uint32_t> ends_;
};

}  // namespace scanlight
