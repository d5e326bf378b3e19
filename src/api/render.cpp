// A scene's device, and rendering on it.

#include <chrono>

#include "api/machine.h"
#include "api/scene_state.h"
#include "backend/cpu/cpu.h"
#include "backend/cuda/cuda.h"
#include "base/fail.h"

namespace scanlight {
namespace {

Affine3d camera_pose(const Pose& pose) {
  const Affine3d affine = to_affine(pose);
  const Mat3d gram = transpose(affine.linear) * affine.linear, unit;
  const double deviation = max_component(abs(gram.x - unit.x) + abs(gram.y - unit.y) + abs(gram.z - unit.z));
  if (deviation > 1e-2 || determinant(affine.linear) < 0)
    fail_usage("a camera's pose must be a rotation and a translation, with no scale or mirror.");
  return affine;
}

}  // namespace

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
  check(settings);
  if (poses.empty()) fail_usage("a batch needs at least one pose.");
  if (outputs.color == ColorFormat::none && !outputs.depth && !outputs.normals && !outputs.labels && !outputs.filled)
    fail_usage("no output was asked for.");
  const std::scoped_lock lock(*state_->mutex);
  Renderer& renderer = state_->renderer();
  const auto start = std::chrono::steady_clock::now();

  std::vector<Affine3d> world_from_cameras(poses.size());
  std::ranges::transform(poses, world_from_cameras.begin(), camera_pose);
  state_->describe_world(settings, state_->world);
  const bool with_shadows = state_->describe_casters(settings, state_->world, state_->casters);
  const RenderRequest request{
      .world = &state_->world,
      .casters = with_shadows ? &state_->casters : nullptr,
      .shadow_texel_px = static_cast<float>(settings.shadow_texel),
      .lens = to_lens(camera, settings.supersample),
      .world_from_cameras = world_from_cameras,
      .pixel_error = static_cast<float>(settings.pixel_error),
      .refinement = {static_cast<float>(settings.min_size), settings.selection == Selection::distance},
      .point_budget = settings.point_budget,
      .supersample = settings.supersample,
      .outputs = outputs};
  const RenderResult result = state_->arena.execute([&] { return renderer.render(request); });

  const auto pictures = [&](const std::shared_ptr<void>& data, Content content, SampleType type) {
    const int channels = content == Content::color || content == Content::normals ? 3 : 1;
    Pictures out{
        static_cast<int>(poses.size()), camera.height, camera.width, channels, content, type, state_->device, data};
    if (out.device == Device::cuda) {
      out.copy_to_host = [state = state_, data, bytes = out.size_bytes()](void* target) {
        const std::scoped_lock copying(*state->mutex);
        state->renderer().download(target, data.get(), bytes);
      };
    }
    return data ? out : Pictures{};
  };
  Frame frame{.color = pictures(result.color, Content::color,
                                outputs.color == ColorFormat::linear ? SampleType::float32 : SampleType::uint8),
              .depth = pictures(result.depth, Content::depth, SampleType::float32),
              .normals = pictures(result.normals, Content::normals, SampleType::float32),
              .labels = pictures(result.labels, Content::labels, SampleType::uint16),
              .filled = pictures(result.filled, Content::filled, SampleType::uint8),
              .passes = result.passes,
              .pages_read = result.pages_read,
              .resident_bytes = result.resident_bytes};
  for (const ViewReport& view : result.views) {
    const auto [triangles, dots, discs, splats] = view.drawn;
    frame.views.push_back({dots + discs, splats, triangles, view.pixel_error});
  }
  frame.milliseconds = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  return frame;
}

}  // namespace scanlight
