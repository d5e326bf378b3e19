#pragma once

#include <tbb/task_arena.h>

#include <algorithm>
#include <mutex>

#include "api/asset_state.h"
#include "pipeline/renderer.h"
#include "scanlight/scene.h"

namespace scanlight {

struct Object::State {
  std::shared_ptr<std::recursive_mutex> mutex;  ///< Its scene's.
  Asset asset;
  ObjectSettings settings;
  Affine3d world_from_object;

  const Asset::State& data() const { return asset.state(); }
  /// Nothing if its up axis is only a guess.
  std::optional<Axis> stated_up() const {
    return settings.up ? settings.up : data().up_is_stated ? std::optional(data().up) : std::nullopt;
  }
  Affine3d world_from_asset(Axis scene_up) const;
};

struct Scene::State {
  explicit State(const Resources& wanted);

  std::shared_ptr<std::recursive_mutex> mutex = std::make_shared<std::recursive_mutex>();
  Resources resources;
  tbb::task_arena arena;
  std::vector<Object> objects;
  std::vector<Light> lights;
  Settings settings;
  Shot shot;

  Axis up(const Settings& with) const;
  /// The outline of every object's bulk, in the world.
  std::vector<Vec3d> outline_m(Axis scene_up) const;
  /// Settles every default.
  void describe_world(const Settings& with, World& world) const;
  /// What the sun sees of that world. False if no shadow would show.
  bool describe_casters(const Settings& with, const World& seen, World& casters) const;

  /// Made on first use, so that a scene that is only exported never starts a GPU.
  Renderer& renderer();
  std::unique_ptr<Renderer> made_renderer;
  Device device = Device::cpu;  ///< Of made_renderer.

  World world, casters;  ///< Kept for their memory.
};

/// Checks that a pose is finite, affine and not singular.
Affine3d to_affine(const Pose& pose);
Pose to_pose(const Affine3d& affine);

/// Checks the camera.
Lens to_lens(const Camera& camera, int supersample);

}  // namespace scanlight
