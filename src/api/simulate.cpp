// A rig along a trajectory. One frame is rendered while others are encoded and written.

#include <tbb/parallel_pipeline.h>

#include <atomic>
#include <chrono>

#include "api/recorder.h"
#include "base/fail.h"
#include "base/file.h"
#include "base/progress.h"

namespace scanlight {
namespace {

/// Adds up the time that several threads spend on something.
class Stopwatch {
 public:
  template <class Work>
  auto time(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    auto result = work();
    seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return result;
  }
  double seconds() const { return seconds_; }

 private:
  std::atomic<double> seconds_ = 0;
};

/// A sensor takes the frames that end within the trajectory, and at least one.
RunPlan plan_run(std::vector<Sensor> sensors, const Trajectory& trajectory, const Simulation& simulation) {
  constexpr double kMostFrames = 5e7, kRoundingS = 1e-5;
  if (sensors.empty()) fail("the scene has no sensors. List them under `sensors` in a scene file.");
  const double span_s =
      min(trajectory.state().end_s() - trajectory.state().start_s(), simulation.duration.value_or(kInfinity));
  RunPlan plan{std::move(sensors), trajectory};
  double total = 0;
  for (Sensor& sensor : plan.sensors) {
    const double rate = rate_of(sensor), takes_s = sensor.camera ? sensor.camera->readout : 1 / rate;
    if (sensor.lidar) sensor.lidar->rate = rate;
    const double count = max(std::floor((span_s - takes_s + kRoundingS) * rate), 0.0) + 1;
    total += count;
    if (total > kMostFrames || span_s > 1e9)
      fail("the trajectory lasts {} s, which makes over {:.0f} frames. Check that its times are in seconds.", span_s,
           kMostFrames);
    plan.frame_counts.push_back(static_cast<int>(count));
  }
  return plan;
}

/// In order of time. A shard is one stretch, so that it reads only the pages along that.
std::vector<Moment> moments_of(const RunPlan& plan, const std::array<int, 2>& shard) {
  std::vector<Moment> moments;
  for (int sensor = 0; sensor < std::ssize(plan.sensors); ++sensor) {
    for (int number = 0; number < plan.frame_counts[sensor]; ++number)
      moments.push_back({std::llround(number * 1e9 / rate_of(plan.sensors[sensor])), sensor, number});
  }
  std::ranges::stable_sort(moments, {}, &Moment::since_start_ns);
  const auto cut = [&](int part) { return moments.begin() + std::ssize(moments) * part / shard[1]; };
  moments = {cut(shard[0]), cut(shard[0] + 1)};
  for (std::size_t i = 1; i < moments.size(); ++i)
    moments[i].first_at_its_time = moments[i].since_start_ns != moments[i - 1].since_start_ns;
  return moments;
}

Capture capture(const Scene& scene, const Sensor& sensor, const Trajectory& path, const Moment& moment, double time_s) {
  Capture taken{moment};
  Settings settings = scene.settings();
  settings.clock += static_cast<double>(moment.since_start_ns) / 1e9;
  if (sensor.lidar) {
    Sweep sweep = scene.scan(*sensor.lidar, path, {&time_s, 1}, {}, settings);
    sweep.range_image = sweep.intensity_image = sweep.label_image = {};
    taken.sweep = sweep.on_host();
  }
  if (!sensor.camera) return taken;
  const auto wants = [&](std::string_view name) { return std::ranges::count(sensor.outputs, name) > 0; };
  taken.frame = scene.render(*sensor.camera, path, {&time_s, 1},
                             {wants("color") ? ColorFormat::srgb8 : ColorFormat::none, wants("depth"), wants("normals"),
                              wants("labels"), false, wants("range")},
                             settings);
  for (const CameraOutput& output : outputs_of(sensor))
    taken.frame.*output.pictures = (taken.frame.*output.pictures).on_host();
  return taken;
}

bool shows_anything(const Capture& taken) {
  return taken.frame.views.empty()
             ? taken.sweep.starts.back() > 0
             : taken.frame.views[0].points + taken.frame.views[0].splats + taken.frame.views[0].triangles > 0;
}

std::vector<std::string> notes_on_objects(const Scene& scene, const Track& rig) {
  std::vector<std::string> notes;
  for (const Object& object : scene.objects()) {
    const std::optional<Trajectory> trajectory = object.trajectory();
    if (trajectory && (trajectory->state().end_s() < rig.start_s() || trajectory->state().start_s() > rig.end_s()))
      notes.push_back(object.asset().name() + ": Its trajectory shares no time with the rig's, so it stands still.");
  }
  return notes;
}

}  // namespace

SimulationReport Scene::simulate(const Trajectory& trajectory, const std::filesystem::path& output,
                                 const Simulation& simulation, const Progress& progress) const {
  check(simulation);
  const std::string extension = lower_extension(output);
  if (output.empty() || extension == ".bag" || extension == ".db3")
    fail_usage("{}: a simulation goes to a ROS 2 bag whose name ends in .mcap, or to a folder.", output.string());
  const auto start = std::chrono::steady_clock::now();
  const RunPlan plan = plan_run(sensors(), trajectory, simulation);
  std::vector<Trajectory> paths;
  for (const Sensor& sensor : plan.sensors) {
    if (sensor.camera) to_lens(*sensor.camera, settings().supersample);
    paths.push_back(trajectory.mounted(sensor.mount()));
  }
  std::vector<Moment> moments = moments_of(plan, simulation.shard);
  const std::unique_ptr<Recorder> recorder =
      extension == ".mcap"
          ? record_to_bag(output, plan, moments.empty() ? Moment{} : moments[0], simulation.compression)
          : record_to_folder(output, plan, *this);
  SimulationReport result{.kept = std::erase_if(moments, [&](const Moment& moment) { return recorder->holds(moment); }),
                          .notes = notes_on_objects(*this, trajectory.state())};

  if (!moments.empty()) device();  // Starting a GPU is no part of the time that frames take.
  Stopwatch rendering, encoding, writing;
  std::vector<std::optional<bool>> saw(plan.sensors.size());
  std::size_t next = 0;
  const auto render = [&](tbb::flow_control& control) {
    if (next == moments.size()) return control.stop(), Capture{};
    report(progress, "recording", static_cast<double>(next) / static_cast<double>(moments.size()));
    const Moment& moment = moments[next++];
    const int sensor = moment.sensor;
    // While it waits for its own tasks, this thread must not take up a frame's encoding.
    Capture taken = rendering.time([&] {
      return tbb::this_task_arena::isolate([&] {
        return capture(*this, plan.sensors[sensor], paths[sensor], moment, plan.time_s(sensor, moment.number));
      });
    });
    ++(plan.sensors[sensor].camera ? result.pictures : result.sweeps);
    saw[sensor] = saw[sensor].value_or(false) || shows_anything(taken);
    return taken;
  };
  using Step = std::function<void()>;
  const auto encode = [&](const Capture& taken) { return encoding.time([&] { return recorder->encode(taken); }); };
  const auto write = [&](const Step& step) { writing.time([&] { return step(), true; }); };
  state_->arena.execute([&] {
    tbb::parallel_pipeline(min(tbb::this_task_arena::max_concurrency() + 1, 16),
                           tbb::make_filter<void, Capture>(tbb::filter_mode::serial_in_order, render) &
                               tbb::make_filter<Capture, Step>(tbb::filter_mode::parallel, encode) &
                               tbb::make_filter<Step, void>(tbb::filter_mode::serial_in_order, write));
  });
  result.bytes = writing.time([&] { return recorder->finish(); });

  for (std::size_t i = 0; i < saw.size(); ++i) {
    if (saw[i] == false)
      result.notes.push_back(fmt::format(
          "The sensor {} saw nothing. Check that the trajectory is in the scene's coordinates.", plan.sensors[i].name));
  }
  result.render_seconds = rendering.seconds(), result.encode_seconds = encoding.seconds(),
  result.write_seconds = writing.seconds();
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

}  // namespace scanlight
