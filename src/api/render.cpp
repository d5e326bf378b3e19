// A scene's device, and rendering on it.

#include "api/exposure.h"
#include "api/machine.h"
#include "api/scene_state.h"
#include "backend/cpu/cpu.h"
#include "backend/cuda/cuda.h"
#include "base/fail.h"

namespace scanlight {

Scene::State::State(const Resources& wanted) : resources(wanted), arena(make_arena(wanted)) {
  if (resources.device != Device::cuda) return;
  if (const std::string reason = why_no_cuda(); !reason.empty())
    fail("the device cuda cannot be used: {}. Use the device cpu.", reason);
}

Renderer& Scene::State::renderer() {
  if (made_renderer) return *made_renderer;
  const std::uint64_t host_bytes = host_memory_bytes(resources);
  if (resources.device != Device::cpu && why_no_cuda().empty()) {
    try {
      made_renderer = make_cuda_renderer(host_bytes, resources.memory ? std::optional(host_bytes) : std::nullopt);
      device = Device::cuda;
    } catch (const Error&) {  // A GPU that others have filled is not a usable one.
      if (resources.device == Device::cuda) throw;
    }
  }
  if (!made_renderer) made_renderer = make_cpu_renderer(host_bytes);
  return *made_renderer;
}

Device Scene::device() const {
  const std::scoped_lock lock(*state_->mutex);
  state_->renderer();
  return state_->device;
}

std::string Scene::device_name() const {
  const std::scoped_lock lock(*state_->mutex);
  return state_->renderer().name();
}

Frame Scene::render(const Camera& camera, const Pose& pose, const Outputs& outputs) const {
  return render(camera, std::span(&pose, 1), outputs);
}

Frame Scene::render(const Camera& camera, std::span<const Pose> poses, const Outputs& outputs) const {
  return render(camera, poses, outputs, settings());
}

Frame Scene::render(const Camera& camera, std::span<const Pose> poses, const Outputs& outputs,
                    const Settings& settings) const {
  std::vector<Affine3d> world_from_cameras(poses.size());
  std::ranges::transform(poses, world_from_cameras.begin(), sensor_pose);
  return expose(state_, camera, {world_from_cameras}, outputs, settings);
}

Frame Scene::render(const Camera& camera, const Trajectory& trajectory, std::span<const double> times,
                    const Outputs& outputs, const std::optional<Settings>& settings) const {
  check_times(trajectory, times);
  std::vector<Affine3d> world_from_cameras(times.size());
  std::ranges::transform(times, world_from_cameras.begin(), [&](double time) { return trajectory.state().at(time); });
  return expose(state_, camera, {world_from_cameras, &trajectory.state(), times}, outputs,
                settings.value_or(this->settings()));
}

}  // namespace scanlight
