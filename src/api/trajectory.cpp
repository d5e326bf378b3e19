#include "api/scene_state.h"
#include "base/fail.h"
#include "io/sensors/trajectory_file.h"

namespace scanlight {

Trajectory::Trajectory(const std::vector<double>& times, const std::vector<Pose>& poses) {
  if (times.empty() || times.size() != poses.size())
    fail_usage("a trajectory needs a time for each pose, and at least one; it has {} and {}.", times.size(),
               poses.size());
  State state;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (!std::isfinite(times[i]) || (i > 0 && times[i] <= times[i - 1]))
      fail_usage("a trajectory's times must be finite and must rise, but time {} is {}.", i, times[i]);
    const Affine3d pose = sensor_pose(poses[i]);
    state.keys.push_back({times[i], pose.translation, unit_quaternion(pose.linear)});
  }
  state_ = std::make_shared<const State>(std::move(state));
}

Trajectory Trajectory::load(const std::filesystem::path& path, const TrajectorySettings& settings) {
  check(settings);
  State state{{io::read_trajectory(path, settings.trajectory_rate)}, std::filesystem::absolute(path), settings};
  if (settings.trajectory_axes == TrajectoryAxes::camera) state.mount.linear = transpose(kBodyFromOptical);
  return Trajectory(std::make_shared<const State>(std::move(state)));
}

std::vector<double> Trajectory::times() const {
  std::vector<double> times(state_->keys.size());
  std::ranges::transform(state_->keys, times.begin(), &Track::Key::time_s);
  return times;
}

Pose Trajectory::at(double time) const {
  if (!std::isfinite(time)) fail_usage("a time must be finite.");
  return to_pose(state_->at(time));
}

Trajectory Trajectory::mounted(const Pose& rig_from_sensor) const {
  State state = *state_;
  state.file.clear();
  state.mount = state.mount * sensor_pose(rig_from_sensor);
  return Trajectory(std::make_shared<const State>(std::move(state)));
}

void check_times(const Trajectory& trajectory, std::span<const double> times) {
  constexpr double kRoundingS = 1e-5;
  const Track& track = trajectory.state();
  for (const double time : times) {
    if (!std::isfinite(time)) fail_usage("a time must be finite.");
    if (track.keys.size() > 1 && (time < track.start_s() - kRoundingS || time > track.end_s() + kRoundingS))
      fail_usage("the time {} is not on the trajectory, which runs from {} to {}.", time, track.start_s(),
                 track.end_s());
  }
}

}  // namespace scanlight
