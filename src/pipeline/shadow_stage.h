// A shadow map is a view like any other, of depth alone, with its own selection.
#pragma once

#include "light/cascades.h"
#include "pipeline/wave_stage.h"

namespace scanlight {

template <class Engine>
class ShadowStage {
 public:
  WaveStage<Engine> waves;

  explicit ShadowStage(Engine& engine) : waves(engine, Tally::shadows), engine_(engine) {}

  /// The maps for what one picture shows. They hold until the next call.
  ShadowMaps draw(const World& casters, const Lens& lens, const Viewpoint& viewpoint, float texel_px,
                  const GBuffer& picture) {
    // Discs are pushed away from the sun by a share of their size, which hides an error this large.
    constexpr float kTexelsPerPixelOfError = 2;
    CascadeLayout layout =
        lay_out_cascades(casters, lens, viewpoint.world_from_camera, texel_px, depth_ranges(picture));
    std::int64_t texels = 0;
    for (const SunView& view : layout.views) texels += std::int64_t{view.lens.width} * view.lens.height;
    float* depths_m = maps_.resize(engine_.exec, texels).data;

    for (const SunView& view : layout.views) {
      const GBuffer map{{view.lens.width, view.lens.height}, depths_m};
      Plan& plan = waves.builder.plan;
      plan.clear(waves.deferred());
      plan.add_view(casters, view.lens, {}, {view.world_from_camera, viewpoint.pixel_error * kTexelsPerPixelOfError});
      if (!plan.has(Technique::triangles) && !plan.has(Technique::discs) && !plan.has(Technique::splats)) continue;
      waves.builder.load();
      SurfaceTarget target{map};
      waves.draw_surfaces(Technique::triangles, target);
      waves.draw_surfaces(Technique::discs, target);
      waves.draw_splats({.gbuffer = map, .over_surfaces = !target.first_pass});
      layout.maps.cascades[view.cascade].depths_m = depths_m;
      depths_m += map.extent.count();
    }
    return layout.maps;
  }

 private:
  /// Waits for the picture.
  std::span<const DepthRange> depth_ranges(const GBuffer& picture) {
    auto& exec = engine_.exec;
    const Extent columns{picture.extent.width, ceil_div(picture.extent.height, DepthRange::kBlock)};
    float* const values = columns_.resize(exec, 2 * columns.count()).data;
    const ColumnDepths by_column{picture, values, values + columns.count()};
    ranges_.resize(std::int64_t{ceil_div(columns.width, DepthRange::kBlock)} * columns.height);
    const Span<DepthRange> blocks = blocks_.resize(exec, std::ssize(ranges_));
    exec.for_each_pixel(columns, by_column);
    exec.for_each(static_cast<int>(blocks.size), BlockDepths{by_column, blocks});
    exec.download(ranges_.data(), blocks.data, ranges_.size() * sizeof(DepthRange));
    return ranges_;
  }

  Engine& engine_;
  std::vector<DepthRange> ranges_;
  Buffer<float> maps_, columns_;
  Buffer<DepthRange> blocks_;
};

}  // namespace scanlight
