// The order of a frame's stages, written once for every executor.
#pragma once

#include <algorithm>

#include "light/shade.h"
#include "pipeline/renderer.h"
#include "pipeline/shadow_stage.h"
#include "pipeline/solid_stage.h"
#include "splat/shadows.h"
#include "surface/annotate.h"

namespace scanlight {

/// Where the pictures of a batch go. Any part may be null.
struct BatchTarget {
  Film film;
  float* depth_m = nullptr;
  Annotate annotations;  ///< Its three outputs.

  bool is_annotated() const {
    return annotations.normals != nullptr || annotations.labels != nullptr || annotations.filled != nullptr;
  }

  BatchTarget layers(int first, int count) const {
    const std::int64_t pixel = std::int64_t{first} * film.extent.width * film.extent.height;
    const auto shifted = [&](auto* values, int channels) {
      return values == nullptr ? values : values + channels * pixel;
    };
    return {film.layers(first, count),
            shifted(depth_m, 1),
            {.normals = shifted(annotations.normals, 3),
             .labels = shifted(annotations.labels, 1),
             .filled = shifted(annotations.filled, 1)}};
  }
};

template <class Engine>
class BatchStages {
 public:
  /// Its plan holds the views that draw() takes.
  PassBuilder<Engine> builder;

  explicit BatchStages(Engine& engine) : builder(engine, true), engine_(engine), solid_(engine), shadows_(engine) {}

  /// `lens` is the request's, scaled by `supersample`.
  void draw(const RenderRequest& request, const Lens& lens, int supersample, std::span<const Viewpoint> viewpoints,
            const BatchTarget& target) {
    const World& world = *request.world;
    builder.load(world, lens, request.refinement);
    const bool has_splats = builder.has(Technique::splats);
    const bool has_surfaces =
        builder.has(Technique::triangles) || builder.has(Technique::dots) || builder.has(Technique::discs);
    const auto takes_shadows = [](const Instance& instance) {
      return instance.appearance.technique == Technique::splats && instance.appearance.lighting != Lighting::unlit;
    };
    const bool shade_splats = has_splats && request.casters != nullptr && target.film.pixels != nullptr &&
                              std::ranges::any_of(world.instances, takes_shadows);
    const GBuffer gbuffer = make_gbuffer(target, has_surfaces || !has_splats, target.is_annotated() || shade_splats);

    bool empty = true;
    for (const Technique technique : {Technique::triangles, Technique::dots}) {
      builder.for_each_pass(technique, [&](const Pass& pass, bool, bool) {
        engine_.schedule.draw_surfaces(pass, {gbuffer, std::exchange(empty, false)});
      });
    }
    if (builder.has(Technique::discs)) solid_.draw(builder, world, lens, {gbuffer, empty});
    if (!has_surfaces && !has_splats) engine_.exec.for_each_pixel(gbuffer.extent, ClearDepth{gbuffer});

    Film lit = target.film;
    if (lit.pixels != nullptr && (has_surfaces || !has_splats)) {
      if (has_splats) lit = display_film(lit.extent);
      const Span<const Lamp> lamps = lamps_.share(engine_.exec, std::span<const Lamp>(builder.plan.lamps));
      const Shade shade{lens, builder.environment(), builder.views(), lamps, gbuffer, lit};
      request.casters == nullptr ? engine_.exec.for_each_pixel(lit.extent, shade)
                                 : shade_with_shadows(shade, request, supersample, viewpoints);
    }

    const Film blended = shade_splats ? display_film(target.film.extent) : target.film;
    builder.for_each_pass(Technique::splats, [&](const Pass& pass, bool, bool) {
      engine_.schedule.draw_splats(pass, {lit, blended, gbuffer, has_surfaces});
    });
    for (int view = 0; shade_splats && view < std::ssize(viewpoints); ++view) {
      const GBuffer picture = gbuffer.from(view, 0);
      const float texel_px = request.shadow_texel_px * static_cast<float>(supersample);
      const ShadeSplats shade{lens,
                              world.environment,
                              {builder.views().slice(view, 1), 1},
                              picture,
                              blended.layers(view, 1),
                              target.film.layers(view, 1),
                              shadows_.draw(*request.casters, lens, viewpoints[view], texel_px, picture)};
      engine_.exec.for_each_pixel(shade.film.extent, shade);
    }
    if (target.is_annotated()) {
      Annotate annotate = target.annotations;
      annotate.views = builder.views();
      annotate.gbuffer = gbuffer;
      engine_.exec.for_each(static_cast<int>(gbuffer.extent.count()), annotate);
    }
    builder.prefetch_surroundings();
  }

 private:
  /// Each view has shadow maps of its own.
  void shade_with_shadows(const Shade& all, const RenderRequest& request, int supersample,
                          std::span<const Viewpoint> viewpoints) {
    const std::int64_t lamps = all.lamps.size / all.views.size;
    for (int view = 0; view < std::ssize(viewpoints); ++view) {
      const GBuffer picture = all.gbuffer.from(view, 0);
      const Shade one{all.lens,
                      all.environment,
                      {all.views.slice(view, 1), 1},
                      {all.lamps.slice(view * lamps, lamps), lamps},
                      picture,
                      all.film.layers(view, 1),
                      shadows_.draw(*request.casters, all.lens, viewpoints[view],
                                    request.shadow_texel_px * static_cast<float>(supersample), picture)};
      engine_.exec.for_each_pixel(one.film.extent, one);
    }
  }

  /// The one that splats blend over; they may blend into it too.
  Film display_film(const Extent& extent) {
    return {extent, Film::Encoding::display, lit_.resize(engine_.exec, 3 * extent.count()).data};
  }

  GBuffer make_gbuffer(const BatchTarget& target, bool for_surfaces, bool with_tags) {
    const std::int64_t size = target.film.extent.count();
    GBuffer gbuffer{target.film.extent, target.depth_m};
    if (gbuffer.depth_m == nullptr && (for_surfaces || with_tags))
      gbuffer.depth_m = depth_.resize(engine_.exec, size).data;
    if (!with_tags && (target.film.pixels == nullptr || !for_surfaces)) return gbuffer;
    std::uint32_t* const planes = planes_.resize(engine_.exec, (with_tags ? 5 : 4) * size).data;
    return {gbuffer.extent,
            gbuffer.depth_m,
            planes,
            planes + size,
            {planes + 2 * size, planes + 3 * size},
            with_tags ? planes + 4 * size : nullptr};
  }

  Engine& engine_;
  SolidStage<Engine> solid_;
  ShadowStage<Engine> shadows_;
  Buffer<Lamp> lamps_;
  Buffer<float> depth_, lit_;
  Buffer<std::uint32_t> planes_;
};

}  // namespace scanlight
