// The order of the stages of bounce light, written once for every executor.
#pragma once

#include "bleed/bounce.h"
#include "bleed/fences.h"
#include "bleed/pixels.h"
#include "bleed/sky_map.h"
#include "pipeline/light_cache.h"
#include "scene/place.h"
#include "stream/residency.h"

namespace scanlight {

template <Executor Exec>
class LightStages final : public LightCache {
 public:
  LightStages(Exec& exec, Residency& residency) : exec_(exec), residency_(residency) {}

  std::uint64_t budget_bytes() const override { return residency_.bytes_per_pass(); }
  void forget() override { geometry_ = nullptr; }

  void set_geometry(std::shared_ptr<const bleed::Geometry> geometry) override {
    geometry_ = std::move(geometry);
    const bleed::Geometry& g = *geometry_;
    residency_.start_frame();
    tables_.clear();
    for (const std::shared_ptr<const Page>& table : g.tables) tables_.push_back({residency_.table(table)});
    const Span<bleed::Branch> branches = branches_.resize(exec_, std::ssize(g.branches));
    exec_.upload(branches.data, g.branches.data(), std::span(g.branches).size_bytes());
    const Span<bleed::Fences> fences = fences_.resize(exec_, sides());
    harmonics_ = harmonics_buffer_.resize(exec_, g.harmonics);
    summed_ = share(summed_buffer_, g.summed);
    emitters_ = {share(emitter_buffer_, g.emitters), g.emitter_samples, g.samples_per_power};
    lit_.field = {
        share(surfels_, g.surfels),
        branches.read_only(),
        share(receivers_, g.receivers),
        fences.read_only(),
        harmonics_.read_only(),
        {share(nodes_, g.nodes), share(shapes_, g.shapes), share(coats_, g.coats), share(table_buffer_, tables_)},
        g.cell_m,
        g.depth,
        g.has_discs(),
        g.map};
    for_each_receiver(bleed::FindFences{{}, lit_.field, fences});
    for_each_level([&](Span<const int> level) { return bleed::MarkFenced{lit_.field, level, branches}; });
    occlusion_m_.reset();
  }

  void light(const LightRequest& request) override {
    const World& world = *request.world;
    const Affine3d world_from_field{{}, geometry_->origin_m};
    lamps_.clear();
    for (const Light& light : world.lights) lamps_.push_back(make_lamp(light, world_from_field));
    const bool has_sun = world.environment.sunlight != Vec3f{};
    if (has_sun)
      lamps_.push_back(
          {.direction = cast<float>(-world.towards_sun), .color = world.environment.sunlight, .distant = true});
    lit_.lamps = {share(lamp_buffer_, lamps_), request.shadows, has_sun};
    lit_.axes = make_view(world, world_from_field, 0);

    radiances_ = radiance_buffer_.resize(exec_, lit_.field.link_count());
    std::vector<std::uint32_t> sky = bleed::make_sky_map(lit_.field.map, world, request.sky);
    sky.insert(sky.begin(), 0);
    exec_.upload(radiances_.data, sky.data(), sky.size() * sizeof(sky[0]));
    const Span<bleed::StoredLight> result = result_.resize(exec_, sides());
    lit_.radiances = radiances_.read_only(), lit_.lights = result.read_only();
    const Span<Vec3f> direct = request.bounces == 0 ? Span<Vec3f>() : direct_.resize(exec_, sides());
    if (request.bounces > 0) for_each_receiver(bleed::LightSurfels{{}, lit_.field, lit_.lamps, direct});

    if (request.known.empty()) {
      bounce(request, direct.read_only(), result);
    } else {
      exec_.upload(result.data, request.known.data(), request.known.size_bytes());
    }
    radiate(direct.read_only(), lit_.lights, {});
    exec_.finish();
  }

  GatheredLight gather(const Drawn& drawn) override {
    const Extent& extent = drawn.gbuffer.extent;
    std::uint32_t* const words = gathered_.resize(exec_, 2 * extent.count()).data;
    const GatheredLight out{{words, words + extent.count()}, traces_sun};
    if (geometry_->receivers.empty()) return {};
    std::uint32_t* const reflected =
        geometry_->has_smooth ? reflected_.resize(exec_, std::int64_t{extent.width} * extent.height).data : nullptr;
    for_each_view(drawn, [&](const bleed::OverPicture& picture, int view) {
      if (reflected != nullptr) {
        bleed::ReflectPixels reflect{picture, {}, reflected};
        for (int i = 0; i < bleed::ReflectPixels::kDirections; ++i) {
          const float angle = 2.3999632F * to_float(i);
          reflect.turns[i] = {std::cos(angle), std::sin(angle)};
        }
        exec_.for_each_pixel({extent.width, extent.height}, reflect);
      }
      return bleed::LightPixels{picture, reflected, out.from(extent, view, 0)};
    });
    return out;
  }

  bool glazes() const override { return geometry_->has_glass && geometry_->has_all_glass; }
  void glaze(const Drawn& drawn, const Film& film) override {
    for_each_view(drawn, [&](const bleed::OverPicture& picture, int view) {
      return bleed::GlazePixels{picture, film.layers(view, 1)};
    });
  }

  void occlude(const Drawn& drawn, float* openness) override {
    const std::int64_t size = std::int64_t{drawn.lens.width} * drawn.lens.height;
    for_each_view(drawn, [&](const bleed::OverPicture& picture, int view) {
      return bleed::OccludePixels{picture, openness + view * size};
    });
  }

  std::vector<bleed::StoredLight> lights() override { return download(lit_.lights); }

  std::vector<Vec3f> radiances() override {
    const std::int64_t count = bleed::kSides * lit_.field.surfels.size;
    std::vector<Vec3f> unpacked;
    for (const std::uint32_t word :
         download<std::uint32_t>({radiances_.slice(lit_.field.surfel_link(0, 0), count), count}))
      unpacked.push_back(bleed::unpack_radiance(static_cast<int>(word)));
    return unpacked;
  }

  std::vector<Vec3f> light_at(std::span<const bleed::Probe> probes) override {
    if (probes.empty() || geometry_->receivers.empty()) return std::vector<Vec3f>(bleed::kSides * probes.size());
    const Span<Vec3f> both = probe_sides_.resize(exec_, bleed::kSides * std::ssize(probes));
    exec_.for_each_pixel(
        {bleed::LightProbes::kWidth, ceil_div(static_cast<int>(probes.size()), bleed::LightProbes::kWidth)},
        bleed::LightProbes{lit_, probes_.share(exec_, probes), both});
    return download(both.read_only());
  }

 private:
  std::int64_t sides() const { return bleed::kSides * std::ssize(geometry_->receivers); }
  Extent rows() const {
    return {bleed::kRowSize, ceil_div(static_cast<int>(geometry_->receivers.size()), bleed::kRowSize)};
  }

  template <class T>
  Span<const T> share(Buffer<T>& buffer, const std::vector<T>& values) {
    return values.empty() ? Span<const T>() : buffer.share(exec_, std::span<const T>(values));
  }
  template <class T>
  std::vector<T> download(Span<const T> values) {
    std::vector<T> copy(values.size);
    if (!copy.empty()) exec_.download(copy.data(), values.data, copy.size() * sizeof(T));
    return copy;
  }

  template <class Kernel>
  void for_each_receiver(const Kernel& kernel) {
    if (!geometry_->receivers.empty()) exec_.for_each_pixel(rows(), kernel);
  }

  /// Runs kernel_for(level) from the leaves up.
  template <class Make>
  void for_each_level(const Make& kernel_for) {
    const std::vector<int>& starts = geometry_->level_starts;
    for (std::size_t i = 0; i + 1 < starts.size(); ++i) {
      const int count = starts[i + 1] - starts[i];
      exec_.for_each(count, kernel_for(Span<const int>{summed_.slice(starts[i], count), count}));
    }
  }

  template <class Make>
  void for_each_view(const Drawn& drawn, const Make& kernel_for) {
    lit_.environment = drawn.environment;
    for (int view = 0; view < std::ssize(drawn.viewpoints); ++view) {
      const Affine3d& pose = drawn.viewpoints[view].world_from_camera;
      const Affine3f field_from_camera = cast<float>(Affine3d{pose.linear, pose.translation - geometry_->origin_m});
      exec_.for_each_pixel(
          {drawn.lens.width, drawn.lens.height},
          kernel_for(bleed::OverPicture{lit_, drawn.lens, field_from_camera, drawn.gbuffer.from(view, 0)}, view));
    }
  }

  void radiate(Span<const Vec3f> direct, Span<const bleed::StoredLight> first, Span<const bleed::StoredLight> second) {
    exec_.for_each(static_cast<int>(lit_.field.surfels.size),
                   bleed::Radiate{lit_.field, direct, {first, second}, radiances_});
    for_each_level(
        [&](Span<const int> level) { return bleed::SumBranches{lit_.field, level, harmonics_, radiances_}; });
  }

  /// Round 0 finds the light that comes straight from the sky and from captures, and each further round is a bounce.
  void bounce(const LightRequest& request, Span<const Vec3f> direct, Span<bleed::StoredLight> result) {
    const int all_rows = rows().height;
    const std::int64_t row_words = std::int64_t{lit_.field.map.pixels()} * bleed::kRowSize;
    const std::int64_t spare_bytes = budget_bytes() - geometry_->bytes() - harmonics_.size * sizeof(bleed::Harmonics) -
                                     sides() * (sizeof(bleed::Fences) + 4 * sizeof(bleed::StoredLight));
    const auto room = static_cast<int>(
        clamp<std::int64_t>(spare_bytes / (row_words * std::int64_t{sizeof(std::uint32_t)}), 32, 1 << 30));
    // A step is short enough to be interrupted, and long enough to fill the processor.
    const int step =
        min(min(Exec::kSharesHostMemory ? 1024 : 8192, max(all_rows, 1)), all_rows <= room ? room : room / 2);
    const int kept = request.bounces == 0 ? 0 : all_rows <= room ? all_rows : (room - step) / step * step;
    const bool is_fresh = occlusion_m_ != request.occlusion_m || kept != kept_rows_;
    occlusion_m_.reset();  // In case this is cancelled.
    const Span<std::uint32_t> links = links_.resize(exec_, (kept + (kept < all_rows ? step : 0)) * row_words);
    const Span<bleed::StoredLight> lamplight = lamplight_.resize(exec_, sides()),
                                   collected = collected_.resize(exec_, sides());

    for (int round = 0; round <= request.bounces; ++round) {
      round == 0 ? radiate({}, {}, {}) : radiate(direct, lamplight.read_only(), collected.read_only());
      for (int first = 0; first < all_rows; first += step) {
        const double share = to_float(first) / to_float(all_rows);
        report(request.progress, round == 0 ? "gathering" : "bouncing",
               round == 0 ? share : (round - 1 + share) / request.bounces);
        const Extent extent{bleed::kRowSize, min(step, all_rows - first)};
        const std::int64_t words = extent.height * row_words;
        const bleed::Links part{{links.slice(min(first, kept) * row_words, words), words}, first};
        if (const bool is_first = is_fresh && round == 0; is_first || first >= kept) {
          exec_.for_each_pixel(extent, bleed::Gather{{},
                                                     lit_.field,
                                                     emitters_,
                                                     request.occlusion_m,
                                                     part,
                                                     is_first ? lamplight : Span<bleed::StoredLight>()});
        }
        exec_.for_each_pixel(
            extent,
            bleed::Collect{
                {}, lit_.field, part, lit_.radiances, lamplight.read_only(), collected, round == request.bounces});
      }
    }
    for_each_receiver(bleed::Smooth{{}, lit_.field, collected.read_only(), lamplight.read_only(), result});
    occlusion_m_ = request.occlusion_m, kept_rows_ = kept;
  }

  Exec& exec_;
  Residency& residency_;
  std::shared_ptr<const bleed::Geometry> geometry_;
  bleed::LitField lit_;
  bleed::Emitters emitters_;
  Span<const int> summed_;
  Span<bleed::Harmonics> harmonics_;
  Span<std::uint32_t> radiances_;
  std::optional<float> occlusion_m_;  ///< Of the last gather, if its links and lamplight still hold.
  int kept_rows_ = 0;
  std::vector<bleed::Table> tables_;
  std::vector<Lamp> lamps_;

  Buffer<bleed::Surfel> surfels_;
  Buffer<bleed::Branch> branches_;
  Buffer<bleed::Fences> fences_;
  Buffer<bleed::Harmonics> harmonics_buffer_;
  Buffer<Node> nodes_;
  Buffer<bleed::Shape> shapes_;
  Buffer<bleed::Coat> coats_;
  Buffer<bleed::Table> table_buffer_;
  Buffer<int> receivers_, summed_buffer_;
  Buffer<float> emitter_buffer_;
  Buffer<Lamp> lamp_buffer_;
  Buffer<Vec3f> direct_, probe_sides_;
  Buffer<bleed::Probe> probes_;
  Buffer<bleed::StoredLight> lamplight_, collected_, result_;
  Buffer<std::uint32_t> links_, radiance_buffer_, gathered_, reflected_;
};

template <class Exec>
std::shared_ptr<LightCache> make_light_cache(Exec& exec, Residency& residency) {
  return std::make_shared<LightStages<Exec>>(exec, residency);
}

}  // namespace scanlight
