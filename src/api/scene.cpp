// A scene's objects and settings.

#include <set>

#include "api/bleeding.h"
#include "api/scene_file.h"
#include "api/sight.h"
#include "base/fail.h"
#include "base/file.h"
#include "base/names.h"
#include "io/points/crs.h"
#include "math/axes.h"

namespace scanlight {
namespace {

/// Objects that stay where their files put them must agree on what those coordinates mean.
void check_same_crs(const Object::State& added, std::span<const Object> others) {
  const auto crs_of = [](const Object::State& object) -> std::string_view {
    return object.world_from_object == Affine3d{} ? object.data().paged->info().georeference.crs_wkt
                                                  : std::string_view();
  };
  if (crs_of(added).empty()) return;
  const auto other =
      std::ranges::find_if(others, [&](const Object& object) { return !crs_of(object.state()).empty(); });
  if (other == others.end()) return;
  const std::string ours(crs_of(added)), theirs(crs_of(other->state()));
  if (ours == theirs || io::same_crs(ours, theirs)) return;
  fail("{}: is in {}, and {} is in {}. Set --crs to bring them into one system.", added.data().name, io::crs_name(ours),
       other->state().data().name, io::crs_name(theirs));
}

}  // namespace

Affine3d pose_from(const ObjectSettings& settings) {
  return to_affine(to_pose(
      {rotation_from_angles(to_vec(settings.rotation)) * diagonal(to_vec(settings.scale)), to_vec(settings.position)}));
}

Asset Object::asset() const { return state_->asset; }

Pose Object::pose() const {
  const std::scoped_lock lock(*state_->mutex);
  return to_pose(state_->world_from_object);
}

void Object::set_pose(const Pose& pose) {
  const std::scoped_lock lock(*state_->mutex);
  state_->place(to_affine(pose));
  ++state_->edits->all;
  if (std::exchange(state_->trajectory, std::nullopt)) state_->edits->note_look();
}

std::optional<Trajectory> Object::trajectory() const {
  const std::scoped_lock lock(*state_->mutex);
  return state_->trajectory;
}

void Object::set_trajectory(const std::optional<Trajectory>& trajectory) {
  const std::scoped_lock lock(*state_->mutex);
  if (!state_->trajectory) state_->trajectory_from_object = state_->world_from_object.linear;
  state_->trajectory = trajectory;
  state_->edits->note_look();
  state_->move_to({});
}

ObjectSettings Object::settings() const {
  const std::scoped_lock lock(*state_->mutex);
  return state_->settings;
}

void Object::set_settings(const ObjectSettings& settings) {
  check(settings);
  const std::scoped_lock lock(*state_->mutex);
  if (pose_from(settings) != pose_from(state_->settings)) {
    state_->place(pose_from(settings));
    state_->trajectory_from_object = state_->world_from_object.linear;
    state_->move_to({});
  }
  state_->settings = settings;
  state_->edits->note_look();
}

Scene::Scene(const Resources& resources) : state_(std::make_shared<State>(resources)) {}

Object Scene::add(const Asset& asset, const ObjectSettings& settings, const std::optional<Pose>& pose) {
  check(settings);
  const std::scoped_lock lock(*state_->mutex);
  const Object object(std::make_shared<Object::State>(state_->mutex, state_->edits, asset, settings,
                                                      pose ? to_affine(*pose) : pose_from(settings)));
  check_same_crs(object.state(), state_->objects);
  state_->edits->note_look();
  object.state().serial = state_->edits->all;
  return state_->objects.emplace_back(object);
}

std::vector<Object> Scene::add_input(const std::filesystem::path& input, const LoadSettings& settings,
                                     const Progress& progress) {
  if (const std::scoped_lock lock(*state_->mutex); state_->objects.empty()) {
    set_light_file(baked_file_for(input, kLightFormat));
    state_->sight().use_file(baked_file_for(input, kVisibilityFormat));
  }
  if (!is_scene_file(input)) return {add(load(input, settings, state_->resources, progress))};
  const std::scoped_lock lock(*state_->mutex);
  const SceneFile file = read_scene_file(input, {state_->settings, state_->shot}, settings);
  const std::vector<Asset> assets = load_assets(file, state_->resources, progress);
  const std::vector<Object> before = state_->objects;
  std::vector<Sensor> rig = state_->sensors;
  rig.insert(rig.end(), file.sensors.begin(), file.sensors.end());
  try {
    for (std::size_t i = 0; i < assets.size(); ++i)
      add(assets[i], file.objects[i].settings).set_trajectory(file.objects[i].trajectory);
    set_sensors(rig);
  } catch (const Error&) {
    state_->objects = before;
    state_->edits->note_look();
    throw;
  }
  state_->settings = file.settings;
  state_->shot = file.shot;
  if (before.empty()) state_->first_file = std::filesystem::absolute(input), state_->first_reading = settings;
  state_->lights.insert(state_->lights.end(), file.lights.begin(), file.lights.end());
  std::ranges::copy(file.cells, std::back_inserter(state_->sight().cells));
  std::ranges::copy(file.portals, std::back_inserter(state_->sight().portals));
  return {state_->objects.begin() + std::ssize(before), state_->objects.end()};
}

void Scene::remove(const Object& object) {
  const std::scoped_lock lock(*state_->mutex);
  if (std::erase(state_->objects, object) == 0) fail_usage("that object is not in this scene.");
  state_->edits->note_look();
  // Or they would keep its asset in memory.
  state_->world.instances.clear(), state_->casters.instances.clear(), state_->known_movers.second.clear();
}

std::vector<Object> Scene::objects() const {
  const std::scoped_lock lock(*state_->mutex);
  return state_->objects;
}

std::vector<Light> Scene::lights() const {
  const std::scoped_lock lock(*state_->mutex);
  return state_->lights;
}

void Scene::set_lights(const std::vector<Light>& lights) {
  for (const Light& light : lights) check(light);
  const std::scoped_lock lock(*state_->mutex);
  state_->lights = lights;
  state_->edits->note_look();
}

Settings Scene::settings() const {
  const std::scoped_lock lock(*state_->mutex);
  return state_->settings;
}

void Scene::set_settings(const Settings& settings) {
  check(settings);
  const std::scoped_lock lock(*state_->mutex);
  state_->settings = settings;
  state_->edits->note_look();
}

std::uint64_t Scene::revision() const {
  const std::scoped_lock lock(*state_->mutex);
  return state_->edits->all;
}

Shot Scene::shot() const {
  const std::scoped_lock lock(*state_->mutex);
  return state_->shot;
}

Axis Scene::up() const {
  const std::scoped_lock lock(*state_->mutex);
  return state_->up(state_->settings);
}

std::vector<std::string> Scene::notes() const {
  const std::scoped_lock lock(*state_->mutex);
  const Axis scene_up = up();
  std::vector<std::string> notes;
  std::set<std::pair<const Asset::State*, std::optional<Axis>>> seen;
  for (const Object& object : state_->objects) {
    const Asset::State& data = object.state().data();
    const std::optional<Axis> stated = object.state().stated_up();
    if (object.state().trajectory && object.state().settings.position != Double3{})
      notes.push_back(data.name + ": Its trajectory takes the place of its position.");
    if (!seen.emplace(&data, stated).second) continue;
    const auto note = [&](const std::string& text) { notes.push_back(fmt::format("{}: {}", data.name, text)); };
    for (const std::string& text : make_asset(data.paged, data.name, stated, data.scale).info().notes) note(text);
    if (stated && *stated != scene_up)
      note(fmt::format("Turned its {} axis to the scene's up axis, {}.", name_of(*stated), name_of(scene_up)));
    if (!stated && data.up != scene_up)
      note(fmt::format("The scene has {} up, but a guess never turns an object.", name_of(scene_up)));
  }
  if (state_->bleeding && !state_->bleeding->note.empty()) notes.push_back(state_->bleeding->note);
  if (const SightState& sight = state_->sight(); sight.sets_are_stale) {
    notes.push_back(
        fmt::format("{}: The scene has changed since this was baked, so it is not used.", sight.sets_file.string()));
  }
  return notes;
}

bool is_scene_file(const std::filesystem::path& path) {
  return lower_extension(path) == ".yaml" || lower_extension(path) == ".yml";
}

}  // namespace scanlight
