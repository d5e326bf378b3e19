#pragma once

#include <filesystem>
#include <memory>

#include "scanlight/camera.h"

namespace scanlight {

enum class TrajectoryAxes { rig, camera };

/// How a trajectory file is read.
struct SCANLIGHT_API TrajectorySettings {
  double trajectory_rate = 10;
  TrajectoryAxes trajectory_axes = TrajectoryAxes::rig;
};

/// Poses over time, in seconds. It never changes, and copies share it.
class SCANLIGHT_API Trajectory {
 public:
  /// Times must rise, and poses must neither scale nor mirror.
  Trajectory(const std::vector<double>& times, const std::vector<Pose>& poses);
  /// Reads TUM, KITTI or CSV, which docs/simulate.md describes.
  static Trajectory load(const std::filesystem::path& path, const TrajectorySettings& settings = {});

  std::vector<double> times() const;
  /// Along straight lines and great circles between its poses, and still beyond them.
  Pose at(double time) const;
  /// That of something fixed to whatever follows this one.
  Trajectory mounted(const Pose& rig_from_sensor) const;

  struct State;
  explicit Trajectory(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  const State& state() const { return *state_; }

 private:
  std::shared_ptr<const State> state_;
};

}  // namespace scanlight
