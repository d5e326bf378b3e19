// From objects and settings to a World: the up axis, and the defaults that depend on the data.

#include "api/scene_state.h"
#include "format/point_planes.h"
#include "math/axes.h"

namespace scanlight {
namespace {

template <class T>
std::optional<T> first_of(const std::optional<T>& own, const std::optional<T>& scenes) {
  return own ? own : scenes;
}

/// A colouring that the data cannot give falls back, as the default does.
Colorize colorize_for(const AssetInfo& info, Colorize wanted) {
  if (wanted == Colorize::colors && (info.attributes & has_colors) == 0) wanted = Colorize::intensity;
  const bool needs_intensity = wanted == Colorize::intensity || wanted == Colorize::rainbow_intensity;
  return needs_intensity && (info.attributes & has_intensities) == 0 ? Colorize::rainbow_height : wanted;
}

PointSize point_size_for(std::optional<double> diameter_px, int supersample) {
  // A disc overlaps its neighbours; as a dot, less is enough. Large dots would only hide what is behind them.
  constexpr float kShareOfDisc = 0.8F, kMostRadiusPx = 6;
  const auto scale = static_cast<float>(supersample);
  if (!diameter_px) return {kShareOfDisc, 0, 0, kMostRadiusPx * scale};
  const float radius_px = static_cast<float>(*diameter_px / 2) * scale;
  return {0, 0, radius_px, radius_px};
}

Appearance appearance_of(const AssetInfo& info, const Look& own, const Settings& settings) {
  const bool holds_light =
      info.kind == Kind::splats || (info.kind == Kind::points && (info.attributes & has_colors) != 0);
  const auto [lowest, highest] = info.intensity_range;
  return {
      .lighting = first_of(own.lighting, settings.lighting).value_or(holds_light ? Lighting::unlit : Lighting::full),
      .colorize = colorize_for(info, first_of(own.colorize, settings.colorize).value_or(Colorize::colors)),
      .point_size = point_size_for(first_of(own.point_size, settings.point_size), settings.supersample),
      .lowest_intensity = static_cast<float>(highest > lowest ? lowest : lowest - 1),
      .intensity_scale = 1.0F / static_cast<float>(max(highest - lowest, 1))};
}

}  // namespace

Affine3d Object::State::world_from_asset(Axis scene_up) const {
  const Mat3d turn = frame_from_level(scene_up) * transpose(frame_from_level(stated_up().value_or(scene_up)));
  return {world_from_object.linear * turn * data().scale, world_from_object.translation};
}

Axis Scene::State::up(const Settings& with) const {
  if (with.up) return *with.up;
  if (objects.empty() || std::ranges::any_of(objects, [](const Object& o) { return o.state().stated_up() == Axis::z; }))
    return Axis::z;
  return objects.front().state().stated_up().value_or(objects.front().state().data().up);
}

std::vector<Vec3d> Scene::State::outline_m(Axis scene_up) const {
  std::vector<Vec3d> points_m;
  for (const Object& object : objects) {
    const Affine3d world_from_asset = object.state().world_from_asset(scene_up);
    for (const Vec3d& point : object.state().data().paged->info().outline_m)
      points_m.push_back(world_from_asset * point);
  }
  return points_m;
}

void Scene::State::describe_world(const Settings& with, World& out) const {
  const Vec3f sunlight{0.78F, 0.73F, 0.64F};  // With the sky, a white surface that faces the sun is just white.
  const Axis axis = up(with);
  out.up = frame_from_level(axis).z;
  out.towards_sun = direction_from_angles(axis, with.sun.azimuth, with.sun.elevation);
  out.environment = {.sun_color = with.sun.on && with.sun.elevation >= 0 ? sunlight : Vec3f{},
                     .sky = static_cast<float>(with.sky),
                     .sky_as_background = !with.background,
                     .background = cast<float>(to_vec(with.background.value_or(Double3{})))};
  out.lowest_m = kInfinity;
  out.highest_m = -kInfinity;
  out.instances.clear();
  for (const Object& object : objects) {
    const std::shared_ptr<const PagedAsset>& asset = object.state().data().paged;
    const Instance& instance = out.instances.emplace_back(asset, object.state().world_from_asset(axis),
                                                          appearance_of(asset->info(), object.state().settings, with));
    if (asset->info().kind != Kind::points || instance.appearance.colorize != Colorize::rainbow_height) continue;
    for (const Vec3d& point : asset->info().outline_m) {
      const double height_m = dot(instance.world_from_asset * point, out.up);
      out.lowest_m = min(out.lowest_m, height_m);
      out.highest_m = max(out.highest_m, height_m);
    }
  }
  if (out.lowest_m > out.highest_m) out.lowest_m = out.highest_m = 0;
}

}  // namespace scanlight
