#include "api/scene_file.h"

#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/fail.h"
#include "base/file.h"

namespace scanlight {
namespace {

constexpr std::uint64_t kMostBytes = std::uint64_t{64} << 20;

class Parser {
 public:
  explicit Parser(std::filesystem::path path) : path_(std::move(path)) {}

  void read(SceneFile& scene, const LoadSettings& load) const {
    const InputFile file(path_);
    if (file.size() > kMostBytes) fail_in(path_, "is over the 64 MB that a scene file may have.");
    std::vector<YAML::Node> documents;
    try {
      documents = YAML::LoadAll(std::string(as_text(file.read_all())));
    } catch (const YAML::Exception& error) {
      fail_in(path_,
              "line {}: this is not valid YAML ({}). Check its indentation and brackets, and look for tabs, no-break "
              "spaces and line ends other than LF or CRLF.",
              error.mark.line + 1, error.msg);
    }
    std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
    if (documents.empty()) fail_in(path_, "is empty. A scene file lists its files under `objects`.");
    if (documents.size() > 1) reject(documents[1], "a second YAML document starts here. Remove the --- before it.");

    for_each_key(documents[0], [&](const YAML::Node& key, const YAML::Node& value) {
      if (key.Scalar() == "objects") {
        if (!value.IsSequence()) reject(key, "objects must be a list, each item starting with `- file:`.");
        for (const YAML::Node& object : value) scene.objects.push_back(read_object(object, load));
      } else if (key.Scalar() == "lights") {
        if (!value.IsSequence()) reject(key, "lights must be a list, each item starting with `- position:`.");
        for (const YAML::Node& keys : value) {
          Light& light = scene.lights.emplace_back();
          for_each_key(keys, [&](const YAML::Node& name, const YAML::Node& item) { assign(name, item, {}, light); });
        }
      } else if (key.Scalar() == "camera") {
        for_each_key(value,
                     [&](const YAML::Node& name, const YAML::Node& item) { assign(name, item, {}, scene.shot); });
      } else {
        assign(key, value, {"objects", "lights", "camera"}, scene.settings);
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

  SceneFile::Entry read_object(const YAML::Node& node, const LoadSettings& load) const {
    SceneFile::Entry entry{.load = load, .place = place_of(node)};
    const auto set_file = [&](const YAML::Node& value) {
      std::string name = value.Scalar();
      std::ranges::replace(name, '\\', '/');
      if (!name.empty()) entry.file = path_.parent_path() / name;
    };
    if (node.IsScalar()) {
      set_file(node);
    } else {
      for_each_key(node, [&](const YAML::Node& key, const YAML::Node& value) {
        key.Scalar() == "file" ? set_file(value) : assign(key, value, {"file"}, entry.settings, entry.load);
      });
    }
    if (entry.file.empty()) reject(node, "this object names no file. Add `file: PATH`.");
    if (std::ranges::count(entry.settings.scale, 0.0) > 0) reject(node, "a scale of zero flattens this object.");
    return entry;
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
        try {
          set(group, name, text_of(key, value, setting));
        } catch (const UsageError& error) {
          reject(key, error.what());
        }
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
    if (value.IsScalar()) return value.Scalar();
    if (value.IsMap() && setting.name == "sun") return sun_text(value);
    std::vector<std::string> items;
    for (const auto& item : value) {
      if (!value.IsSequence() || !item.IsScalar())
        reject(key, fmt::format("{} must be {}.", setting.name, setting.form));
      items.push_back(item.Scalar());
    }
    if (items.empty() && setting.form.ends_with("|none")) return "none";
    return fmt::to_string(fmt::join(items, setting.is_list ? "\n" : ","));
  }

  std::string sun_text(const YAML::Node& map) const {
    const std::vector<std::string> names{"azimuth", "elevation"};
    std::array texts{fmt::to_string(Sun{}.azimuth), fmt::to_string(Sun{}.elevation)};
    for_each_key(map, [&](const YAML::Node& key, const YAML::Node& value) {
      const auto found = std::ranges::find(names, key.Scalar());
      if (found == names.end())
        reject(key, fmt::format("the sun has no key {:?}. Did you mean {}?", key.Scalar(),
                                nearest_name(key.Scalar(), names)));
      texts[found - names.begin()] = value.Scalar();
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
