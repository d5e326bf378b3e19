// The order of a frame's stages, written once for every executor.
#pragma once

#include "light/shade.h"
#include "lod/select.h"
#include "pipeline/counters.h"
#include "pipeline/output_pool.h"
#include "pipeline/pass_builder.h"
#include "pipeline/point_budget.h"
#include "pipeline/renderer.h"
#include "splat/blend.h"
#include "surface/resolve.h"

namespace scanlight {

/// Schedule runs the hot loops: draw_surfaces, draw_splats and grow_for, as in WarpSchedule.
template <Executor Exec, class Schedule>
class Pipeline final : public Renderer {
 public:
  Pipeline(std::uint64_t host_bytes, std::optional<std::uint64_t> device_bytes)
      : builder_(exec_, host_bytes, device_bytes.value_or(exec_.spare_bytes() / 2)), schedule_(exec_) {}

  std::string name() const override { return exec_.name(); }
  void download(void* target, const void* source, std::size_t bytes) override { exec_.download(target, source, bytes); }

  RenderResult render(const RenderRequest& request) override {
    const std::unique_ptr<Residency, void (*)(Residency*)> settle(&builder_.residency(),
                                                                  [](Residency* r) { r->settle(); });
    builder_.start_frame(*request.world);
    const std::uint64_t pages_before = builder_.residency().pages_read();
    const Extent extent{request.lens.width, request.lens.height, static_cast<int>(request.world_from_cameras.size())};
    RenderResult result;
    result.views.resize(extent.layers);
    for (int view = 0; view < extent.layers; ++view) result.views[view].pixel_error = pixel_error_of(request, view);

    Film film{extent, request.color == ColorFormat::linear ? Film::Encoding::linear : Film::Encoding::srgb8};
    if (request.color != ColorFormat::none) {
      result.color = outputs_.take(exec_, extent.count() * 3 * (film.is_linear() ? sizeof(float) : 1));
      film.pixels = result.color.get();
    }
    if (request.depth) result.depth = outputs_.take(exec_, extent.count() * sizeof(float));
    auto* const depth_m = static_cast<float*>(result.depth.get());

    if (request.supersample == 1 || film.pixels == nullptr) {
      draw_views(request, 1, film, depth_m, result);
    } else {
      // Depths do not average, and no sample of an even grid lies at the pixel's centre: depth is drawn on its own.
      if (depth_m != nullptr) draw_views(request, 1, {extent}, depth_m, result);
      draw_views(request, request.supersample, film, nullptr, result);
    }
    builder_.residency().settle();
    result.pages_read = builder_.residency().pages_read() - pages_before;
    result.resident_bytes = builder_.residency().resident_bytes();
    return result;
  }

 private:
  float pixel_error_of(const RenderRequest& request, int view) {
    if (!request.point_budget) return request.pixel_error;
    const Lens lens = request.lens.scaled(request.supersample);
    return fit_point_budget(request.pixel_error, *request.point_budget, lens, [&](float pixel_error) {
      plan_.clear();
      plan_.add_view(*request.world, lens, request.refinement, {request.world_from_cameras[view], pixel_error});
      plan_.keep_only(Kind::points);
      counters_.reset(exec_, 1, 0);
      for (const PassPlan& plan : builder_.divide(plan_, lens, request.refinement)) {
        const Pass pass = counted(plan);
        exec_.for_each(pass.candidate_count, CountSelected{pass});
      }
      counters_.read(exec_);
      return counters_.drawn_read(Kind::points, 0);
    });
  }

  /// Takes as many views at a time as keep the processor busy without needing much working memory.
  void draw_views(const RenderRequest& request, int supersample, const Film& film, float* depth_m,
                  RenderResult& result) {
    const Lens lens = request.lens.scaled(supersample);
    const std::int64_t samples = std::int64_t{lens.width} * lens.height;
    for (int first = 0, end = 0; first < film.extent.layers; first = end) {
      plan_.clear();
      do {
        plan_.add_view(*request.world, lens, request.refinement,
                       {request.world_from_cameras[end], result.views[end].pixel_error});
      } while (++end < film.extent.layers && (end - first + 1) * samples <= Exec::kPixelsPerBatch &&
               plan_.splat_bytes() * (end - first + 1) / (end - first) < builder_.residency().bytes_per_pass() / 8);

      const Film part = film.layers(first, end - first);
      const Extent extent{lens.width, lens.height, end - first};
      const Film target = supersample == 1
                              ? part
                              : Film{extent, Film::Encoding::linear, samples_.resize(exec_, 3 * extent.count()).data};
      while (!draw_batch(request, lens, target, depth_m == nullptr ? nullptr : depth_m + first * samples, result)) {
      }
      if (supersample > 1) {
        exec_.for_each_pixel(part.extent, Downsample{target, part, supersample});
        exec_.finish();
      }
      for (int view = first; view < end; ++view) {
        for (const Kind kind : {Kind::points, Kind::splats, Kind::mesh}) {
          result.views[view].drawn[static_cast<int>(kind)] = counters_.drawn_read(kind, view - first);
        }
      }
    }
  }

  /// Draws the views of plan_. Returns false if a list was too short, having grown it.
  bool draw_batch(const RenderRequest& request, const Lens& lens, const Film& film, float* depth_m,
                  RenderResult& result) {
    const std::span<const PassPlan> passes = builder_.divide(plan_, lens, request.refinement);
    const int count = static_cast<int>(passes.size());
    const auto surfaces = static_cast<int>(std::ranges::find(passes, Kind::splats, &PassPlan::kind) - passes.begin());
    const Environment& environment = request.world->environment;
    const Extent extent = film.extent;
    counters_.reset(exec_, extent.layers, count);

    SplatTarget splats{environment, {}, film, depth_m, surfaces > 0};
    if (surfaces > 0 || count == 0) {
      const GBuffer gbuffer = make_gbuffer(extent, depth_m, film.pixels != nullptr);
      if (count == 0) exec_.for_each_pixel(extent, ClearDepth{gbuffer});
      for (int i = 0; i < surfaces; ++i)
        schedule_.draw_surfaces(counted(passes[i]), {gbuffer, i == 0}, counters_.demand(i));
      splats.depth_m = gbuffer.depth_m;
      if (film.pixels != nullptr) {
        splats.surfaces = surfaces == count
                              ? film
                              : Film{extent, Film::Encoding::display, lit_.resize(exec_, 3 * extent.count()).data};
        exec_.for_each_pixel(extent, Shade{lens, environment, builder_.views(), gbuffer, splats.surfaces});
      }
    }
    for (int i = surfaces; i < count; ++i) schedule_.draw_splats(counted(passes[i]), splats, counters_.demand(i));

    counters_.read(exec_);
    bool complete = true;
    for (int i = 0; i < count; ++i)
      complete = !schedule_.grow_for(passes[i].kind, counters_.demand_read(i)) && complete;
    result.passes += count;
    return complete;
  }

  Pass counted(const PassPlan& plan) {
    Pass pass = builder_.build(plan);
    pass.drawn = counters_.drawn(plan.kind);
    return pass;
  }

  GBuffer make_gbuffer(const Extent& extent, float* depth_m, bool with_color) {
    const std::int64_t size = extent.count();
    GBuffer gbuffer{extent, depth_m != nullptr ? depth_m : depth_.resize(exec_, size).data};
    if (!with_color) return gbuffer;
    std::uint32_t* const planes = planes_.resize(exec_, 4 * size).data;
    return {extent, gbuffer.depth_m, planes, planes + size, {planes + 2 * size, planes + 3 * size}};
  }

  Exec exec_;
  PassBuilder<Exec> builder_;
  Schedule schedule_;
  Plan plan_;
  Counters counters_;
  OutputPool outputs_;
  Buffer<float> depth_, lit_, samples_;
  Buffer<std::uint32_t> planes_;
};

}  // namespace scanlight
