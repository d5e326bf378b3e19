#include "server/exports.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <ranges>

#include "api/scene_writer.h"
#include "base/fail.h"

namespace scanlight::server {
namespace {

Shot shot_of(const View& view) {
  Shot shot = view.shot;
  if (shot.near == Camera{}.near) shot.near.reset();
  return shot;
}

/// With one space before it.
std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || std::strchr("+,-./:_", c) != nullptr; };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return ' ' + word;
  std::string quoted = " '";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + '\'';
}

std::string options_for(const std::vector<SettingInfo>& settings) {
  std::string words;
  for (SettingInfo setting : settings) {
    std::ranges::replace(setting.name, '_', '-');
    if (setting.form == "FILE") setting.value = std::filesystem::absolute(setting.value);
    for (const auto item : std::views::split(setting.value, '\n'))
      words += " --" + setting.name + shell_word({item.begin(), item.end()});
  }
  return words;
}

/// What the command would start from.
struct Inputs {
  std::string words;
  Settings settings;
};

bool has_same_contents(const SceneFile& a, const SceneFile& b) {
  const auto text = [](const SceneFile& file) {
    return scene_file_text(
        {.objects = file.objects, .lights = file.lights, .cells = file.cells, .portals = file.portals}, {});
  };
  return text(a) == text(b);
}

std::optional<Inputs> as_plain_files(const SceneFile& now) {
  SceneFile plain;
  Inputs inputs;
  for (const SceneFile::Entry& entry : now.objects) {
    // --up states the axis of every file too.
    plain.objects.push_back({entry.file, now.objects.front().load, {.up = now.settings.up}});
    inputs.words += shell_word(entry.file.lexically_normal());
  }
  inputs.words += options_for(changed_settings(now.objects.front().load));
  return has_same_contents(plain, now) ? std::optional(inputs) : std::nullopt;
}

std::optional<Inputs> as_first_file(const Scene::State& scene, const SceneFile& now) {
  if (scene.first_file.empty()) return std::nullopt;
  LoadSettings reading = scene.first_reading;
  reading.up.reset();
  SceneFile file;
  try {
    file = read_scene_file(scene.first_file, {}, reading);
  } catch (const Error&) {
    return std::nullopt;
  }
  const Shot replaced{.eye = file.shot.eye, .target = file.shot.target, .size = file.shot.size, .fov = file.shot.fov};
  const auto is_unset = [](const SettingInfo& setting) { return setting.value.empty(); };
  if (!has_same_contents(file, now) || !changed_settings(file.shot, replaced).empty() ||
      std::ranges::any_of(changed_settings(now.settings, file.settings), is_unset))
    return std::nullopt;
  return Inputs{shell_word(scene.first_file.lexically_normal()) + options_for(changed_settings(reading)),
                file.settings};
}

std::string output_for(const View& view) {
  const auto text = [](const std::optional<Double3>& point) {
    return fmt::to_string(fmt::join(point.value_or(Double3{}), ","));
  };
  switch (view.mode) {
    case Mode::depth: return "--depth depth.exr";
    case Mode::normals: return "--normals normals.png";
    case Mode::labels: return "--labels labels.png";
    case Mode::culled:
      return fmt::format("-o view.png --culled culled.png --culled-eye {} --culled-target {}", text(view.shot.eye),
                         text(view.shot.target));
    default: return "-o view.png";
  }
}

SceneFile as_seen(const Scene& scene, const View& view) {
  SceneFile file = to_scene_file(scene);
  file.settings.clock += view.clock_s;
  file.shot = shot_of(view);
  return file;
}

}  // namespace

std::string scene_file_for(const Scene& scene, const View& view, const Lidar* lidar) {
  SceneFile file = as_seen(scene, view);
  if (file.sensors.empty()) {
    file.sensors.push_back({.name = "camera", .camera = view.camera()});
    if (lidar != nullptr) file.sensors.push_back({.name = "lidar", .lidar = *lidar});
  }
  return scene_file_text(file, {});
}

std::optional<std::string> render_command(const Scene& scene, const View& view) {
  const std::scoped_lock lock(*scene.state().mutex);
  const SceneFile now = as_seen(scene, view);
  std::optional<Inputs> inputs = as_first_file(scene.state(), now);
  if (!inputs) inputs = as_plain_files(now);
  if (!inputs) return std::nullopt;
  // Without --pixel-error, the command would not build a large mesh's levels; and a file's own lens must give way.
  inputs->settings.pixel_error = -1;
  const Shot shot = view.mode == Mode::culled ? view.subject : now.shot;
  const Shot lens{
      .size = {}, .fov = shot.view_width ? shot.fov : 0, .near = shot.near == Camera{}.near ? shot.near : std::nullopt};
  return fmt::format("scanlight render{} {}{}{}", inputs->words, output_for(view),
                     options_for(changed_settings(shot, lens)),
                     options_for(changed_settings(view.settings(scene), inputs->settings)));
}

}  // namespace scanlight::server
