// Promises about whole frames: repeatable bits, batches, supersampling and levels of detail.

#include <tbb/global_control.h>

#include "math/color.h"
#include "render/backends.h"

namespace scanlight::test {
namespace {

TEST_ON_EVERY_BACKEND(Frames);

const Camera kCamera = Camera::pinhole(120, 90, 60);
const Pose kPose = look_at({2.5, -2, 1.5}, {0, 0, 0});

/// Each object is there twice in other colours, so that every pixel has a tie to break.
ReferenceScene tied_scene(int scale) {
  ReferenceScene objects;
  for (int copy = 0; copy < 2; ++copy) {
    Points points = scatter_points(4000 * scale, sphere({}, 1), 1);
    Mesh mesh = grid_mesh(20 * scale, 20, sphere({0.6, 0, 0}, 0.7));
    Splats splats = scatter_splats(150 * scale, 1.2, 0.005, 0.03, 1, 2);
    if (copy == 1) {
      std::ranges::reverse(points.colors);
      std::ranges::reverse(splats.sh);
      mesh.material.base_color[0] = 0;
    }
    objects.points.emplace_back(points, Affine3d{});
    objects.meshes.emplace_back(mesh, Affine3d{});
    objects.splats.emplace_back(splats, Affine3d{});
  }
  return objects;
}

ObjectSettings solid_and_lit() {
  ObjectSettings settings;
  settings.points = PointMode::solid;
  settings.lighting = Lighting::full;
  return settings;
}

Points terrain(int count) {
  return scatter_points(
      count, [](double u, double v) { return Vec3d{20 * u - 10, 20 * v - 10, std::sin(9 * u) * std::cos(7 * v)}; }, 3);
}

TEST_P(Frames, BitsDoNotDependOnTheThreadCount) {
  const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, 7);
  const ReferenceScene objects = tied_scene(is_slow() ? 1 : 30);
  const auto with_threads = [&](int threads) {
    Scene scene = make_scene(objects);
    scene.add(scatter_points(9000, sphere({0, 1, 0}, 0.6), 5), solid_and_lit());
    change(scene, [&](Settings& settings) { settings.shadows = !is_slow(); });
    scene.state().arena.terminate();
    scene.state().arena.initialize(threads);
    return show(scene, Camera::pinhole(is_slow() ? 120 : 700, 90, 60), kPose);
  };
  const Shown alone = with_threads(1);
  EXPECT_TRUE(alone.same_bits(with_threads(2)));
  EXPECT_TRUE(alone.same_bits(with_threads(7)));
}

TEST_P(Frames, ABatchEqualsItsViewsOneByOne) {
  Scene scene = make_scene(tied_scene(1));
  scene.add(scatter_points(1000, sphere({0, 0, 1}, 0.6), 5), solid_and_lit());
  change(scene, [&](Settings& settings) { settings.shadows = !is_slow(); });
  std::vector<Pose> poses{look_at({3, 0, 0}, {9, 0, 0})};  // It sees nothing.
  for (int i = 0; i < (is_slow() ? 2 : 7); ++i) poses.push_back(look_at({3 * std::cos(i), 3 * std::sin(i), 1}, {}));
  Shown joined;
  for (const Pose& pose : poses) {
    const Shown one = show(scene, kCamera, pose);
    joined.color.insert(joined.color.end(), one.color.begin(), one.color.end());
    joined.depth_m.insert(joined.depth_m.end(), one.depth_m.begin(), one.depth_m.end());
  }
  const Shown batch = show(scene, kCamera, poses);
  EXPECT_TRUE(batch.same_bits(joined));
  EXPECT_EQ(batch.views[0].points, 0);
  EXPECT_EQ(batch.views[1].points, 9000);
  EXPECT_EQ(batch.views[1].splats, 300);
  EXPECT_EQ(batch.views[1].triangles, 1600);
}

TEST_P(Frames, BitsDoNotDependOnTheMemoryLimit) {
  ReferenceScene objects = tied_scene(is_slow() ? 1 : 20);
  objects.splats.clear();
  for (int i = 0; i < 20; ++i) {
    objects.splats.emplace_back(scatter_splats(200, 0.05, 0.005, 0.02, 1, i),
                                Affine3d{{}, {i % 5 * 0.6 - 1.2, i % 5 * 0.75 - 1.5, std::floor(i / 5.0) * 0.8 - 1.2}});
  }
  for (const PointMode mode : {PointMode::points, PointMode::solid}) {
    // All these splats would fall on one tile of a shadow map, which would then need more than the limit.
    const bool shadows = mode == PointMode::solid && !is_slow();
    if (shadows) objects.splats.resize(3);
    const auto with_memory = [&](std::uint64_t bytes, bool occlusion) {
      Scene scene = make_scene(objects, bytes);
      change(scene, [&](Settings& settings) {
        settings.points = mode, settings.shadows = shadows, settings.occlusion = occlusion;
      });
      return show(scene, kCamera, kPose);
    };
    const Shown tight = with_memory(360 << 10, false), roomy = with_memory(1 << 30, false);
    EXPECT_GT(tight.passes, roomy.passes + 2);
    EXPECT_TRUE(tight.same_bits(roomy));
    EXPECT_TRUE(with_memory(360 << 10, true).same_bits(roomy));
    EXPECT_EQ(tight.views[0].splats, roomy.views[0].splats);
    EXPECT_EQ(tight.views[0].points, roomy.views[0].points);
  }
}

TEST_P(Frames, SupersamplingAveragesLinearLightAndLeavesDepthAlone) {
  ReferenceScene objects = tied_scene(1);
  objects.points.clear();
  Scene scene = make_scene(objects);
  const Shown plain = show(scene, Camera::pinhole(40, 30, 60), kPose);
  const Pictures samples = scene.render(kCamera, kPose, {ColorFormat::linear}).color.on_host();
  Settings settings = scene.settings();
  settings.supersample = 3;
  scene.set_settings(settings);
  const Shown smooth = show(scene, Camera::pinhole(40, 30, 60), kPose);
  EXPECT_EQ(smooth.depth_m, plain.depth_m);
  std::vector<std::uint8_t> expected;
  for (int i = 0; i < 40 * 30 * 3; ++i) {
    double sum = 0;
    for (int k = 0; k < 9; ++k)
      sum += samples.floats()[((i / 120 * 3 + k / 3) * 120 + i / 3 % 40 * 3 + k % 3) * 3 + i % 3];
    expected.push_back(to_byte(exact_srgb_from_linear(sum / 9)));
  }
  EXPECT_GT(psnr(smooth.color, expected), 55);
}

TEST_P(Frames, UnlitColoursComeBackExactly) {
  Points ramp;
  for (int i = 0; i < 256; ++i)
    ramp.positions.push_back({i - 127.5, 0, 0}), ramp.colors.push_back({std::uint8_t(i), std::uint8_t(255 - i), 7});
  // A splat out of sight sends the colours through the blending stage too.
  const Scene scene =
      make_scene({.points = {{ramp, {}}}, .splats = {{scatter_splats(1, 0, 0.01, 0.01, 0, 1), {{}, {0, 0, -9}}}}});
  const Camera camera = Camera::orthographic(256, 1, 256);
  const Shown shown = show(scene, camera, look_at({0, 0, 5}, {}));
  const Pictures linear = scene.render(camera, look_at({0, 0, 5}, {}), {ColorFormat::linear}).color.on_host();
  for (int i = 0; i < 3 * 256; ++i) {
    ASSERT_EQ(shown.color[i], ramp.colors[i / 3][i % 3]);
    ASSERT_NEAR(linear.floats()[i], linear_of_byte()[shown.color[i]], 2e-5);
  }
}

TEST_P(Frames, PixelErrorDrawsFewerPointsAndKeepsTheSurface) {
  Scene scene = make_scene({.points = {{terrain(is_slow() ? 150000 : 600000), {}}}});
  const Pose pose = look_at({0, -16, 24}, {});
  const Shown full = show(scene, kCamera, pose);
  Settings settings = scene.settings();
  settings.pixel_error = 1;
  scene.set_settings(settings);
  const Shown coarse = show(scene, kCamera, pose);
  EXPECT_LT(coarse.views[0].points, 10 * full.hits());
  EXPECT_GT(coarse.hits(), 0.97 * full.hits());
  int far_off = 0;
  for (std::size_t i = 0; i < full.depth_m.size(); ++i) {
    far_off += coarse.depth_m[i] < kInfinity &&
                       std::abs(coarse.depth_m[i] - full.depth_m[i]) > 2 * full.depth_m[i] / kCamera.fx
                   ? 1
                   : 0;
  }
  EXPECT_LT(far_off, full.hits() / 100);
}

TEST_P(Frames, APointBudgetRaisesTheErrorAndDropsNoRegion) {
  Scene scene = make_scene({.points = {{terrain(60000), {}}}});
  const Pose pose = look_at({0, -16, 24}, {});
  Settings settings = scene.settings();
  settings.point_size.reset();
  scene.set_settings(settings);
  const Shown full = show(scene, kCamera, pose);
  settings.point_budget = 5000;
  scene.set_settings(settings);
  const Shown limited = show(scene, kCamera, pose);
  EXPECT_LE(limited.views[0].points, 5000);
  EXPECT_GT(limited.views[0].points, 2500);
  EXPECT_GT(limited.views[0].pixel_error, 0);
  EXPECT_GT(limited.hits(), 0.9 * full.hits());
}

TEST_P(Frames, MinimumSizeLeavesOutSmallObjects) {
  Scene scene = make_scene({.points = {{scatter_points(3000, sphere({}, 0.05), 4), {}}}});
  Settings settings = scene.settings();
  EXPECT_GT(show(scene, kCamera, kPose).hits(), 0);
  settings.min_size = 20;
  scene.set_settings(settings);
  EXPECT_EQ(show(scene, kCamera, kPose).hits(), 0);
}

TEST_P(Frames, SelectionByDistanceDoesNotChangeDetailAsTheCameraTurns) {
  Scene scene = make_scene({.points = {{terrain(60000), {}}}});
  Settings settings = scene.settings();
  settings.pixel_error = 0.7;
  settings.selection = Selection::distance;
  scene.set_settings(settings);
  const auto drawn = [&](double aside_m) {
    return show(scene, Camera::pinhole(200, 200, 120), look_at({0, -8, 18}, {aside_m, 0, 0})).views[0].points;
  };
  EXPECT_EQ(drawn(0), drawn(6));
  EXPECT_LT(drawn(0), 60000);
}

}  // namespace
}  // namespace scanlight::test
