#include "api/rig.h"

#include <set>

#include "api/scene_state.h"
#include "base/fail.h"
#include "io/common/text.h"
#include "io/sensors/lidar_files.h"
#include "math/axes.h"
#include "sensor/lidar_presets.h"

namespace scanlight {

Lidar Lidar::load(const std::filesystem::path& preset_or_file) {
  const auto from = [](Lidar lidar, std::string source) { return lidar.source = std::move(source), lidar; };
  if (std::optional<Lidar> preset = lidar_preset(preset_or_file.string())) return from(*preset, preset_or_file);
  if (std::error_code absent; !preset_or_file.has_extension() && !std::filesystem::exists(preset_or_file, absent)) {
    fail_usage("there is no lidar preset or file {:?}. Did you mean {}?", preset_or_file.string(),
               nearest_name(preset_or_file.string(), presets()));
  }
  const Lidar lidar = io::read_lidar(preset_or_file);
  return from(lidar, std::filesystem::absolute(preset_or_file));
}

std::vector<std::string> Lidar::presets() { return lidar_preset_names(); }

int Lidar::ring_count() const { return pattern ? pattern->rings : static_cast<int>(beams.size()); }

int Lidar::column_count() const {
  return columns.value_or(static_cast<int>(std::round(clamp(firing_rate / rate, 1.0, 1e9))));
}

void check_lidar(const Lidar& lidar) {
  constexpr std::int64_t kMostRings = 4096, kMostColumns = 1 << 20, kMostRays = 1 << 24;
  check<LidarSettings>(lidar);
  if (lidar.min_range >= lidar.max_range)
    fail_usage("max_range, {}, must be beyond min_range, {}.", lidar.max_range, lidar.min_range);
  if (lidar.beams.empty() == !lidar.pattern) fail_usage("a lidar needs either beams or a pattern.");
  const std::int64_t rings = lidar.ring_count(), columns = lidar.column_count();
  if (rings < 1 || rings > kMostRings || columns > kMostColumns || rings * columns > kMostRays) {
    fail_usage("a sweep of {} rings and {} columns is out of range: it may have {} rings, {} columns and {} rays.",
               rings, columns, kMostRings, kMostColumns, kMostRays);
  }
  if (lidar.pattern &&
      (std::ssize(lidar.pattern->directions) < rings || std::ssize(lidar.pattern->directions) > 4 * kMostRays))
    fail_usage("a pattern needs a direction for each ring, and may have {} in all.", 4 * kMostRays);
  for (const Beam& beam : lidar.beams) {
    if (!(abs(beam.elevation) <= 90 && abs(beam.azimuth) <= 360 && length(to_vec(beam.origin)) <= 1e3))
      fail_usage("a beam needs an elevation within 90 degrees, an azimuth within 360 and an origin near the sensor.");
  }
}

Pose Sensor::mount(Axis up) const {
  return to_pose({frame_from_level(up) * rotation_from_angles(to_vec(rotation)) * (camera ? kBodyFromOptical : Mat3d{}),
                  to_vec(position)});
}

std::vector<CameraOutput> outputs_of(const Sensor& sensor) {
  std::vector<CameraOutput> outputs;
  std::ranges::copy_if(kCameraOutputs, std::back_inserter(outputs), [&](const CameraOutput& output) {
    return sensor.camera && std::ranges::count(sensor.outputs, output.name) > 0;
  });
  return outputs;
}

double rate_of(const Sensor& sensor) { return sensor.rate.value_or(sensor.lidar ? sensor.lidar->rate : 30); }

void check_rig(std::span<const Sensor> sensors) {
  constexpr std::size_t kMostSensors = 1024;
  if (sensors.size() > kMostSensors) fail_usage("a rig may have {} sensors.", kMostSensors);
  // Folders may not tell case apart, and the other names are frames of a bag.
  std::set<std::string> taken{"map", "base_link"};
  for (const Sensor& sensor : sensors) {
    check(sensor);
    const std::string name = io::to_lower(sensor.name);
    if (name.empty() || name.size() > 100 || name[0] < 'a' ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos)
      fail_usage("a sensor's name cannot be {:?}: ROS needs a letter, then letters, digits and _.", sensor.name);
    if (!taken.insert(name).second || !taken.insert(name + "_optical").second)
      fail_usage("the name {} is taken. Give each sensor its own, other than map and base_link.", sensor.name);
    if (sensor.camera.has_value() == sensor.lidar.has_value())
      fail_usage("the sensor {} needs either camera or lidar.", sensor.name);
    if (sensor.camera) to_lens(*sensor.camera, 1);
    if (!sensor.lidar) continue;
    Lidar lidar = *sensor.lidar;
    lidar.rate = rate_of(sensor);
    check_lidar(lidar);
  }
}

std::vector<Sensor> Scene::sensors() const {
  const std::scoped_lock lock(*state_->mutex);
  return state_->sensors;
}

void Scene::set_sensors(const std::vector<Sensor>& sensors) {
  check_rig(sensors);
  const std::scoped_lock lock(*state_->mutex);
  state_->sensors = sensors;
}

}  // namespace scanlight
