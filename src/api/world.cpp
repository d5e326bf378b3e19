// From objects and settings to a World: the up axis, and the defaults that depend on the data.

#include "api/live.h"
#include "api/scene_state.h"
#include "base/fail.h"
#include "format/point_planes.h"
#include "format/splat_planes.h"
#include "light/environment.h"
#include "light/sun_position.h"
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

/// An object's own values, and else the scene's.
Look merged(const Look& own, const Look& scenes) {
  return {first_of(own.lighting, scenes.lighting),           first_of(own.points, scenes.points),
          first_of(own.colorize, scenes.colorize),           first_of(own.point_size, scenes.point_size),
          first_of(own.point_size_m, scenes.point_size_m),   first_of(own.min_point_size, scenes.min_point_size),
          first_of(own.point_scale, scenes.point_scale),     first_of(own.shadow_point_size, scenes.shadow_point_size),
          first_of(own.shadow_bias, scenes.shadow_bias),     first_of(own.splat_scale, scenes.splat_scale),
          first_of(own.splat_opacity, scenes.splat_opacity), first_of(own.max_sh_degree, scenes.max_sh_degree),
          first_of(own.mip_splatting, scenes.mip_splatting), first_of(own.kernel_size, scenes.kernel_size),
          first_of(own.clip_box, scenes.clip_box),           first_of(own.reveal, scenes.reveal),
          first_of(own.reveal_center, scenes.reveal_center), first_of(own.reveal_extent, scenes.reveal_extent)};
}

PointSize disc_size(const Look& look, double factor) {
  constexpr float kLonePointPx = 1;
  if (look.point_size_m) return {0, static_cast<float>(factor * *look.point_size_m / 2), kLonePointPx};
  return {static_cast<float>(factor * look.point_scale.value_or(1)), 0, kLonePointPx};
}

PointSize dot_size(const Look& look, int supersample) {
  // A disc overlaps its neighbours; as a dot, less is enough. Large dots would only hide what is behind them.
  constexpr double kShareOfDisc = 0.8;
  const double most_px = look.point_size_m || look.point_scale ? 128 : 12;
  const auto radius_px = [&](double diameter_px) { return static_cast<float>(diameter_px / 2 * supersample); };
  if (look.point_size) return {0, 0, radius_px(*look.point_size), radius_px(*look.point_size)};
  PointSize size = disc_size(look, look.point_size_m ? 1 : kShareOfDisc);
  size.least_px = radius_px(look.min_point_size.value_or(0));
  size.most_px = max(radius_px(most_px), size.least_px);
  return size;
}

Technique technique_for(Kind kind, PointMode mode) {
  if (kind == Kind::points) return mode == PointMode::solid ? Technique::discs : Technique::dots;
  return kind == Kind::mesh ? Technique::triangles : Technique::splats;
}

/// A point budget raises the view's, which a mesh should not follow.
float pixel_error_of(const AssetInfo& info, const ObjectSettings& own, const Settings& settings) {
  return static_cast<float>(own.pixel_error.value_or(info.kind == Kind::mesh ? settings.pixel_error : -1));
}

Appearance appearance_of(const AssetInfo& info, const ObjectSettings& own, const Settings& settings) {
  const Look look = merged(own, settings);
  const bool holds_light =
      info.kind == Kind::splats || (info.kind == Kind::points && (info.attributes & has_colors) != 0);
  const Technique technique = technique_for(info.kind, look.points.value_or(PointMode::solid));
  const auto [lowest, highest] = info.intensity_range;
  return {.technique = technique,
          .lighting = look.lighting.value_or(holds_light ? Lighting::unlit : Lighting::full),
          .colorize = colorize_for(info, look.colorize.value_or(Colorize::colors)),
          .cones = look.points == PointMode::cones,
          .shows_levels = settings.show_levels,
          .point_size = technique == Technique::dots ? dot_size(look, settings.supersample) : disc_size(look, 1),
          .lowest_intensity = static_cast<float>(highest > lowest ? lowest : lowest - 1),
          .intensity_scale = 1.0F / static_cast<float>(max(highest - lowest, 1)),
          .label = own.label,
          .pixel_error = pixel_error_of(info, own, settings)};
}

Appearance caster_appearance(const AssetInfo& info, const ObjectSettings& own, const Settings& settings) {
  // A coarse mesh must stay within the bias of the shadow map, or it would shade the finer one that the camera sees.
  constexpr float kTexelsPerPixelOfError = 0.5F;
  const Look look = merged(own, settings);
  return {.technique = technique_for(info.kind, PointMode::solid),
          .shows_backs = true,
          .point_size = disc_size(look, look.shadow_point_size.value_or(1.25)),
          .disc_bias = static_cast<float>(look.shadow_bias.value_or(0.5)),
          .clear_alpha = settings.bounces > 0 ? 0.5F : 0,
          .pixel_error = pixel_error_of(info, own, settings) * kTexelsPerPixelOfError};
}

bool is_flagged_antialiased(const Asset::State& data) { return (data.paged->info().attributes & is_antialiased) != 0; }

/// Splats were merged as they look by default. Changed, their parents would look different from them.
bool levels_hold(const Asset::State& data, const SplatLook& look) {
  return look.scale == 1 && look.opacity == 1 && look.filter == kSplatFilter &&
         look.antialiased == is_flagged_antialiased(data);
}

SplatLook splat_look(const Asset::State& data, const Look& look, double clock) {
  const Grid& grid = (data.live ? data.live->layout : data.paged)->info().grid;
  SplatLook splats{.scale = static_cast<float>(look.splat_scale.value_or(1)),
                   .opacity = static_cast<float>(look.splat_opacity.value_or(1)),
                   .filter = static_cast<float>(look.kernel_size.value_or(kSplatFilter)),
                   .most_degree = look.max_sh_degree.value_or(kMaxShDegree),
                   .antialiased = look.mip_splatting.value_or(is_flagged_antialiased(data))};
  if (!look.reveal || clock >= *look.reveal) return splats;
  const std::shared_ptr<const PagedAsset> survey =
      look.reveal_center && look.reveal_extent ? data.paged : survey_at(data, clock);
  const AssetInfo& info = survey->info();
  const Vec3d centre_m = look.reveal_center ? to_vec(*look.reveal_center) / data.scale
                         : info.count > 0   ? info.bulk_m().centre()
                                            : Vec3d{};
  double extent_m = 1e-9;
  for (const Vec3d& point_m : info.outline_m) extent_m = max(extent_m, length(point_m - centre_m));
  splats.reveal_centre_m = cast<float>(centre_m - grid.origin_m);
  splats.reveal_per_m =
      static_cast<float>(SplatLook::kRevealSpan / (look.reveal_extent ? *look.reveal_extent / data.scale : extent_m));
  splats.reveal_phase = static_cast<float>((SplatLook::kRevealSpan + 1) * clock / *look.reveal);
  return splats;
}

/// A moving object would meet the scene's box in another place for each ray of a lidar, so that box spares it.
Clip clip_for(const Object::State& object, const Settings& settings, Axis up) {
  const Asset::State& data = object.data();
  const std::optional<ClipBox>& own = object.settings.clip_box;
  const std::optional<ClipBox>& box = own || object.trajectory ? own : settings.clip_box;
  if (!box) return {};
  const Grid& grid = (data.live ? data.live->layout : data.paged)->info().grid;
  const Affine3d box_from_grid = (own ? Affine3d{Mat3d{} * data.scale} : object.world_from_asset(up)) *
                                 Affine3d{diagonal(grid.step_m), grid.origin_m};
  // What lies on a face is kept, however it is rounded.
  const Mat3d& axes = box_from_grid.linear;
  const Vec3d slack_m = min(abs(axes.x) + abs(axes.y) + abs(axes.z), Vec3d{1e-3, 1e-3, 1e-3}) / 2.0;
  return {axes, to_vec(box->min) - box_from_grid.translation - slack_m,
          to_vec(box->max) - box_from_grid.translation + slack_m};
}

Sun sun_for(const Settings& settings) {
  if (!settings.time || !settings.sun.on) return settings.sun;
  if (!settings.location) fail_usage("time places the sun only together with location. Give LATITUDE,LONGITUDE.");
  return sun_at(days_since_j2000(*settings.time).value_or(0), (*settings.location)[0], (*settings.location)[1]);
}

}  // namespace

Affine3d Object::State::world_from_asset(Axis scene_up) const {
  const Mat3d turn = frame_from_level(scene_up) * transpose(frame_from_level(stated_up().value_or(scene_up)));
  return {world_from_object.linear * turn * data().scale, world_from_object.translation};
}

Instance Scene::State::instance_of(const Object::State& object, const Settings& with, Axis axis,
                                   Appearance appearance) const {
  const Asset::State& data = object.data();
  appearance.clip = clip_for(object, with, axis);
  if (appearance.technique == Technique::splats) {
    appearance.splats = splat_look(data, merged(object.settings, with), with.clock);
    if (!levels_hold(data, appearance.splats) && !object.settings.pixel_error && !with.splat_budget)
      appearance.pixel_error = 0;
  }
  if (!data.live) return {data.paged, object.world_from_asset(axis), appearance};
  const auto arrays = [this, live = data.live, clock = with.clock](const Affine3d& camera_from_asset) {
    const SplatArrays given = live->source({clock, camera, to_pose(camera_from_asset)});
    return device == Device::cuda ? given : on_host(given);
  };
  return {data.live->layout, object.world_from_asset(axis), appearance,
          std::make_shared<const LiveSource>(arrays, data.live->per_view)};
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
    const std::shared_ptr<const PagedAsset> survey = survey_at(object.state().data(), settings.clock);
    for (const Vec3d& point : survey->info().outline_m) points_m.push_back(world_from_asset * point);
  }
  return points_m;
}

void Scene::State::describe_world(const Settings& with, World& out) const {
  const Axis axis = up(with);
  const Sun sun = sun_for(with);
  out.up = frame_from_level(axis).z;
  out.north = frame_from_level(axis).y;
  out.towards_sun = direction_from_angles(axis, sun.azimuth, sun.elevation);
  out.environment = make_environment(with, sun);
  out.solid = {.remove_hidden = with.hidden_points == HiddenPoints::screen,
               .hole_size = static_cast<float>(with.hole_size),
               .force_fill = with.fill_below.has_value(),
               .guard_px = with.guard_band,
               .normals_from_depth = with.point_normals == PointNormals::depth,
               .smoothing_px = min(with.normal_smoothing * with.supersample, 31)};
  out.fill_below_m = with.fill_below.value_or(0);
  out.occlusion = with.occlusion;
  out.instances.clear();
  for (int i = 0; i < std::ssize(objects); ++i) {
    const Object::State& state = objects[i].state();
    if (!state.visible_to().camera) continue;
    const Appearance appearance = appearance_of(state.data().paged->info(), state.settings, with);
    out.instances.emplace_back(instance_of(state, with, axis, appearance)).object = i;
  }
  describe_lights(out, axis);
  out.note_change();
}

void Scene::State::describe_lights(World& out, Axis scene_up) const {
  out.lights = lights;
  for (const Object& object : objects) {
    for (Light light : object.state().data().paged->info().lights) {
      light.intensity *= object.state().settings.light_scale;
      out.lights.push_back(transformed(light, object.state().world_from_asset(scene_up)));
    }
  }
  out.lowest_m = kInfinity;
  out.highest_m = -kInfinity;
  for (const Instance& instance : out.instances) {
    const AssetInfo& info = instance.asset->info();
    if (info.kind != Kind::points || instance.appearance.colorize != Colorize::rainbow_height) continue;
    for (const Vec3d& point : info.outline_m) {
      const double height_m = dot(instance.world_from_asset * point, out.up);
      out.lowest_m = min(out.lowest_m, height_m);
      out.highest_m = max(out.highest_m, height_m);
    }
  }
  if (out.lowest_m > out.highest_m) out.lowest_m = out.highest_m = 0;
}

Instance Scene::State::lidar_instance(Object::State object, const Settings& with, Axis scene_up) const {
  // Rays have no filter that fills holes. This much closes the gaps among points that lie at random.
  constexpr double kWiderDiscs = 1.15;
  if (const Asset::State& data = object.data(); data.live) {
    object.asset = Asset(std::make_shared<const Asset::State>(pages_at(data, with.clock), data.name, data.up,
                                                              data.up_is_stated, data.scale));
  }
  const Look look = merged(object.settings, with);
  Appearance appearance = appearance_of(object.data().paged->info(), object.settings, with);
  appearance.point_size = disc_size(look, look.point_size_m ? 1 : kWiderDiscs);
  return instance_of(object, with, scene_up, appearance);
}

bool Scene::State::describe_casters(const Settings& with, const World& seen, World& out) const {
  out.instances.clear();
  out.live.clear();
  if (!with.shadows || seen.environment.sunlight == Vec3f{} || std::ranges::count(seen.takes_shadows, true) == 0)
    return false;
  out.towards_sun = seen.towards_sun;
  const Axis axis = up(with);
  out.occlusion = with.occlusion;
  for (int i = 0; i < std::ssize(objects); ++i) {
    const Object::State& state = objects[i].state();
    const AssetInfo& info = state.data().paged->info();
    if (!state.visible_to().shadow || state.asset.count() == 0) continue;
    out.instances.emplace_back(instance_of(state, with, axis, caster_appearance(info, state.settings, with))).object =
        i;
  }
  out.note_change();
  return !out.instances.empty();
}

}  // namespace scanlight
