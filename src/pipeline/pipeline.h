// A Renderer on any executor: it divides a request into batches.
#pragma once

#include <algorithm>

#include "lod/select.h"
#include "pipeline/batch_stages.h"
#include "pipeline/budget.h"
#include "pipeline/engine.h"
#include "pipeline/output_pool.h"
#include "pipeline/sensors.h"

namespace scanlight {

template <Executor Exec, class Schedule>
class Pipeline final : public Renderer {
 public:
  Pipeline(std::uint64_t host_bytes, std::optional<std::uint64_t> device_bytes) : engine_(host_bytes, device_bytes) {}

  std::string name() const override { return engine_.exec.name(); }
  void download(void* target, const void* source, std::size_t bytes) override {
    engine_.exec.download(target, source, bytes);
  }

  std::shared_ptr<void> take(std::size_t bytes) override { return outputs_.take(engine_.exec, bytes); }
  void wait_for_stream(std::uintptr_t stream) noexcept override {
    if constexpr (requires { engine_.exec.wait_for(stream); }) engine_.exec.wait_for(stream);
  }
  void watch([[maybe_unused]] const std::atomic<bool>* abandon) override {
    if constexpr (requires { engine_.exec.abandon; }) engine_.exec.abandon = abandon;
  }
  Sensors& sensors() override { return *sensors_; }
  std::shared_ptr<LightCache> make_light_cache() override {
    return scanlight::make_light_cache(engine_.exec, engine_.residency);
  }

  RenderResult render(const RenderRequest& request) override {
    Residency& residency = engine_.residency;
    const std::unique_ptr<Residency, decltype([](Residency* r) { r->settle(); })> settle_on_failure(&residency);
    residency.start_frame(request.wait_for_pages);
    engine_.live.start_frame();
    const std::uint64_t pages_before = residency.pages_read();
    viewpoints_.clear();
    for (const Affine3d& pose : request.world_from_cameras)
      viewpoints_.push_back({pose, pixel_error_of(request, pose)});
    engine_.passes = 0;

    RenderResult result{.views = std::vector<ViewReport>(viewpoints_.size())};
    const PicturePlanes& out = request.pictures;
    const BatchTarget target{
        out.film, out.depth_m, {.normals = out.normals, .labels = out.labels, .filled = out.filled}, out.openness};
    if (request.supersample == 1 || target.film.pixels == nullptr) {
      draw_views(request, 1, target, result);
    } else {
      // Only colour averages, and no sample of an even grid lies at the pixel's centre: the rest is drawn on its own.
      if (target.depth_m != nullptr || target.is_annotated())
        draw_views(request, 1, {{target.film.extent}, target.depth_m, target.annotations, target.openness}, result);
      draw_views(request, request.supersample, {target.film}, result);
    }
    residency.settle();
    result.splats_over_capacity = engine_.live.finish_frame();
    result.pages_pending = residency.send_wishes();
    result.passes = engine_.passes;
    result.pages_read = residency.pages_read() - pages_before;
    result.resident_bytes = residency.resident_bytes();
    return result;
  }

 private:
  float pixel_error_of(const RenderRequest& request, const Affine3d& pose) {
    float error = request.pixel_error;
    if (request.point_budget)
      error = fit(request, pose, error, *request.point_budget, {Technique::dots, Technique::discs});
    return request.splat_budget ? fit(request, pose, error, *request.splat_budget, {Technique::splats}) : error;
  }

  float fit(const RenderRequest& request, const Affine3d& pose, float wanted, std::uint64_t budget,
            std::initializer_list<Technique> techniques) {
    const Lens lens = request.lens.scaled(request.supersample);
    engine_.live.refresh(*request.world, pose);
    return fit_budget(wanted, budget, lens, [&](float pixel_error) {
      auto& builder = stages_.builder();
      builder.record = nullptr;
      builder.plan.clear();
      builder.plan.add_view(*request.world, lens, request.refinement, {pose, pixel_error});
      engine_.start_batch(1);
      builder.load();
      for (const Technique technique : techniques) {
        builder.for_each_pass(technique, [&](const Pass& pass, bool, bool) {
          engine_.exec.for_each(pass.candidate_count, CountSelected{pass});
        });
      }
      engine_.finish_batch();
      std::uint64_t count = 0;
      for (const Technique technique : techniques) count += engine_.selected(Tally::cameras, technique).primitives;
      return count;
    });
  }

  /// Takes as many views at a time as keep the processor busy without needing much working memory.
  void draw_views(const RenderRequest& request, int supersample, const BatchTarget& target, RenderResult& result) {
    const Lens lens = request.lens.scaled(supersample);
    const std::int64_t samples = std::int64_t{lens.width} * lens.height;
    Plan& plan = stages_.builder().plan;
    const auto varies = [](const World& world) {
      return std::ranges::any_of(world.live, [&](int i) { return world.instances[i].live->per_view; });
    };
    const bool one_by_one = varies(*request.world) || (request.casters != nullptr && varies(*request.casters));
    for (int first = 0, count = 0; first < std::ssize(viewpoints_); first += count) {
      stages_.start(request);
      count = 0;
      do {
        plan.add_view(*request.world, lens, request.refinement, viewpoints_[first + count++]);
      } while (!one_by_one && first + count < std::ssize(viewpoints_) &&
               (count + 1) * samples <= Exec::kPixelsPerBatch &&
               plan.splat_bytes() * (count + 1) / count <
                   engine_.residency.bytes_per_pass() / (Exec::kSharesHostMemory ? 32 : 2));

      engine_.live.refresh(*request.world, viewpoints_[first].world_from_camera);
      if (request.casters != nullptr) engine_.live.refresh(*request.casters, viewpoints_[first].world_from_camera);
      const BatchTarget part = target.layers(first, count);
      const Extent extent{lens.width, lens.height, count};
      const BatchTarget drawn =
          supersample == 1
              ? part
              : BatchTarget{{extent, Film::Encoding::linear, samples_.resize(engine_.exec, 3 * extent.count()).data}};
      do {
        engine_.start_batch(count);
        stages_.draw(request, lens, supersample, std::span(viewpoints_).subspan(first, count), drawn);
        if (supersample > 1)
          engine_.exec.for_each_pixel(part.film.extent, Downsample{drawn.film, part.film, supersample});
      } while (!engine_.finish_batch());
      stages_.finish();

      for (int view = 0; view < count; ++view) {
        ViewReport& report = result.views[first + view];
        report.pixel_error = viewpoints_[first + view].pixel_error;
        report.culled = {};
        for (int i = 0; i < kTechniques; ++i) {
          const Selected selected = engine_.selected(Tally::cameras, static_cast<Technique>(i), view);
          report.drawn[i] = selected.primitives;
          (report.culled += selected.culled) += plan.walk(static_cast<Technique>(i)).culled[view];
        }
      }
    }
  }

  Engine<Exec, Schedule> engine_;
  BatchStages<Engine<Exec, Schedule>> stages_{engine_};
  OutputPool outputs_;
  std::unique_ptr<Sensors> sensors_ = make_sensors(engine_.exec, engine_.residency);
  std::vector<Viewpoint> viewpoints_;
  Buffer<float> samples_;
};

}  // namespace scanlight
