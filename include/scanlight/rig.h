// Sensors on a rig that follows a trajectory. docs/simulate.md describes them.
#pragma once

#include "scanlight/lidar.h"
#include "scanlight/trajectory.h"

namespace scanlight {

/// It has either a camera or a lidar. At zero rotation, each looks along the rig's x axis with the rig's z axis up.
struct SCANLIGHT_API Sensor {
  std::string name;
  Double3 position = {0, 0, 0};
  Double3 rotation = {0, 0, 0};
  std::optional<double> rate;
  std::vector<std::string> outputs = {"color", "depth"};
  std::optional<Camera> camera;
  std::optional<Lidar> lidar;

  /// rig_from_sensor, which for a camera is in the camera's axes. With another `up`, the rig is the world and is level.
  Pose mount(Axis up = Axis::z) const;
};

enum class Compression { none, zstd };

struct SCANLIGHT_API Simulation {
  std::array<int, 2> shard = {0, 1};
  std::optional<double> duration;
  Compression compression = Compression::none;
};

struct SimulationReport {
  std::uint64_t pictures = 0, sweeps = 0;
  std::uint64_t kept = 0;  ///< Frames that an earlier run had left in the folder.
  std::uint64_t bytes = 0;
  double seconds = 0;
  /// Time spent on each step, summed over threads.
  double render_seconds = 0, encode_seconds = 0, write_seconds = 0;
  std::vector<std::string> notes;
};

}  // namespace scanlight
