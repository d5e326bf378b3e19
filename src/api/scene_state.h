#pragma once

#include <tbb/task_arena.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "api/asset_state.h"
#include "pipeline/renderer.h"
#include "scanlight/scene.h"
#include "sensor/track.h"

namespace scanlight {

struct Trajectory::State : Track {
  std::filesystem::path file;  ///< Absolute; empty unless it is just as it was read from there.
  TrajectorySettings reading;
};
class Bleeding;
struct FacetPlan;
struct LidarRays;
struct SightState;

/// Counts of the changes to a scene, which its objects share.
struct Edits {
  std::uint64_t all = 0;    ///< That its user made.
  std::uint64_t looks = 0;  ///< To objects and lights, other than poses.
  std::uint64_t moves = 0;  ///< To poses, also by trajectories.

  void note_look() { ++all, ++looks; }
};

struct Object::State {
  std::shared_ptr<std::recursive_mutex> mutex;  ///< Its scene's.
  std::shared_ptr<Edits> edits;                 ///< Likewise.
  Asset asset;
  ObjectSettings settings;
  Affine3d world_from_object;
  std::optional<Trajectory> trajectory;
  Mat3d trajectory_from_object;
  std::uint64_t serial = 0;    ///< No other object of its scene ever has the same.
  std::uint64_t moved_at = 0;  ///< By Edits::moves.

  void place(const Affine3d& pose) {
    if (std::exchange(world_from_object, pose) != pose) moved_at = ++edits->moves;
  }
  /// Sets the pose from the trajectory, if there is one.
  void move_to(const std::optional<double>& time_s, double later_s = 0) {
    if (trajectory) place(trajectory->state().at(time_s, later_s) * Affine3d{trajectory_from_object});
  }

  /// A virtual occluder is seen by nothing.
  Visibility visible_to() const {
    return settings.occluder == OccluderUse::unseen ? Visibility{false, false, false} : settings.visible_to;
  }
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
  std::vector<Sensor> sensors;
  std::shared_ptr<Edits> edits = std::make_shared<Edits>();
  /// The scene file that was its first input, and how that was read.
  std::filesystem::path first_file;
  LoadSettings first_reading;

  Axis up(const Settings& with) const;
  /// The outline of every object's bulk, in the world.
  std::vector<Vec3d> outline_m(Axis scene_up) const;
  /// Adds what splats need to an appearance.
  Instance instance_of(const Object::State& object, const Settings& with, Axis axis, Appearance appearance) const;
  /// Settles every default.
  void describe_world(const Settings& with, World& world) const;
  /// The lights, and the heights that colours span, which follow from the instances' poses.
  void describe_lights(World& world, Axis scene_up) const;
  /// One object as a lidar sees it. Live splats are indexed as they are at the settings' clock.
  Instance lidar_instance(Object::State object, const Settings& with, Axis scene_up) const;
  /// What the sun sees of that world. False if no shadow would show.
  bool describe_casters(const Settings& with, const World& seen, World& casters) const;

  /// Made on first use, so that a scene that is only exported never starts a GPU.
  Renderer& renderer();
  std::unique_ptr<Renderer> made_renderer;
  Device device = Device::cpu;  ///< Of made_renderer.

  /// Those with a trajectory.
  const std::vector<Object>& movers();
  std::pair<std::uint64_t, std::vector<Object>> known_movers;  ///< With the Edits::looks at which they were found.

  /// Brings `world`, `casters` and `has_shadows` up to date. It costs nothing while nothing changes.
  void update_world(const Settings& with);
  World world, casters;
  bool has_shadows = false;
  struct Described {
    Settings settings;
    Edits edits;
    Axis up = Axis::z;
  };
  std::optional<Described> described;
  /// Cells, portals, occluders and visible sets; made on first use.
  SightState& sight();
  std::shared_ptr<SightState> made_sight;
  /// Of the cameras and lidars that were used last.
  std::vector<std::shared_ptr<const FacetPlan>> facet_plans;
  std::vector<std::shared_ptr<const LidarRays>> lidar_rays;
  Camera camera;                             ///< Of the frame, for generators.
  std::optional<std::string> panorama_file;  ///< Of world.panorama.
  std::shared_ptr<Bleeding> bleeding;        ///< Made on first use.
  std::filesystem::path light_file;
};

/// From its position, rotation and scale.
Affine3d pose_from(const ObjectSettings& settings);
/// Checks that a pose is finite, affine and not singular.
Affine3d to_affine(const Pose& pose);
Pose to_pose(const Affine3d& affine);
/// Checks too that it neither scales nor mirrors.
Affine3d sensor_pose(const Pose& pose);
/// Checks that the times lie on the trajectory, unless that is one pose.
void check_times(const Trajectory& trajectory, std::span<const double> times);

/// Checks the camera. Its distortion is left out.
Lens to_lens(const Camera& camera, int supersample);

}  // namespace scanlight
