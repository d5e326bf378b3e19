#include "render/backends.h"

#include "backend/checked/checked.h"
#include "backend/cpu/cpu.h"
#include "backend/cuda/cuda.h"

namespace scanlight::test {
namespace {

constexpr Double3 kBackground{0, 0, 0.2};

std::optional<VectorTarget> usable_target(const std::string& name) {
  for (const VectorTarget target : usable_vector_targets()) {
    if (name_of(target) == name) return target;
  }
  return std::nullopt;
}

}  // namespace

int Shown::hits() const {
  return static_cast<int>(std::ranges::count_if(depth_m, [](float depth) { return depth < kInfinity; }));
}

Shown show(const Scene& scene, const Camera& camera, std::span<const Pose> poses) {
  const Frame frame = scene.render(camera, poses, {ColorFormat::srgb8, true, true, true, true});
  const auto copy = [](const Pictures& pictures, auto values) {
    const Pictures host = pictures.on_host();
    return std::vector((host.*values)().begin(), (host.*values)().end());
  };
  return {copy(frame.color, &Pictures::bytes),
          copy(frame.depth, &Pictures::floats),
          frame.views,
          frame.passes,
          copy(frame.normals, &Pictures::floats),
          copy(frame.labels, &Pictures::shorts),
          copy(frame.filled, &Pictures::bytes)};
}

void OnEveryBackend::SetUp() {
  if (GetParam() == "cuda") {
    if (!why_no_cuda().empty()) GTEST_SKIP() << why_no_cuda();
  } else if (GetParam() != "checked" && !usable_target(GetParam())) {
    GTEST_SKIP() << "this processor lacks " << GetParam();
  }
}

Scene OnEveryBackend::make_scene(std::uint64_t memory_bytes) const {
  Scene scene;
  Scene::State& state = scene.state();
  if (const std::optional<VectorTarget> target = usable_target(GetParam())) {
    state.made_renderer = make_cpu_renderer(memory_bytes, *target);
  } else if (GetParam() == "checked") {
    state.made_renderer = make_checked_renderer(memory_bytes);
  } else {
    state.made_renderer = make_cuda_renderer(memory_bytes, memory_bytes);
    state.device = Device::cuda;
  }
  Settings settings{.up = Axis::z, .pixel_error = 0, .background = kBackground, .shadows = false};
  settings.points = PointMode::points;
  settings.point_size = 1;
  scene.set_settings(settings);
  return scene;
}

Scene OnEveryBackend::make_scene(const ReferenceScene& objects, std::uint64_t memory_bytes) const {
  Scene scene = make_scene(memory_bytes);
  for (const auto& [points, pose] : objects.points) scene.add(points, {}, to_pose(pose));
  for (const auto& [mesh, pose] : objects.meshes) scene.add(mesh, {}, to_pose(pose));
  for (const auto& [splats, pose] : objects.splats) scene.add(splats, {}, to_pose(pose));
  return scene;
}

void OnEveryBackend::expect_like_reference(ReferenceScene objects, const Camera& camera, const Pose& pose,
                                           double share_that_may_differ) const {
  objects.background = to_vec(kBackground);
  const Shown shown = show(make_scene(objects), camera, pose);
  const ReferencePicture expected = render_reference(objects, camera, pose);
  int wrong_color = 0, wrong_depth = 0;
  for (std::size_t i = 0; i < expected.depth_m.size(); ++i) {
    const auto difference = [&](std::size_t channel) {
      return std::abs(shown.color[3 * i + channel] - expected.color[3 * i + channel]);
    };
    wrong_color += max(difference(0), max(difference(1), difference(2))) > 2 ? 1 : 0;
    if (expected.on_the_edge[i]) continue;
    wrong_depth +=
        shown.depth_m[i] == expected.depth_m[i] || std::abs(shown.depth_m[i] - expected.depth_m[i]) < 1e-3 ? 0 : 1;
  }
  EXPECT_GT(shown.hits(), 20);
  EXPECT_LE(wrong_color, share_that_may_differ * camera.width * camera.height);
  EXPECT_LE(wrong_depth, share_that_may_differ * camera.width * camera.height);
}

}  // namespace scanlight::test
