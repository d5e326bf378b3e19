#include "api/scene_writer.h"

#include <yaml-cpp/yaml.h>

#include <ranges>

#include "base/fail.h"
#include "base/file.h"

namespace scanlight {
namespace {

namespace fs = std::filesystem;

/// Without the last few digits, which are only rounding, and with 0 for -0.
Double3 tidied(const Vec3d& values) {
  const auto tidy = [](double value) { return std::round(value * 1e12) / 1e12 + 0.0; };
  return {tidy(values.x), tidy(values.y), tidy(values.z)};
}

/// The inverse of rotation_from_angles().
Double3 angles_of(const Mat3d& m) {
  const double level = std::hypot(m.x.x, m.x.y), pitch = std::atan2(-m.x.z, level);
  const Vec3d angles = level > 1e-8 ? Vec3d{std::atan2(m.y.z, m.z.z), pitch, std::atan2(m.x.y, m.x.x)}
                                    : Vec3d{0, pitch, std::atan2(-m.y.x, m.y.y)};
  return tidied(angles / radians(1));
}

Shot shot_of(const Camera& camera) {
  Shot shot{.size = {camera.width, camera.height}, .projection = camera.projection, .readout = camera.readout};
  if (camera.projection == Projection::orthographic) shot.view_width = camera.width / camera.fx;
  const Camera plain = Camera::of(shot);
  const auto unless_plain = [&](double Camera::* member) {
    return camera.*member == plain.*member ? std::nullopt : std::optional(camera.*member);
  };
  shot.near = unless_plain(&Camera::near), shot.far = unless_plain(&Camera::far);
  shot.cx = unless_plain(&Camera::cx), shot.cy = unless_plain(&Camera::cy);
  shot.fx = camera.fx;
  if (camera.fy != camera.fx) shot.fy = camera.fy;
  shot.distortion.assign(camera.distortion.begin(), camera.distortion.end());
  while (!shot.distortion.empty() && shot.distortion.back() == 0) shot.distortion.pop_back();
  return shot;
}

bool has_same_rays(const Lidar& a, const Lidar& b) {
  return a.beams == b.beams && a.firing_rate == b.firing_rate &&
         (a.pattern && b.pattern ? a.pattern->directions == b.pattern->directions : a.pattern == b.pattern);
}

class Writer {
 public:
  explicit Writer(fs::path folder) : folder_(std::move(folder)) {}

  std::string text_of(const SceneFile& scene) {
    out_ << YAML::BeginMap;
    put_list("objects", scene.objects, &Writer::put_object);
    put_list("lights", scene.lights, &Writer::put_item<Light>);
    put_list("cells", scene.cells, &Writer::put_item<RoomCell>);
    put_list("portals", scene.portals, &Writer::put_item<Portal>);
    put_list("sensors", scene.sensors, &Writer::put_sensor);
    put_changes(scene.settings);
    if (!changed_settings(scene.shot).empty()) put_camera(scene.shot);
    out_ << YAML::EndMap;
    return std::string(out_.c_str()) + '\n';
  }

 private:
  template <class Item>
  void put_list(const char* key, const std::vector<Item>& items, void (Writer::*put)(const Item&)) {
    if (items.empty()) return;
    out_ << key << YAML::BeginSeq;
    for (const Item& item : items) out_ << YAML::BeginMap, (this->*put)(item), out_ << YAML::EndMap;
    out_ << YAML::EndSeq;
  }

  void put_file(const std::string& key, const fs::path& file) {
    // A link keeps its own name, whose extension may say what it holds.
    const fs::path parent = fs::weakly_canonical(fs::absolute(file).parent_path());
    const fs::path from_here = folder_.empty() ? parent : fs::proximate(parent, folder_);
    out_ << key << (from_here == "." && file.has_filename() ? file.filename() : from_here / file.filename()).string();
  }

  template <class Group>
  void put_changes(const Group& group, const Group& base = {}) {
    for (const SettingInfo& setting : changed_settings(group, base)) {
      if (setting.value.empty()) fail_usage("a scene file cannot unset {}. Give it a value.", setting.name);
      if (setting.form == "FILE") {
        put_file(setting.name, setting.value);
      } else if (setting.is_list || (setting.form.find(',') != std::string::npos && setting.value != "none")) {
        out_ << setting.name << YAML::Flow << YAML::BeginSeq;
        for (const auto item : std::views::split(setting.value, setting.is_list ? '\n' : ','))
          out_ << std::string(item.begin(), item.end());
        out_ << YAML::EndSeq;
      } else {
        out_ << setting.name << setting.value;
      }
    }
  }

  void put_camera(const Shot& shot) { out_ << "camera" << YAML::BeginMap, put_changes(shot), out_ << YAML::EndMap; }
  template <class Group>
  void put_item(const Group& item) {
    put_changes(item);
  }

  void put_object(const SceneFile::Entry& entry) {
    put_file("file", entry.file);
    put_changes(entry.settings);
    put_changes(entry.load);
    if (!entry.trajectory) return;
    put_file("trajectory", entry.trajectory->state().file);
    put_changes(entry.trajectory->state().reading);
  }

  void put_sensor(const Sensor& sensor) {
    if (sensor.camera) return put_changes(sensor), put_camera(shot_of(*sensor.camera));
    const Lidar& lidar = sensor.lidar.value();  // NOLINT(*-unchecked-optional-access): a sensor is one or the other.
    const Lidar loaded = lidar.source.empty() ? Lidar{} : Lidar::load(lidar.source);
    if (!has_same_rays(lidar, loaded))
      fail_usage("the lidar {} has beams of its own, and a scene file can only name a preset or a file.", sensor.name);
    // The sensor takes the key `rate`.
    Sensor mount = sensor;
    LidarSettings settings = lidar;
    if (!mount.rate && settings.rate != loaded.rate) mount.rate = settings.rate;
    settings.rate = loaded.rate;
    put_changes(mount);
    fs::path(lidar.source).is_absolute() ? put_file("lidar", lidar.source) : void(out_ << "lidar" << lidar.source);
    put_changes<LidarSettings>(settings, loaded);
  }

  fs::path folder_;
  YAML::Emitter out_;
};

}  // namespace

std::optional<ObjectSettings> placed_settings(const Object& object) {
  const Object::State& state = object.state();
  const std::scoped_lock lock(*state.mutex);
  ObjectSettings settings = state.settings;
  const Affine3d pose =
      state.trajectory ? Affine3d{state.trajectory_from_object, to_vec(settings.position)} : state.world_from_object;
  if (pose == pose_from(settings)) return settings;
  const Mat3d& m = pose.linear;
  const Vec3d scale{std::copysign(length(m.x), determinant(m)), length(m.y), length(m.z)};
  const Mat3d turn{m.x / scale.x, m.y / scale.y, m.z / scale.z};
  if (abs(dot(turn.x, turn.y)) + abs(dot(turn.y, turn.z)) + abs(dot(turn.z, turn.x)) > 1e-5) return std::nullopt;
  settings.position = to_array(pose.translation);
  settings.rotation = angles_of(turn);
  settings.scale = tidied(scale);
  return settings;
}

SceneFile to_scene_file(const Scene& scene) {
  const Scene::State& state = scene.state();
  const std::scoped_lock lock(*state.mutex);
  if (state.objects.empty()) fail_usage("the scene has no objects to save.");
  SceneFile file{state.settings, state.shot, {}, state.lights, state.sensors, scene.cells(), scene.portals()};
  for (const Object& object : state.objects) {
    const Asset::State& data = object.state().data();
    const std::optional<Trajectory> trajectory = object.trajectory();
    std::optional<ObjectSettings> settings = placed_settings(object);
    if (data.file.empty())
      fail_usage("{}: is not one file, so a scene file cannot name it. Export or import it, and load that.", data.name);
    if (!settings) fail_usage("{}: its pose shears, which a scene file cannot state.", data.name);
    if (trajectory && trajectory->state().file.empty())
      fail_usage("{}: its trajectory is not from a file, so a scene file cannot name it.", data.name);
    // The object takes the key `up`.
    LoadSettings reading = data.reading;
    if (!settings->up) settings->up = reading.up;
    reading.up.reset();
    file.objects.push_back({data.file, reading, *settings, {}, trajectory});
  }
  return file;
}

std::string scene_file_text(const SceneFile& scene, const fs::path& folder) { return Writer(folder).text_of(scene); }

void Scene::save(const fs::path& path) const {
  if (!is_scene_file(path)) fail_usage("{}: a scene file's name must end in .yaml.", path.string());
  const std::string text = scene_file_text(to_scene_file(*this), fs::absolute(path).parent_path());
  write_file(path, std::as_bytes(std::span(text)));
}

}  // namespace scanlight
