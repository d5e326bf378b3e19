// What a scene knows of its own occlusion: cells and portals, occluders, and baked visible sets.
#pragma once

#include <map>

#include "api/baked_file.h"
#include "api/scene_state.h"
#include "occlusion/sightlines.h"

namespace scanlight {

inline constexpr BakeFormat kVisibilityFormat{"visible", 1};

struct SightState {
  std::vector<RoomCell> cells;
  std::vector<Portal> portals;
  std::map<std::string, bool, std::less<>> open;  ///< For the portals of objects; those that it lacks are open.

  std::filesystem::path sets_file;  ///< Empty if there is none. It need not exist.
  std::shared_ptr<const VisibleSets> sets;
  std::uint64_t sets_fingerprint = 0;
  bool sets_are_stale = false;  ///< As of the last frame.

  void use_file(std::filesystem::path path) { sets_file = std::move(path), sets = nullptr, sets_are_stale = false; }

  struct Patches {
    std::weak_ptr<const PagedAsset> asset;
    std::shared_ptr<const std::vector<Patch>> found;
  };
  std::map<const PagedAsset*, Patches> patches;
};

/// Those that are named, and with `automatic` every other mesh that a camera sees. With `still`, none that moves.
std::vector<Occluder> occluders_of(Scene::State& scene, const Settings& settings, bool automatic, bool still);

/// Those of the scene's file, if they are for its world as that is now.
std::shared_ptr<const VisibleSets> current_sets(Scene::State& scene);

/// For the scene's world, which is up to date otherwise. Null if there are none.
std::shared_ptr<const Sightlines> find_sightlines(Scene::State& scene, const Settings& settings);

/// Of a box that is turned about its centre.
Zone zone_of(const RoomCell& cell, bool is_portal);

}  // namespace scanlight
