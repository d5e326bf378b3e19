#include "server/view.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/names.h"

namespace scanlight::server {

constexpr auto names_of(Mode) {
  return std::to_array<std::string_view>({"color", "depth", "normals", "labels", "levels", "culled"});
}

namespace {

constexpr double kMostPixels = 9e6, kMostSamples = 4 * kMostPixels;

double pixels_of(const Shot& shot) { return static_cast<double>(shot.size[0]) * shot.size[1]; }

}  // namespace

View View::from(const Json& message) {
  const auto side = [&](int axis) { return static_cast<int>(std::clamp<double>(message.at("size").at(axis), 0, 1e9)); };
  View view{.id = message.value("id", std::uint64_t{0}),
            .shot = {.eye = message.at("eye").get<Double3>(),
                     .target = message.at("target").get<Double3>(),
                     .size = {side(0), side(1)},
                     .near = message.value("near", Camera{}.near)},
            .clock_s = message.value("clock", 0.0),
            .eye_height_m = std::clamp(message.value("eyeHeight", 0.0), 0.0, 1e6)};
  if (const double width_m = message.value("width", 0.0); width_m > 0) {
    view.shot.view_width = width_m;
  } else {
    view.shot.fov = message.at("fov");
  }
  const std::optional<Mode> mode = from_name<Mode>(message.value("mode", "color"));
  if (!mode) fail_usage("there is no such view.");
  view.mode = *mode;
  if (pixels_of(view.shot) > kMostPixels) fail_usage("a view may have {} million pixels.", kMostPixels / 1e6);
  if (view.mode == Mode::culled) view.subject = from(message.at("subject")).shot;
  view.camera(), view.pose(Axis::z);
  return view;
}

Pose View::pose(Axis up) const { return look_at(shot.eye.value_or(Double3{}), shot.target.value_or(Double3{}), up); }

PosedCamera View::subject_camera(Axis up, const Quality& quality) const {
  const View view{.shot = subject};
  return {view.camera(quality), view.pose(up)};
}

Camera View::camera(const Quality& quality) const {
  Camera camera = Camera::of(shot);
  const auto shrink = [&](int& side, double& focal, double& centre) {
    const int smaller = std::max(static_cast<int>(std::lround(side * quality.scale)), 1);
    const double ratio = static_cast<double>(smaller) / side;
    side = smaller, focal *= ratio, centre *= ratio;
  };
  shrink(camera.width, camera.fx, camera.cx), shrink(camera.height, camera.fy, camera.cy);
  return camera;
}

Settings View::settings(const Scene& scene, const std::optional<Quality>& quality) const {
  Settings settings = scene.settings();
  settings.clock += clock_s;
  if (mode == Mode::levels) settings.show_levels = true, settings.lighting = Lighting::full, settings.shadows = false;
  if (mode != Mode::color || (quality && !quality->bounces)) settings.bounces = 0;
  if (quality) {
    settings.supersample = 1;
    if (quality->error_factor > 1)
      settings.pixel_error = std::min(std::max(settings.pixel_error, 1.0) * quality->error_factor, 1e6);
  } else if (pixels_of(shot) * settings.supersample * settings.supersample > kMostSamples) {
    fail_usage("supersample cannot be {} in a window of this size: give up to {}.", settings.supersample,
               std::floor(std::sqrt(kMostSamples / pixels_of(shot))));
  }
  return settings;
}

}  // namespace scanlight::server
