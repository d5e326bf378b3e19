// A shadow map is a view like any other, of depth alone, with its own selection.
#pragma once

#include "light/cascades.h"
#include "pipeline/pass_builder.h"
#include "splat/blend.h"
#include "surface/resolve.h"

namespace scanlight {

template <class Engine>
class ShadowStage {
 public:
  explicit ShadowStage(Engine& engine) : engine_(engine), builder_(engine, false) {}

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
      builder_.plan.clear();
      builder_.plan.add_view(casters, view.lens, {},
                             {view.world_from_camera, viewpoint.pixel_error * kTexelsPerPixelOfError});
      if (builder_.plan.placements.empty()) continue;
      builder_.load(casters, view.lens, {});
      bool empty = true;
      for (const Technique technique : {Technique::triangles, Technique::discs}) {
        builder_.for_each_pass(technique, [&](const Pass& pass, bool, bool) {
          engine_.schedule.draw_surfaces(pass, {map, std::exchange(empty, false)});
        });
      }
      builder_.for_each_pass(Technique::splats, [&](const Pass& pass, bool, bool) {
        engine_.schedule.draw_splats(pass, {.gbuffer = map, .over_surfaces = !empty});
      });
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
  PassBuilder<Engine> builder_;
  std::vector<DepthRange> ranges_;
  Buffer<float> maps_, columns_;
  Buffer<DepthRange> blocks_;
};

}  // namespace scanlight
