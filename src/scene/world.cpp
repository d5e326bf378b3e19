#include "scene/world.h"

#include <atomic>

#include "math/axes.h"

namespace scanlight {

ObjectTree::Bounds bounds_of(const Instance& instance) {
  const PagedAsset& asset = *instance.asset;
  if (asset.pages().empty()) return {{{}, {}}};
  const PageBounds& all = asset.bounds(asset.root());
  const Grid& grid = asset.info().grid;
  const auto stretch = static_cast<float>(largest_stretch(instance.world_from_asset.linear));
  return {instance.world_from_asset * Box3d{grid.position_m(all.box.low), grid.position_m(all.box.high)},
          instance.appearance.reach_m(all.margin_m * stretch), instance.appearance.reach_px(), asset.finest_clusters()};
}

void World::note_change(bool only_poses) {
  static std::atomic<std::uint64_t> latest = 0;
  revision = ++latest;
  if (!only_poses) looks_revision = revision;

  std::array<std::vector<ObjectTree::Member>, kTechniques> members;
  bounds_m = {};
  live.clear();
  takes_shadows = {};
  for (int i = 0; i < std::ssize(instances); ++i) {
    const std::shared_ptr<const PagedAsset>& asset = instances[i].asset;
    const Affine3d& world_from_asset = instances[i].world_from_asset;
    const Appearance& appearance = instances[i].appearance;
    if (asset->pages().empty()) continue;
    const int technique = static_cast<int>(appearance.technique);
    if (instances[i].live) live.push_back(i);
    takes_shadows[technique] = takes_shadows[technique] || appearance.lighting != Lighting::unlit;
    bounds_m.extend(world_from_asset * asset->info().bounds_m);
    members[technique].push_back({bounds_of(instances[i]), i});
  }
  for (int i = 0; i < kTechniques; ++i) trees[i] = ObjectTree(members[i]);
}

}  // namespace scanlight
