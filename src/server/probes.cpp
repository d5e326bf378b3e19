#include "server/probes.h"

#include <algorithm>

#include "api/scene_state.h"
#include "base/fail.h"
#include "math/axes.h"

namespace scanlight::server {

std::optional<Hit> pick(const Scene& scene, const View& view, const std::array<double, 2>& place) {
  constexpr int kReachPx = 6, kSide = 2 * kReachPx + 1;
  // A window of the view, whose middle pixel is centred on the place.
  Camera camera = view.camera();
  camera.cx += kSide / 2.0 - clamp(place[0], 0.0, 1.0) * camera.width;
  camera.cy += kSide / 2.0 - clamp(place[1], 0.0, 1.0) * camera.height;
  camera.width = camera.height = kSide;
  const Pose pose = view.pose(scene.up());
  const Frame frame =
      scene.render(camera, {&pose, 1}, {.color = ColorFormat::none, .labels = true}, view.settings(scene, Quality{}));
  const Pictures depth = frame.depth.on_host(), labels = frame.labels.on_host();

  std::optional<Hit> nearest;
  for (int i = 0, least = kSide * kSide; i < kSide * kSide; ++i) {
    const int x = i % kSide, y = i / kSide, away = square(x - kReachPx) + square(y - kReachPx);
    const double depth_m = depth.floats()[i], scale = camera.projection == Projection::orthographic ? 1 : depth_m;
    if (depth_m == kInfinity || away >= least) continue;
    const Vec3d point_m{(x + 0.5 - camera.cx) / camera.fx * scale, (y + 0.5 - camera.cy) / camera.fy * scale, depth_m};
    nearest = {to_array(to_affine(pose) * point_m), labels.shorts()[i]};
    least = away;
  }
  return nearest;
}

std::optional<double> drop_to_ground_m(const Scene& scene, const View& view) {
  const Mat3d level = frame_from_level(scene.up());
  const Pose down = to_pose({{level.x, -level.y, -level.z}, to_affine(view.pose(scene.up())).translation});
  Settings settings = view.settings(scene, Quality{});
  settings.points = PointMode::solid;
  const Camera camera = Camera::orthographic(7, 7, max(view.eye_height_m / 4, 1e-6));
  const Pictures depth =
      scene.render(camera, {&down, 1}, {.color = ColorFormat::none, .wait_for_pages = false}, settings).depth.on_host();
  std::vector<float> hits_m(depth.floats().begin(), depth.floats().end());
  std::erase(hits_m, kInfinity);
  if (hits_m.empty()) return std::nullopt;
  std::ranges::sort(hits_m);
  return hits_m[hits_m.size() / 2];
}

std::vector<std::string> lidar_names(const Scene& scene) {
  std::vector<std::string> names;
  for (const Sensor& sensor : scene.sensors()) {
    if (sensor.lidar) names.push_back(sensor.name);
  }
  std::ranges::copy(Lidar::presets(), std::back_inserter(names));
  return names;
}

PlacedLidar::PlacedLidar(const Scene& scene, const std::string& name, const Double3& position_m)
    : position_m_(position_m) {
  check(Sensor{.position = position_m});
  for (const Sensor& sensor : scene.sensors()) {
    if (sensor.lidar && sensor.name == name) {
      lidar_ = *sensor.lidar;
      return;
    }
  }
  if (std::ranges::count(Lidar::presets(), name) == 0) fail_usage("there is no lidar {:?}.", name);
  lidar_ = Lidar::load(name);
}

void PlacedLidar::update(const Scene& scene, bool in_a_hurry) {
  constexpr double kQuickMs = 30;
  if (revision_ == scene.revision() || (in_a_hurry && milliseconds_ > kQuickMs)) return;
  revision_ = scene.revision();
  const Pose pose = Sensor{.position = position_m_}.mount(scene.up());
  const Sweep sweep = scene.scan(lidar_, pose).on_host();
  milliseconds_ = sweep.milliseconds;
  returns_.resize(sweep.starts.back());
  if (returns_.empty()) return;
  const Affine3d world_from_lidar = to_affine(pose);
  const std::span<const float> xyz = sweep.xyz.floats(), ranges_m = sweep.range.floats();
  const float farthest_m = std::ranges::max(ranges_m);
  for (std::size_t i = 0; i < returns_.size(); ++i) {
    returns_[i] = {to_array(world_from_lidar * Vec3d{xyz[3 * i], xyz[3 * i + 1], xyz[3 * i + 2]}),
                   std::sqrt(ranges_m[i] / farthest_m)};
  }
}

}  // namespace scanlight::server
