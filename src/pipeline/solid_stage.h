// Solid points: discs into a layer of their own, a pyramid over it, then filling and merging.
#pragma once

#include "pipeline/wave_stage.h"
#include "surface/merge_solid.h"

namespace scanlight {

template <class Engine>
class SolidStage {
 public:
  explicit SolidStage(Engine& engine) : engine_(engine) {}

  void draw(WaveStage<Engine>& waves, const SurfaceTarget& target) {
    const PassBuilder<Engine>& builder = waves.builder;
    const World& world = *builder.plan.world;
    const Lens lens = lens_for(Technique::discs, world, builder.plan.lens);
    const Extent extent{lens.width, lens.height, target.gbuffer.extent.layers};
    const GBuffer layer = make_planes(layer_, extent, extent.count());
    waves.draw_discs(layer, target);

    // Four levels reach across the holes that can be found; a forced fill may have to reach across the picture.
    const SolidOptions& options = world.solid;
    const int all_levels = std::bit_width(static_cast<unsigned>(max(lens.width, lens.height)));
    const Pyramid pyramid = pull(pyramid_, lens, builder.views(), layer, options.hole_size > 0 ? 4 : 0, false);
    const Pyramid ground = pull(ground_, lens, builder.views(), layer, options.force_fill ? all_levels : 0, true);
    engine_.exec.for_each_pixel(target.gbuffer.extent,
                                MergeSolid{lens, options, builder.views(), layer, pyramid, ground, target});
  }

 private:
  GBuffer make_planes(Buffer<std::uint32_t>& buffer, const Extent& extent, std::int64_t size) {
    constexpr int kPadding = Neighbourhood<int>::kPadding;
    std::uint32_t* const words = buffer.resize(engine_.exec, 4 * size + 2 * kPadding).data + kPadding;
    return {.extent = extent,
            .depth_m = reinterpret_cast<float*>(words),
            .albedo = words + size,
            .normal = words + 2 * size,
            .tag = words + 3 * size};
  }

  Pyramid pull(Buffer<std::uint32_t>& buffer, const Lens& lens, Span<const View> views, const GBuffer& layer,
               int levels, bool ground) {
    const Pyramid pyramid{make_planes(buffer, layer.extent, Pyramid::size(layer.extent, levels)), levels};
    for (int level = 0; level < levels; ++level) {
      const GBuffer coarse = pyramid.level(level + 1);
      engine_.exec.for_each_pixel(coarse.extent,
                                  Pull{lens, views, level == 0 ? layer : pyramid.level(level), coarse, level, ground});
    }
    return pyramid;
  }

  Engine& engine_;
  Buffer<std::uint32_t> layer_, pyramid_, ground_;
};

}  // namespace scanlight
