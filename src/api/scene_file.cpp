#include "api/scene_file.h"

#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <set>

#include "api/rig.h"
#include "api/visibility_settings.h"
#include "base/fail.h"
#include "base/file.h"
#include "io/sensors/yaml.h"

namespace scanlight {
namespace {

constexpr std::uint64_t kMostBytes = std::uint64_t{64} << 20;

class Parser {
 public:
  explicit Parser(std::filesystem::path path) : path_(std::move(path)) {}

  void read(SceneFile& scene, const LoadSettings& load) const {
    if (InputFile(path_).size() > kMostBytes) fail_in(path_, "is over the 64 MB that a scene file may have.");
    std::vector<YAML::Node> documents = io::read_yaml(path_, "a scene file");
    std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
    if (documents.empty()) fail_in(path_, "is empty. A scene file lists its files under `objects`.");
    if (documents.size() > 1) reject(documents[1], "a second YAML document starts here. Remove the --- before it.");

    for_each_key(documents[0], [&](const YAML::Node& key, const YAML::Node& value) {
      if (key.Scalar() == "objects") {
        if (!value.IsSequence()) reject(key, "objects must be a list, each item starting with `- file:`.");
        for (const YAML::Node& object : value) scene.objects.push_back(read_object(object, load));
      } else if (key.Scalar() == "lights") {
        read_list(key, value, "position", scene.lights, check<Light>);
      } else if (key.Scalar() == "cells") {
        read_list(key, value, "name", scene.cells, [](const RoomCell& cell) { check_zone(cell); });
      } else if (key.Scalar() == "portals") {
        read_list(key, value, "name", scene.portals, [](const Portal& portal) { check_zone(portal); });
      } else if (key.Scalar() == "camera") {
        read_shot(value, scene.shot);
      } else if (key.Scalar() == "sensors") {
        if (!value.IsSequence()) reject(key, "sensors must be a list, each item starting with `- name:`.");
        for (const YAML::Node& keys : value) {
          scene.sensors.push_back(read_sensor(keys));
          at(keys, [&] { check_rig(scene.sensors); });
        }
      } else {
        assign(key, value, {"objects", "lights", "camera", "sensors", "cells", "portals"}, scene.settings);
      }
    });
    if (scene.objects.empty()) fail_in(path_, "has no objects. List its files under `objects`.");
  }

 private:
  std::string place_of(const YAML::Node& node) const {
    return fmt::format("{}: line {}", path_.string(), node.Mark().line + 1);
  }
  [[noreturn]] void reject(const YAML::Node& node, std::string_view problem) const {
    fail("{}: {}", place_of(node), problem);
  }

  /// Gives a failure the place of a node.
  void at(const YAML::Node& node, const std::function<void()>& work) const {
    try {
      work();
    } catch (const Error& error) {
      reject(node, error.what());
    }
  }

  /// Empty if the value is.
  std::filesystem::path path_of(const YAML::Node& value) const {
    std::string name = value.Scalar();
    std::ranges::replace(name, '\\', '/');
    return name.empty() ? "" : path_.parent_path() / name;
  }

  /// Keys that `<<` merges in come first, so that the map's own replace them.
  void for_each_key(const YAML::Node& map, const std::function<void(const YAML::Node&, const YAML::Node&)>& visit,
                    int depth = 0) const {
    if (!map.IsMap() || depth > 8) reject(map, "keys with values are expected here, as in `file: scan.laz`.");
    if (const YAML::Node merged = map["<<"]) for_each_key(merged, visit, depth + 1);
    std::set<std::string> seen;
    for (const auto& item : map) {
      if (!seen.insert(item.first.Scalar()).second)
        reject(item.first, fmt::format("{} is given twice.", item.first.Scalar()));
      if (item.first.Scalar() != "<<") visit(item.first, item.second);
    }
  }

  /// Of items that are each one group of settings.
  template <class Group, class Check>
  void read_list(const YAML::Node& key, const YAML::Node& list, std::string_view usual_key, std::vector<Group>& items,
                 const Check& check_item) const {
    if (!list.IsSequence())
      reject(key, fmt::format("{} must be a list, each item starting with `- {}:`.", key.Scalar(), usual_key));
    for (const YAML::Node& keys : list) {
      Group& item = items.emplace_back();
      for_each_key(keys, [&](const YAML::Node& name, const YAML::Node& value) { assign(name, value, {}, item); });
      at(keys, [&] { check_item(item); });
    }
  }

  SceneFile::Entry read_object(const YAML::Node& node, const LoadSettings& load) const {
    SceneFile::Entry entry{.load = load, .place = place_of(node)};
    if (node.IsScalar()) {
      entry.file = path_of(node);
    } else {
      TrajectorySettings reading;
      std::optional<YAML::Node> trajectory;
      for_each_key(node, [&](const YAML::Node& key, const YAML::Node& value) {
        if (key.Scalar() == "file") {
          entry.file = path_of(value);
        } else if (key.Scalar() == "trajectory") {
          if (path_of(trajectory.emplace(value)).empty()) reject(key, "trajectory must name a file.");
        } else {
          assign(key, value, {"file", "trajectory"}, entry.settings, entry.load, reading);
        }
      });
      if (trajectory) at(*trajectory, [&] { entry.trajectory = Trajectory::load(path_of(*trajectory), reading); });
    }
    if (entry.file.empty()) reject(node, "this object names no file. Add `file: PATH`.");
    if (std::ranges::count(entry.settings.scale, 0.0) > 0) reject(node, "a scale of zero flattens this object.");
    return entry;
  }

  void read_shot(const YAML::Node& node, Shot& shot) const {
    if (node.IsScalar()) {
      shot.calibration = path_of(node);
      return;
    }
    for_each_key(node, [&](const YAML::Node& key, const YAML::Node& value) {
      assign(key, value, {}, shot);
      if (key.Scalar() == "calibration") shot.calibration = path_of(value);
    });
  }

  Sensor read_sensor(const YAML::Node& node) const {
    Sensor sensor;
    Shot shot;
    bool has_camera = false;
    for_each_key(node, [&](const YAML::Node& key, const YAML::Node& value) {
      if (key.Scalar() == "camera") has_camera = true, read_shot(value, shot);
      if (key.Scalar() != "lidar") return;
      if (!value.IsScalar()) reject(key, "lidar must name a preset or a file. Its settings go beside it.");
      const bool is_preset = path_of(value).extension().empty() && !std::filesystem::is_regular_file(path_of(value));
      at(key, [&] { sensor.lidar = Lidar::load(is_preset ? std::filesystem::path(value.Scalar()) : path_of(value)); });
    });
    for_each_key(node, [&](const YAML::Node& key, const YAML::Node& value) {
      if (key.Scalar() == "camera" || key.Scalar() == "lidar") return;
      sensor.lidar ? assign(key, value, {"lidar"}, sensor, static_cast<LidarSettings&>(*sensor.lidar))
                   : assign(key, value, {"camera", "lidar"}, sensor, shot);
    });
    if (shot.eye || shot.target) reject(node, "a sensor is placed by position and rotation, not by eye and target.");
    if (has_camera) at(node, [&] { sensor.camera = Camera::of(shot); });
    return sensor;
  }

  /// Sets the key in the first group that has it.
  template <class... Groups>
  void assign(const YAML::Node& key, const YAML::Node& value, std::vector<std::string> known, Groups&... groups) const {
    std::string name = key.Scalar();
    std::ranges::replace(name, '-', '_');
    const auto try_group = [&](auto& group) {
      for (const SettingInfo& setting : describe(group)) {
        known.push_back(setting.name);
        if (setting.name != name) continue;
        const std::string text = text_of(key, value, setting);
        at(key, [&] { set(group, name, text); });
        return true;
      }
      return false;
    };
    if (!(try_group(groups) || ...))
      reject(key, fmt::format("there is no key {:?} here. Did you mean {}?", key.Scalar(), nearest_name(name, known)));
  }

  /// The value as it would be typed on the command line.
  std::string text_of(const YAML::Node& key, const YAML::Node& value, const SettingInfo& setting) const {
    if (value.IsNull()) reject(key, fmt::format("{} has no value: give {}.", setting.name, setting.form));
    if (value.IsScalar()) return setting.form == "FILE" ? path_of(value).string() : value.Scalar();
    if (value.IsMap() && setting.name == "sun")
      return parts_text(value, setting, {"azimuth", "elevation"},
                        {fmt::to_string(Sun{}.azimuth), fmt::to_string(Sun{}.elevation)});
    if (value.IsMap() && setting.name == "clip_box") return parts_text(value, setting, {"min", "max"}, {});
    std::vector<std::string> items;
    for (const auto& item : value) {
      if (!value.IsSequence() || !item.IsScalar())
        reject(key, fmt::format("{} must be {}.", setting.name, setting.form));
      items.push_back(item.Scalar());
    }
    if (items.empty() && setting.form.ends_with("|none")) return "none";
    return fmt::to_string(fmt::join(items, setting.is_list ? "\n" : ","));
  }

  /// Of a value whose two parts have names.
  std::string parts_text(const YAML::Node& map, const SettingInfo& setting, const std::vector<std::string>& names,
                         std::array<std::string, 2> texts) const {
    for_each_key(map, [&](const YAML::Node& key, const YAML::Node& value) {
      const auto found = std::ranges::find(names, key.Scalar());
      if (found == names.end())
        reject(key, fmt::format("the {} has no key {:?}. Did you mean {}?", setting.name, key.Scalar(),
                                nearest_name(key.Scalar(), names)));
      if (value.IsMap() || (value.IsSequence() && value.size() != 3))
        reject(key, fmt::format("{} must be {}.", key.Scalar(), setting.name == "sun" ? "a number" : "[X, Y, Z]"));
      texts[found - names.begin()] = text_of(key, value, setting);
    });
    return texts[0] + "," + texts[1];
  }

  std::filesystem::path path_;
};

}  // namespace

SceneFile read_scene_file(const std::filesystem::path& path, SceneFile start, LoadSettings load) {
  load.up.reset();
  Parser(path).read(start, load);
  return start;
}

std::vector<Asset> load_assets(const SceneFile& scene, const Resources& resources, const Progress& progress) {
  std::map<std::string, Asset> loaded;
  std::vector<Asset> assets;
  for (const SceneFile::Entry& entry : scene.objects) {
    std::string key = entry.file.lexically_normal();
    for (const SettingInfo& setting : describe(entry.load)) key += '\0' + setting.value;
    try {
      if (!loaded.contains(key)) loaded.emplace(key, load(entry.file, entry.load, resources, progress));
    } catch (const Error& error) {
      fail("{}: {}", entry.place, error.what());
    }
    assets.push_back(loaded.at(key));
  }
  return assets;
}

}  // namespace scanlight
