// The order of a sweep's stages, written once for every executor.
#pragma once

#include <cstring>

#include "pipeline/sensors.h"

namespace scanlight {

template <Executor Exec>
class SensorStages final : public Sensors {
 public:
  SensorStages(Exec& exec, Residency& residency) : exec_(exec), residency_(residency) {}

  std::shared_ptr<const float> keep(std::vector<float> values) override {
    if constexpr (Exec::kSharesHostMemory) {
      const auto held = std::make_shared<const std::vector<float>>(std::move(values));
      return {held, held->data()};
    }
    const std::shared_ptr<void> memory = exec_.allocate(values.size() * sizeof(float));
    exec_.upload(memory.get(), values.data(), values.size() * sizeof(float));
    return std::static_pointer_cast<const float>(memory);
  }
  std::byte* scratch(std::size_t bytes) override {
    return scratch_.resize(exec_, static_cast<std::int64_t>(bytes)).data;
  }

  void resample(const Resample& kernel, int views) override {
    exec_.for_each_pixel({kernel.window.width(), kernel.window.height(), views}, kernel);
  }
  void measure_range(const MeasureRange& kernel, int views) override {
    exec_.for_each_pixel({kernel.lens.width, kernel.lens.height, views}, kernel);
  }
  void finish() override { exec_.finish(); }

  ScanResult scan(const ScanRequest& request) override {
    const std::unique_ptr<Residency, decltype([](Residency* r) { r->settle(); })> settle_on_failure(&residency_);
    assets_.start_call();
    residency_.start_frame();
    const std::uint64_t pages_before = residency_.pages_read();
    passes_ = 0;
    subjects_.clear();
    coated_ = false;
    for (const RayObject& object : request.objects) {
      TracedAssets::Entry& entry = assets_.of(object.instance, request.range_error_m);
      subjects_.push_back({&object, &entry, entry.coated ? residency_.materials(*object.instance.asset) : nullptr});
      coated_ = coated_ || entry.coated || object.instance.appearance.clip.is_on();
    }

    const int count = static_cast<int>(request.launches.size()), samples = request.spread > 0 ? kBeamSamples : 1;
    const std::int64_t beams = std::int64_t{request.rays.rows} * request.rays.columns,
                       slots = beams * request.detector.slots();
    RangeImages images = request.images;
    if (request.lists.xyz_m != nullptr) images.taken = taken_.resize(exec_, count * slots + 1).data;
    // While the GPU casts one batch, the host plans the next. So the first is small, and then they grow.
    const auto most = static_cast<int>(max<std::int64_t>(
        min<std::int64_t>(Exec::kPixelsPerBatch / beams, kMostRows / request.rays.rows) / samples, 1));
    for (int first = 0, size = 0; first < count; first += size) {
      size = min(count - first, clamp(3 * size, ceil_div(most, 8), most));
      cast_batch(request, request.launches.subspan(first, size), samples, images.from(first * slots));
    }

    ScanResult result{images.taken == nullptr ? std::vector<std::uint32_t>() : list_returns(request, images)};
    exec_.finish();
    residency_.settle();
    result.passes = passes_;
    result.pages_read = residency_.pages_read() - pages_before;
    result.resident_bytes = residency_.resident_bytes();
    return result;
  }

 private:
  static constexpr int kMostRows = 1 << 17;

  void cast_batch(const ScanRequest& request, std::span<const Launch> launches, int samples,
                  const RangeImages& images) {
    plan_.clear();
    for (const Launch& launch : launches)
      plan_.add_sweep(launch, subjects_, request.duration_s, request.detector.max_range_m);
    pass_ = {request.rays, samples, request.spread, request.near_m, request.detector.max_range_m};
    extent_ = {request.rays.columns, request.rays.rows * samples * static_cast<int>(launches.size())};
    std::uint32_t* const words = hits_.resize(exec_, 2 * extent_.count()).data;
    const HitPlanes hits{reinterpret_cast<float*>(words), words + extent_.count()};
    exec_.fill(words, HitPlanes::kEmptyByte, extent_.count() * sizeof(float));

    coated_ ? cast<CoatedTriangleHits>(Kind::mesh, hits) : cast<PlainTriangleHits>(Kind::mesh, hits);
    cast<DiscHits>(Kind::points, hits);
    cast<SplatHits>(Kind::splats, hits);
    if (pass_.sweeps.empty()) send({}, {});
    const int beams = request.rays.rows * request.rays.columns;
    exec_.for_each(beams * static_cast<int>(launches.size()),
                   Detect{request.detector, pass_.sweeps, beams, samples, hits, images});
  }

  template <template <class> class Hits>
  void cast(Kind kind, const HitPlanes& hits) {
    std::vector<RayUse>& uses = plan_.uses[static_cast<int>(kind)];
    drop_unmet(uses);
    const std::vector<std::span<const RayUse>> parts = plan_.split(uses, residency_.bytes_per_pass());
    Relay relay;
    if (parts.size() > 1) {
      std::uint32_t* const words = relay_.resize(exec_, Relay::kMostFields * extent_.count() + 1).data;
      relay = {words + 1, extent_.count(), words};
    }
    for (std::uint32_t unfinished = 1; unfinished != 0;) {
      if (parts.size() > 1) exec_.fill(relay.unfinished, 0, sizeof(unfinished));
      for (std::size_t i = 0; i < parts.size(); ++i, ++passes_) {
        keys_.assign(parts[i].begin(), parts[i].end());
        send(parts[i], residency_.acquire(keys_));
        relay.concludes = i + 1 == parts.size();
        if (!relay.concludes) residency_.prefetch({parts[i + 1].begin(), parts[i + 1].end()});
        exec_.for_each_pixel(extent_, TraceRays<Hits>{pass_, hits, relay});
        relay.resumes = true;
      }
      unfinished = 0;
      if (parts.size() > 1) exec_.download(&unfinished, relay.unfinished, sizeof(unfinished));
    }
  }

  /// A narrow scanner, or a few rays, meets little of what lies in range. That is worth finding out before much is
  /// read.
  void drop_unmet(std::vector<RayUse>& uses) {
    constexpr std::uint64_t kWorthMarkingBytes = 64 << 20;
    residency_.settle();
    std::uint64_t missing_bytes = 0;
    for (const RayUse& use : uses) missing_bytes += residency_.holds(use) ? 0 : use.info().bytes();
    if (missing_bytes < min(kWorthMarkingBytes, residency_.bytes_per_pass())) return;
    std::vector<RayUse> met;
    for (const std::span<const RayUse> part : plan_.split(uses, std::numeric_limits<std::uint64_t>::max())) {
      send(part, {});
      const Span<std::uint32_t> marks = marks_.zeroed(exec_, std::ssize(part));
      exec_.for_each_pixel(extent_, MarkPages{pass_, marks});
      std::vector<std::uint32_t> marked(part.size());
      exec_.download(marked.data(), marks.data, part.size() * sizeof(std::uint32_t));
      for (std::size_t i = 0; i < part.size(); ++i) {
        if (marked[i] != 0) met.push_back(part[i]);
      }
    }
    uses = std::move(met);
  }

  /// All the tables go in one copy, since each costs a GPU several microseconds.
  void send(std::span<const RayUse> uses, std::span<const Word* const> addresses) {
    plan_.link(uses, addresses);
    const auto for_each_table = [&](const auto& visit) {
      std::size_t offset = 0;
      const auto next = [&](const auto& table, auto& span) {
        visit(table, span, offset);
        offset += ceil_div(std::span(table).size_bytes(), sizeof(Node));
      };
      next(plan_.sweeps, pass_.sweeps), next(plan_.keys, pass_.keys), next(plan_.targets, pass_.targets);
      next(plan_.nodes, pass_.nodes), next(plan_.pages, pass_.pages);
      return offset;
    };
    parcel_.resize(for_each_table([](auto&&...) {}));
    for_each_table([&](const auto& table, auto& /*span*/, std::size_t offset) {
      std::ranges::copy(std::as_bytes(std::span(table)), reinterpret_cast<std::byte*>(parcel_.data() + offset));
    });
    const Node* const sent = tables_.share(exec_, std::span<const Node>(parcel_)).data;
    for_each_table([&](const auto& table, auto& span, std::size_t offset) {
      span = {reinterpret_cast<decltype(table.data())>(sent + offset), std::ssize(table)};
    });
  }

  std::vector<std::uint32_t> list_returns(const ScanRequest& request, const RangeImages& images) {
    std::vector<int> first_rays;
    first_rays.reserve(request.launches.size());
    for (const Launch& launch : request.launches) first_rays.push_back(launch.first_ray);
    const Extent extent{request.rays.columns, request.rays.rows, static_cast<int>(first_rays.size())};
    const Span<std::uint32_t> starts = marks_.resize(exec_, extent.layers + 1);
    exec_.exclusive_scan({images.taken, extent.count() * request.detector.slots() + 1});
    exec_.for_each_pixel(extent, ListReturns{request.rays, first_rays_.share(exec_, std::span<const int>(first_rays)),
                                             request.detector.slots(), static_cast<float>(request.duration_s), images,
                                             request.lists, starts});
    std::vector<std::uint32_t> copy(starts.size);
    exec_.download(copy.data(), starts.data, copy.size() * sizeof(std::uint32_t));
    return copy;
  }

  Exec& exec_;
  Residency& residency_;
  TracedAssets assets_;
  RayPlan plan_;
  RayPass pass_;
  Extent extent_;
  bool coated_ = false;
  int passes_ = 0;
  std::vector<RayPlan::Subject> subjects_;
  std::vector<PageKey> keys_;
  std::vector<Node> parcel_;
  Buffer<Node> tables_;
  Buffer<std::uint32_t> hits_, relay_, marks_, taken_;
  Buffer<int> first_rays_;
  Buffer<std::byte> scratch_;
};

template <class Exec>
std::unique_ptr<Sensors> make_sensors(Exec& exec, Residency& residency) {
  return std::make_unique<SensorStages<Exec>>(exec, residency);
}

}  // namespace scanlight
