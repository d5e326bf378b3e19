#pragma once

#include <span>

#include "scanlight/asset.h"
#include "scanlight/camera.h"
#include "scanlight/frame.h"
#include "scanlight/rig.h"
#include "scanlight/visibility.h"

namespace scanlight {

/// An asset's place in a scene. Copies refer to the same object.
class SCANLIGHT_API Object {
 public:
  Asset asset() const;

  /// world_from_object. It may scale, shear and mirror, but not flatten. It applies after any turn to the scene's up
  /// axis.
  Pose pose() const;
  void set_pose(const Pose& pose);

  /// A trajectory takes the place of the pose's translation; its rotation and scale apply first. In a call that gives
  /// no time, the object stands where its trajectory starts. set_pose() ends a trajectory.
  std::optional<Trajectory> trajectory() const;
  void set_trajectory(const std::optional<Trajectory>& trajectory);

  ObjectSettings settings() const;
  /// The pose is made anew only if position, rotation or scale differ from before.
  void set_settings(const ObjectSettings& settings);

  struct State;
  explicit Object(std::shared_ptr<State> state) : state_(std::move(state)) {}
  State& state() const { return *state_; }
  friend bool operator==(const Object&, const Object&) = default;

 private:
  std::shared_ptr<State> state_;
};

/// What may be seen. It may hold more than is, and never less.
struct VisibleSet {
  std::vector<Object> objects;
  std::vector<bool> boxes;  ///< One for each that was asked about.
};

struct LightReport {
  std::uint64_t surfels = 0;
  std::uint64_t receivers = 0;  ///< Those that take light; the others are of captures.
  double surfel_size = 0;       ///< The finest spacing, in metres.
  bool was_baked = false;       ///< The light was read from the scene's light file.
  double milliseconds = 0;
};

/// Objects, settings and a device that renders them. Copies refer to the same scene. Any thread may use it; calls take
/// turns.
class SCANLIGHT_API Scene {
 public:
  explicit Scene(const Resources& resources = {});

  /// A `pose` takes the place of the settings' position, rotation and scale.
  Object add(const Asset& asset, const ObjectSettings& settings = {}, const std::optional<Pose>& pose = {});
  /// Adds what the command line would: an object for a file or folder, and the objects and settings of a scene file.
  std::vector<Object> add_input(const std::filesystem::path& input, const LoadSettings& settings = {},
                                const Progress& progress = {});
  void remove(const Object& object);
  std::vector<Object> objects() const;

  /// Besides the sun, the sky and those that objects bring from their files.
  std::vector<Light> lights() const;
  void set_lights(const std::vector<Light>& lights);

  Settings settings() const;
  void set_settings(const Settings& settings);
  /// The `camera` of a scene file, or else the default.
  Shot shot() const;

  Axis up() const;
  /// Every guess, conversion and turn, each starting with the name of its file.
  std::vector<std::string> notes() const;
  Device device() const;
  std::string device_name() const;

  PosedCamera compose(const Shot& shot) const;

  Frame render(const Camera& camera, const Pose& pose, const Outputs& outputs = {}) const;
  Frame render(const Camera& camera, std::span<const Pose> poses, const Outputs& outputs = {}) const;
  /// With other settings than the scene's, for this call alone.
  Frame render(const Camera& camera, std::span<const Pose> poses, const Outputs& outputs,
               const Settings& settings) const;
  /// At times along the camera's trajectory. Objects move, and so does the camera during its readout.
  Frame render(const Camera& camera, const Trajectory& trajectory, std::span<const double> times,
               const Outputs& outputs = {}, const std::optional<Settings>& settings = {}) const;

  /// Besides those that objects bring from their files.
  std::vector<RoomCell> cells() const;
  std::vector<Portal> portals() const;
  void set_cells(const std::vector<RoomCell>& cells, const std::vector<Portal>& portals);
  /// For every portal of this name, the scene's own or an object's.
  void set_portal_open(std::string_view name, bool open);

  /// In a pixel of this camera's picture.
  VisibleSet visible(const Camera& camera, const Pose& pose, std::span<const Region> boxes = {}) const;
  /// Along any ray from anywhere in a region, which may be one point.
  VisibleSet visible_from(const Region& region, std::span<const Region> boxes = {}) const;
  /// What `camera` draws, in its colours, and what it leaves out, as `observer` sees them.
  Frame render_culling(const PosedCamera& camera, const PosedCamera& observer,
                       const std::optional<Settings>& settings = {}) const;

  /// Finds the pages that may be seen from each cell of a grid, writes them to a file, and uses them from now on.
  /// By default the file lies beside the first input, where add_input() finds it.
  VisibilityReport bake_visibility(const std::filesystem::path& path = {}, const ViewCells& cells = {},
                                   const Progress& progress = {});
  /// Uses such a file for as long as the scene is as it was then, and says whether it is now.
  bool load_visibility(const std::filesystem::path& path);

  Sweep scan(const Lidar& lidar, const Pose& pose, const ScanOutputs& outputs = {}) const;
  Sweep scan(const Lidar& lidar, std::span<const Pose> poses, const ScanOutputs& outputs = {},
             const std::optional<Settings>& settings = {}) const;
  /// Sweeps that start at times along the lidar's trajectory. Each ray finds the lidar and the objects where they are
  /// as it fires.
  Sweep scan(const Lidar& lidar, const Trajectory& trajectory, std::span<const double> times,
             const ScanOutputs& outputs = {}, const std::optional<Settings>& settings = {}) const;
  /// Rays in the world's frame, from one origin or from one each. Directions may have any length but zero.
  RayHits cast_rays(std::span<const Double3> origins, std::span<const Double3> directions,
                    const RayOptions& options = {}, const std::optional<Settings>& settings = {}) const;

  /// The rig that simulate() drives.
  std::vector<Sensor> sensors() const;
  void set_sensors(const std::vector<Sensor>& sensors);
  /// Writes what the sensors see along the rig's trajectory, to a ROS 2 bag if `output` ends in .mcap, and else to a
  /// folder. The scene must not change meanwhile.
  SimulationReport simulate(const Trajectory& trajectory, const std::filesystem::path& output,
                            const Simulation& simulation = {}, const Progress& progress = {}) const;

  /// Writes every object at full detail, with its pose applied, to LAS, LAZ, PLY, PCD, SPZ or GLB. The objects must be
  /// of one kind. Returns a sentence for each thing that the format could not keep.
  std::vector<std::string> export_to(const std::filesystem::path& path, const Progress& progress = {}) const;

  /// Works out the bounce light now, which the next picture would otherwise do. All zero if there is none.
  LightReport compute_light(const Progress& progress = {}) const;
  /// The same, and stores it in `path`, which becomes the light file, or else in the light file.
  LightReport bake_light(const std::optional<std::filesystem::path>& path = {}, const Progress& progress = {});
  /// Where baked light is looked for. It is used if it was baked for just this scene. By default it lies beside the
  /// first input; it need not exist.
  std::filesystem::path light_file() const;
  void set_light_file(const std::filesystem::path& path);
  /// As export_to(), for the objects that take light, with that light in the colours of their points or vertices.
  std::vector<std::string> export_lit(const std::filesystem::path& path, const Progress& progress = {}) const;
  /// As PLY, each with the light that it gives off.
  void export_surfels(const std::filesystem::path& path, const Progress& progress = {}) const;

  /// Writes a scene file. Every asset, trajectory and lidar must have come from a file or a preset.
  void save(const std::filesystem::path& path) const;
  /// Rises with every change to the settings, the objects or the lights.
  std::uint64_t revision() const;

  struct State;
  State& state() const { return *state_; }

 private:
  std::shared_ptr<State> state_;
};

/// Throws UsageError if export_to() knows no format of this name.
SCANLIGHT_API void check_export_name(const std::filesystem::path& path);

/// Whether a path is named as a scene file is.
SCANLIGHT_API bool is_scene_file(const std::filesystem::path& path);

}  // namespace scanlight
