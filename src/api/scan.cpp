// Sweeps and single rays.

#include <tbb/parallel_for.h>

#include <chrono>

#include "api/output_set.h"
#include "api/recent.h"
#include "api/rig.h"
#include "base/fail.h"
#include "pipeline/sensors.h"
#include "sensor/lidar_rays.h"

namespace scanlight {

struct LidarRays {
  struct Key {
    std::vector<Beam> beams;
    std::shared_ptr<const ScanPattern> pattern;
    int columns = 0;

    friend bool operator==(const Key&, const Key&) = default;
  } key;
  RayPlanes layout;  ///< Its values have moved to the device.
  std::shared_ptr<const float> values;
};

namespace {

using Clock = std::chrono::steady_clock;
using State = Scene::State;

/// So that every index of a list fits an int.
constexpr std::int64_t kMostReturns = 1 << 29;

RayTable table_of(const RayPlanes& layout, const float* values, bool with_phases) {
  const std::int64_t size = std::int64_t{layout.rows} * layout.row_stride;
  RayTable table{layout.rows, layout.columns, layout.row_stride};
  for (int axis = 0; axis < 3; ++axis) {
    table.directions[axis] = values + axis * size;
    if (layout.reach_m > 0) table.origins_m[axis] = values + (3 + axis) * size;
  }
  if (with_phases) table.phases = values + (layout.reach_m > 0 ? 6 : 3) * size;
  return table;
}

/// Fills in the objects, and runs the request.
ScanResult run(State& scene, const Settings& settings, ScanRequest request, RayStats& stats) {
  const Axis up = scene.up(settings);
  std::vector<RayObject> objects;
  for (const Object& object : scene.objects) {
    const Object::State& state = object.state();
    if (!state.visible_to().lidar) continue;
    RayObject& seen = objects.emplace_back(scene.lidar_instance(state, settings, up));
    if (!state.trajectory) continue;
    seen.track = &state.trajectory->state();
    seen.instance.world_from_asset = {transpose(seen.track->at({}).linear) * seen.instance.world_from_asset.linear};
  }
  request.objects = objects;
  request.range_error_m = settings.range_error;
  ScanResult result = scene.arena.execute([&] { return scene.renderer().sensors().scan(request); });
  stats = {0, result.passes, result.pages_read, result.resident_bytes};
  return result;
}

/// From what the sweep itself is given, so that its noise does not depend on its batch.
std::uint32_t seed_of(const Launch& launch, int seed) {
  std::uint32_t state = stir(seed);
  const auto add = [&](double value) {
    const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);
    state = stir(stir(state ^ static_cast<std::uint32_t>(bits)) + static_cast<std::uint32_t>(bits >> 32) + 1);
  };
  for (const auto& row : to_pose(launch.world_from_sensor)) std::ranges::for_each(row, add);
  add(launch.time_s.value_or(0));
  return state;
}

const LidarRays& rays_of(State& scene, const Lidar& lidar) {
  return *recent(scene.lidar_rays, {lidar.beams, lidar.pattern, lidar.column_count()}, [&](const LidarRays::Key& key) {
    const auto is_usable = [](const Float3& way) {
      return length(to_vec(way)) > 1e-15F && length(to_vec(way)) < 1e15F;
    };
    if (key.pattern && !std::ranges::all_of(key.pattern->directions, is_usable))
      fail_usage("a pattern's directions must be finite, and not zero.");
    LidarRays rays{key, key.pattern ? lay_out_rays(*key.pattern, key.columns) : lay_out_rays(key.beams, key.columns)};
    rays.values = scene.renderer().sensors().keep(std::move(rays.layout.values));
    return rays;
  });
}

/// The lists of a sweep, in one block that could hold a return for every ray.
class ListBlock {
 public:
  ListBlock(Renderer& renderer, std::size_t capacity) : capacity_(ceil_div(capacity, 256) * 256) {
    block_ = renderer.take(capacity_ * kOffsets.back());
  }

  ReturnLists lists() const {
    return {at<float>(0),         at<float>(1),         at<float>(2),       at<float>(3),
            at<std::uint16_t>(4), at<std::uint16_t>(5), at<std::uint8_t>(6)};
  }

  void hand_over(const OutputSet& set, int count, Sweep& sweep) const {
    const std::array lists{&sweep.xyz,  &sweep.range, &sweep.intensity,   &sweep.time,
                           &sweep.ring, &sweep.label, &sweep.return_index};
    const std::array contents{Content::xyz,  Content::range,  Content::intensity,   Content::time,
                              Content::ring, Content::labels, Content::return_index};
    for (std::size_t i = 0; i < lists.size(); ++i) {
      const int channels = i == 0 ? 3 : 1;
      *lists[i] = {1,        1,           count,
                   channels, contents[i], static_cast<SampleType>((kOffsets[i + 1] - kOffsets[i]) / channels / 2)};
      set.adopt(*lists[i], {block_, at<void>(i)});
    }
  }

 private:
  /// In bytes a return.
  static constexpr std::array kOffsets{0, 12, 16, 20, 24, 26, 28, 29};

  template <class T>
  T* at(std::size_t list) const {
    return reinterpret_cast<T*>(static_cast<std::byte*>(block_.get()) + kOffsets[list] * capacity_);
  }

  std::size_t capacity_;
  std::shared_ptr<void> block_;
};

Sweep sweep(const std::shared_ptr<State>& scene, const Lidar& lidar, std::vector<Launch> launches,
            const ScanOutputs& outputs, const std::optional<Settings>& own_settings) {
  constexpr double kUsualDivergenceMrad = 3, kRingShare = 0.76;  // A ring there gives the spread of an even disc.
  check_lidar(lidar);
  if (own_settings) check(*own_settings);
  if (launches.empty()) fail_usage("a batch needs at least one pose.");
  const auto narrow = [](double value) { return static_cast<float>(value); };
  const Detector detector{lidar.returns,           narrow(lidar.return_gap),  narrow(lidar.min_range),
                          narrow(lidar.max_range), narrow(1 / lidar.falloff), narrow(lidar.range_noise),
                          narrow(lidar.dropout)};
  const std::int64_t slots = std::ssize(launches) * lidar.ring_count() * lidar.column_count() * detector.slots();
  if (slots > kMostReturns)
    fail_usage("a batch of {} returns is over the {} that one call may make.", slots, kMostReturns);

  const std::scoped_lock lock(*scene->mutex);
  OutputSet set(scene, outputs.into);
  const auto start = Clock::now();
  const LidarRays& rays = rays_of(*scene, lidar);
  for (Launch& launch : launches) {
    const double fired = std::round(launch.time_s.value_or(0) * lidar.rate * rays.layout.columns),
                 period = rays.layout.period;
    launch.first_ray = static_cast<int>(clamp(fired - std::floor(fired / period) * period, 0.0, period - 1));
    launch.reach_m = rays.layout.reach_m;
    launch.seed = seed_of(launch, lidar.seed);
  }

  Sweep result;
  result.rings_from_top = rays.layout.rings_from_top;
  const auto place = [&]<class T>(Pictures& pictures, Content content, T /*sample*/) {
    pictures = {static_cast<int>(launches.size()),     rays.layout.rows, rays.layout.columns, detector.slots(), content,
                static_cast<SampleType>(sizeof(T) / 2)};
    return set.place<T>(pictures);
  };
  const double divergence_mrad = lidar.divergence.value_or(lidar.returns == Returns::first ? 0 : kUsualDivergenceMrad);
  ScanRequest request{.launches = launches,
                      .rays = table_of(rays.layout, rays.values.get(), true),
                      .duration_s = 1 / lidar.rate,
                      .spread = narrow(std::tan(divergence_mrad / 2000) * kRingShare),
                      .detector = detector,
                      .images = {place(result.range_image, Content::range, float()),
                                 place(result.intensity_image, Content::intensity, float()),
                                 place(result.label_image, Content::labels, std::uint16_t())}};
  set.check_all_placed();
  std::optional<ListBlock> block;
  if (outputs.points) request.lists = block.emplace(scene->renderer(), slots).lists();
  const std::vector<std::uint32_t> starts =
      run(*scene, own_settings ? *own_settings : scene->settings, request, result).starts;
  result.starts.assign(starts.begin(), starts.end());
  if (block) block->hand_over(set, static_cast<int>(starts.back()), result);
  set.deliver();
  result.milliseconds = std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  return result;
}

/// Rays go in blocks of rows, each block from the middle of its own origins. The last ray fills what is left over.
std::vector<Launch> lay_out(std::span<const Double3> origins, std::span<const Double3> directions, RayPlanes& layout) {
  constexpr std::size_t kColumns = 1024, kMostInBlock = 1 << 18;
  const std::size_t count = directions.size(), blocks = ceil_div(count, kMostInBlock), columns = min(count, kColumns);
  const std::size_t rows = ceil_div(count, blocks * columns), each = rows * columns, size = blocks * each;
  layout = {static_cast<int>(rows * blocks), static_cast<int>(columns), static_cast<int>(columns)};
  layout.reach_m = origins.size() > 1 ? 1 : 0;
  layout.values.resize((origins.size() > 1 ? 6 : 3) * size);
  std::vector<Launch> launches(blocks);
  tbb::parallel_for(std::size_t{0}, blocks, [&](std::size_t block) {
    const auto origin_m = [&](std::size_t i) { return to_vec(origins[min(i, origins.size() - 1)]); };
    Box3d box_m;
    for (std::size_t i = block * each; i < (block + 1) * each; ++i) box_m.extend(origin_m(i));
    launches[block] = {.world_from_sensor = {{}, box_m.centre()},
                       .reach_m = length(box_m.size()) / 2,
                       .first_ray = static_cast<int>(block * each)};
    for (std::size_t i = block * each; i < (block + 1) * each; ++i) {
      const Vec3d direction = to_vec(directions[min(i, count - 1)]);
      const double norm = length(direction);
      if (!(norm > 0 && norm < kInfinity && length(origin_m(i)) < 1e12))
        fail_usage("ray {} needs a finite origin, and a finite direction that is not zero.", min(i, count - 1));
      const Vec3f way = cast<float>(direction * (1 / norm)), from_m = cast<float>(origin_m(i) - box_m.centre());
      for (int axis = 0; axis < 3; ++axis) layout.values[axis * size + i] = way[axis];
      for (int axis = 0; axis < 3 && origins.size() > 1; ++axis) layout.values[(3 + axis) * size + i] = from_m[axis];
    }
  });
  return launches;
}

}  // namespace

Sweep Scene::scan(const Lidar& lidar, const Pose& pose, const ScanOutputs& outputs) const {
  return scan(lidar, std::span(&pose, 1), outputs);
}

Sweep Scene::scan(const Lidar& lidar, std::span<const Pose> poses, const ScanOutputs& outputs,
                  const std::optional<Settings>& settings) const {
  std::vector<Launch> launches(poses.size());
  std::ranges::transform(poses, launches.begin(), [](const Pose& pose) { return Launch{sensor_pose(pose)}; });
  return sweep(state_, lidar, std::move(launches), outputs, settings);
}

Sweep Scene::scan(const Lidar& lidar, const Trajectory& trajectory, std::span<const double> times,
                  const ScanOutputs& outputs, const std::optional<Settings>& settings) const {
  check_times(trajectory, times);
  const Track& track = trajectory.state();
  std::vector<Launch> launches(times.size());
  std::ranges::transform(times, launches.begin(), [&](double time) { return Launch{track.at(time), &track, time}; });
  return sweep(state_, lidar, std::move(launches), outputs, settings);
}

RayHits Scene::cast_rays(std::span<const Double3> origins, std::span<const Double3> directions,
                         const RayOptions& options, const std::optional<Settings>& settings) const {
  if (settings) check(*settings);
  if (directions.empty() || std::ssize(directions) > kMostReturns / 2)
    fail_usage("one call casts 1 to {} rays.", kMostReturns / 2);
  if (origins.size() != 1 && origins.size() != directions.size())
    fail_usage("{} rays need one origin or one each, not {}.", directions.size(), origins.size());
  if (!(options.min_range >= 0 && options.max_range > options.min_range) || !std::isfinite(options.time.value_or(0)))
    fail_usage("min_range must be 0 or more, max_range beyond it, and a time finite.");

  const std::scoped_lock lock(*state_->mutex);
  const OutputSet set(state_, {});
  const auto start = Clock::now();
  RayPlanes layout;
  std::vector<Launch> launches = state_->arena.execute([&] { return lay_out(origins, directions, layout); });
  for (Launch& launch : launches) launch.time_s = options.time;
  Renderer& renderer = state_->renderer();
  const std::shared_ptr<const float> values = renderer.sensors().keep(std::move(layout.values));
  RayTable table = table_of(layout, values.get(), false);
  table.rows /= static_cast<int>(launches.size());

  RayHits hits;
  const auto place = [&]<class T>(Pictures& pictures, Content content, T /*sample*/) {
    pictures = {1, 1, static_cast<int>(directions.size()), 1, content, static_cast<SampleType>(sizeof(T) / 2)};
    set.adopt(pictures, renderer.take(sizeof(T) * layout.rows * layout.columns));
    return static_cast<T*>(pictures.data.get());
  };
  run(*state_, settings ? *settings : state_->settings,
      {.launches = launches,
       .rays = table,
       .near_m = static_cast<float>(abs(options.min_range)),
       .detector = {.max_range_m = static_cast<float>(min(options.max_range, 1e12))},
       .images = {place(hits.range, Content::range, float()), place(hits.intensity, Content::intensity, float()),
                  place(hits.label, Content::labels, std::uint16_t())}},
      hits);
  hits.milliseconds = std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  return hits;
}

}  // namespace scanlight
