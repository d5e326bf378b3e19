#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "commands.h"
#include "terminal.h"

namespace scanlight::cli {
namespace {

using Json = nlohmann::ordered_json;

void apply_options(const Arguments& arguments, LidarSettings& lidar) { lidar = arguments.lidar.over(lidar); }

}  // namespace

void run_lidar(const Arguments& arguments) {
  check_sweep_name(arguments.output);
  check_folder(arguments.output);
  check_folder(arguments.stats);
  Lidar lidar = Lidar::load(arguments.sensor);
  apply_options(arguments, lidar);
  const Scene scene =
      open_scene(arguments, arguments.settings.over().range_error > 0 ? std::nullopt : std::optional(0));
  refuse_if_empty(scene, arguments);
  const Sensor place = arguments.mount.over();
  const Pose pose = place.mount(scene.up());
  const Sweep sweep = scene.scan(lidar, pose);
  stop_if_interrupted();
  sweep.save(arguments.output);
  const Json frame{{"ms", sweep.milliseconds},
                   {"rays", lidar.ring_count() * lidar.column_count()},
                   {"returns", sweep.starts.back()},
                   {"passes", sweep.passes},
                   {"pages_read", sweep.pages_read},
                   {"resident_bytes", sweep.resident_bytes},
                   {"pose", pose}};
  write_stats(arguments.stats, {{"device", scene.device_name()}, {"frames", Json::array({frame})}});

  print_notes(arguments, scene.notes());
  if (sweep.starts.back() > 0) return;
  print_notes(arguments,
              {fmt::format("No ray returned from {} to {} m of {}. `scanlight info` says where the data lies.",
                           lidar.min_range, lidar.max_range, fmt::join(place.position, ","))});
}

void run_simulate(const Arguments& arguments) {
  check_folder(arguments.output.has_filename() ? arguments.output : arguments.output.parent_path());
  check_folder(arguments.stats);
  const Trajectory trajectory = Trajectory::load(arguments.trajectory, arguments.trajectory_reading.over());
  Scene scene = open_scene(arguments);
  refuse_if_empty(scene, arguments);
  std::vector<Sensor> sensors = scene.sensors();
  for (Sensor& sensor : sensors) {
    if (sensor.lidar) apply_options(arguments, *sensor.lidar);
  }
  scene.set_sensors(sensors);
  const SimulationReport report =
      scene.simulate(trajectory, arguments.output, arguments.simulation.over(), make_progress(arguments.quiet));
  write_stats(arguments.stats, {{"device", scene.device_name()},
                                {"pictures", report.pictures},
                                {"sweeps", report.sweeps},
                                {"kept", report.kept},
                                {"bytes", report.bytes},
                                {"seconds", report.seconds},
                                {"render_seconds", report.render_seconds},
                                {"encode_seconds", report.encode_seconds},
                                {"write_seconds", report.write_seconds}});

  print_notes(arguments, scene.notes());
  print_notes(arguments, report.notes);
  if (arguments.quiet) return;
  fmt::print("{}: {} pictures and {} sweeps, {:.1f} MB, in {:.1f} s{}\n", printable(arguments.output.string()),
             report.pictures, report.sweeps, static_cast<double>(report.bytes) / 1e6, report.seconds,
             report.kept > 0 ? fmt::format("; {} frames were there already", report.kept) : "");
}

}  // namespace scanlight::cli
