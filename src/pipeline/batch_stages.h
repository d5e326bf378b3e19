// The order of a frame's stages, written once for every executor.
#pragma once

#include "light/shade.h"
#include "pipeline/illumination.h"
#include "pipeline/inquiry_stage.h"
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
  float* openness = nullptr;

  bool is_annotated() const {
    return annotations.normals != nullptr || annotations.labels != nullptr || annotations.filled != nullptr ||
           openness != nullptr;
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
             .filled = shifted(annotations.filled, 1)},
            shifted(openness, 1)};
  }
};

template <class Engine>
class BatchStages {
 public:
  explicit BatchStages(Engine& engine)
      : engine_(engine), waves_(engine, Tally::cameras), solid_(engine), shadows_(engine), inquiry_(engine.exec) {}

  /// Its plan holds the views that draw() takes.
  PassBuilder<Engine>& builder() { return waves_.builder; }

  /// Empties the plan, and decides how its views will be culled.
  void start(const RenderRequest& request) {
    waves_.choose(*request.world, request.inquiry != nullptr);
    if (request.casters != nullptr) shadows_.waves.choose(*request.casters);
    builder().plan.clear(waves_.deferred());
    builder().record = request.inquiry != nullptr ? &request.inquiry->kept : nullptr;
  }
  /// Once the engine has finished the batch.
  void finish() { waves_.finish_batch(), shadows_.waves.finish_batch(); }

  /// `lens` is the request's, scaled by `supersample`.
  void draw(const RenderRequest& request, const Lens& lens, int supersample, std::span<const Viewpoint> viewpoints,
            const BatchTarget& target) {
    const World& world = *request.world;
    PassBuilder<Engine>& builder = waves_.builder;
    const Plan& plan = builder.plan;
    waves_.start_batch(), shadows_.waves.start_batch();
    builder.load();
    const bool has_splats = plan.has(Technique::splats);
    const bool has_surfaces = plan.has(Technique::triangles) || plan.has(Technique::dots) || plan.has(Technique::discs);
    const bool shade_splats = has_splats && request.casters != nullptr && target.film.pixels != nullptr &&
                              world.takes_shadows[static_cast<int>(Technique::splats)];
    const GBuffer gbuffer = make_gbuffer(target, has_surfaces || !has_splats, target.is_annotated() || shade_splats);

    SurfaceTarget surfaces{gbuffer};
    waves_.draw_surfaces(Technique::triangles, surfaces);
    waves_.draw_surfaces(Technique::dots, surfaces);
    if (plan.has(Technique::discs)) solid_.draw(waves_, surfaces);
    if (!has_surfaces && !has_splats) engine_.exec.for_each_pixel(gbuffer.extent, ClearDepth{gbuffer});

    const Drawn drawn{lens, builder.environment(), viewpoints, gbuffer};
    Film lit = target.film;
    if (lit.pixels != nullptr && (has_surfaces || !has_splats)) {
      if (has_splats) lit = display_film(lit.extent);
      const Span<const Lamp> lamps = lamps_.share(engine_.exec, std::span<const Lamp>(builder.plan.lamps));
      const Shade shade{lens,
                        builder.environment(),
                        builder.views(),
                        lamps,
                        gbuffer,
                        lit,
                        request.light != nullptr ? request.light->gather(drawn) : GatheredLight{}};
      request.casters == nullptr ? engine_.exec.for_each_pixel(lit.extent, shade)
                                 : shade_with_shadows(shade, request, supersample, viewpoints);
    }

    const Film blended = shade_splats ? display_film(target.film.extent) : target.film;
    if (request.inquiry != nullptr) inquiry_.note_surfaces({gbuffer.extent, has_surfaces ? gbuffer.depth_m : nullptr});
    waves_.draw_splats({lit, blended, gbuffer, has_surfaces});
    if (request.inquiry != nullptr) inquiry_.answer(plan, waves_.finished_splats(), *request.inquiry);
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
    if (request.refinement.without_blended && has_surfaces) request.light->glaze(drawn, target.film);
    if (target.openness != nullptr) request.occlusion->occlude(drawn, target.openness);
    if (target.is_annotated()) {
      Annotate annotate = target.annotations;
      annotate.views = builder.views();
      annotate.gbuffer = gbuffer;
      engine_.exec.for_each(static_cast<int>(gbuffer.extent.count()), annotate);
    }
    if (!plan.surroundings.empty()) builder.prefetch(plan.surroundings);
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
                      all.gathered.from(all.gbuffer.extent, view, 0),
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
  WaveStage<Engine> waves_;
  SolidStage<Engine> solid_;
  ShadowStage<Engine> shadows_;
  InquiryStage<decltype(Engine::exec)> inquiry_;
  Buffer<Lamp> lamps_;
  Buffer<float> depth_, lit_;
  Buffer<std::uint32_t> planes_;
};

}  // namespace scanlight
