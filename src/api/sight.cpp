#include "api/sight.h"

#include "api/visibility_settings.h"
#include "base/fail.h"
#include "math/axes.h"

namespace scanlight {
namespace {

std::shared_ptr<const std::vector<Patch>> patches_of(SightState& sight,
                                                     const std::shared_ptr<const PagedAsset>& asset) {
  SightState::Patches& known = sight.patches[asset.get()];
  if (known.asset.expired()) known = {asset, std::make_shared<const std::vector<Patch>>(find_patches(*asset))};
  return known.found;
}

/// In the world, without the portals that are closed.
std::vector<Zone> zones_of(Scene::State& scene, Axis up) {
  const SightState& sight = scene.sight();
  std::vector<Zone> zones;
  zones.reserve(sight.cells.size() + sight.portals.size());
  for (const RoomCell& cell : sight.cells) zones.push_back(zone_of(cell, false));
  for (const Portal& portal : sight.portals) {
    if (portal.open) zones.push_back(zone_of(portal, true));
  }
  for (const Object& object : scene.objects) {
    for (const Zone& zone : object.state().data().paged->info().zones) {
      const auto door = sight.open.find(zone.name);
      if (object.state().visible_to().camera && (!zone.is_portal || door == sight.open.end() || door->second))
        zones.push_back(zone.transformed(object.state().world_from_asset(up)));
    }
  }
  return zones;
}

}  // namespace

SightState& Scene::State::sight() {
  if (!made_sight) made_sight = std::make_shared<SightState>();
  return *made_sight;
}

Zone zone_of(const RoomCell& cell, bool is_portal) {
  const Box3d box_m{to_vec(cell.min), to_vec(cell.max)};
  return {cell.name, is_portal, {rotation_from_angles(to_vec(cell.rotation)), box_m.centre()}, box_m.size() / 2.0};
}

std::vector<Occluder> occluders_of(Scene::State& scene, const Settings& settings, bool automatic, bool still) {
  // Finding patches takes about 400 bytes and a microsecond for each triangle.
  constexpr std::uint64_t kMostChosenTriangles = 5'000'000;
  std::erase_if(scene.sight().patches, [](const auto& item) { return item.second.asset.expired(); });
  const Axis up = scene.up(settings);
  std::vector<Occluder> occluders;
  for (const Object& object : scene.objects) {
    const Object::State& state = object.state();
    const OccluderUse use = state.settings.occluder;
    if (use == OccluderUse::off || (use == OccluderUse::automatic && !automatic)) continue;
    const std::shared_ptr<const PagedAsset>& asset = state.data().paged;
    const bool is_drawn = state.visible_to().camera;
    if (asset->info().kind != Kind::mesh || asset->pages().empty() || (!is_drawn && use != OccluderUse::unseen) ||
        (use == OccluderUse::automatic && asset->info().count > kMostChosenTriangles) || (still && state.trajectory) ||
        state.settings.clip_box || settings.clip_box)
      continue;
    const Grid& grid = asset->info().grid;
    const Box<std::int64_t>& box = asset->bounds(asset->root()).box;
    occluders.push_back({patches_of(scene.sight(), asset),
                         state.world_from_asset(up) * Affine3d{diagonal(grid.step_m), grid.origin_m},
                         {cast<double>(box.low), cast<double>(box.high)},
                         is_drawn});
  }
  return occluders;
}

std::shared_ptr<const Sightlines> find_sightlines(Scene::State& scene, const Settings& settings) {
  if (!settings.occlusion) return nullptr;
  // A clip may cut away the walls of a cell.
  const auto is_cut = [](const Instance& instance) { return instance.appearance.clip.is_on(); };
  Sightlines sightlines{
      std::ranges::any_of(scene.world.instances, is_cut) ? Rooms() : Rooms(zones_of(scene, scene.up(settings))),
      occluders_of(scene, settings, settings.occluders == Occluders::automatic, false), settings.occlusion_opacity,
      current_sets(scene)};
  if (sightlines.rooms.empty() && sightlines.occluders.empty() && !sightlines.sets) return nullptr;
  for (const Instance& instance : scene.world.instances)
    sightlines.pixel_error = max<double>(sightlines.pixel_error, instance.appearance.pixel_error);
  return std::make_shared<const Sightlines>(std::move(sightlines));
}

std::vector<RoomCell> Scene::cells() const {
  const std::scoped_lock lock(*state_->mutex);
  return state_->sight().cells;
}

std::vector<Portal> Scene::portals() const {
  const std::scoped_lock lock(*state_->mutex);
  return state_->sight().portals;
}

void Scene::set_cells(const std::vector<RoomCell>& cells, const std::vector<Portal>& portals) {
  for (const RoomCell& cell : cells) check_zone(cell);
  for (const Portal& portal : portals) check_zone(portal);
  const std::scoped_lock lock(*state_->mutex);
  state_->sight().cells = cells, state_->sight().portals = portals;
  state_->edits->note_look();
}

void Scene::set_portal_open(std::string_view name, bool open) {
  const std::scoped_lock lock(*state_->mutex);
  SightState& sight = state_->sight();
  std::vector<std::string> names;
  for (Portal& portal : sight.portals) {
    if (names.emplace_back(portal.name) == name) portal.open = open;
  }
  for (const Object& object : state_->objects) {
    for (const Zone& zone : object.state().data().paged->info().zones) {
      if (zone.is_portal && names.emplace_back(zone.name) == name) sight.open[zone.name] = open;
    }
  }
  if (names.empty()) fail_usage("the scene has no portals.");
  if (std::ranges::count(names, name) == 0)
    fail_usage("there is no portal {:?}. Did you mean {}?", name, nearest_name(name, names));
  state_->edits->note_look();
}

}  // namespace scanlight
