// What a lidar makes of its rays: time, echoes, intensity and noise.

#include "sensors/scenes.h"

namespace scanlight::test {
namespace {

TEST_ON_EVERY_BACKEND(Lidars);

constexpr double kEpochS = 1.7e9;

TEST_P(Lidars, FireEachRayWhereTheSensorAndTheObjectsThenAre) {
  const Vec3d far_m{500'000, 4'000'000, 0};
  Scene scene = make_scene();
  Object moving = scene.add(wall(0));
  const Trajectory approach({kEpochS, kEpochS + 1},
                            {pose_at(far_m + Vec3d{30, 0, 0}), pose_at(far_m + Vec3d{10, 0, 0}, {0, 0, 20})});
  const Trajectory drive({kEpochS, kEpochS + 1}, {pose_at(far_m), pose_at(far_m + Vec3d{15, 2, 0}, {0, 0, -60})});
  moving.set_trajectory(approach);
  const double start_s = kEpochS + 0.25;
  const Sweep sweep = scene.scan(fan(4, 10), drive, {&start_s, 1});
  const std::vector<float> xyz = floats_of(sweep.xyz), times_s = floats_of(sweep.time);
  ASSERT_GT(times_s.size(), 250);
  EXPECT_GT(std::ranges::max(times_s) - std::ranges::min(times_s), 0.03);
  for (std::size_t i = 0; i < times_s.size(); ++i) {
    const double time_s = start_s + times_s[i];
    EXPECT_NEAR((inverse(to_affine(approach.at(time_s))) * (to_affine(drive.at(time_s)) * vector_at(xyz, i))).x, 0,
                3e-4);
  }
  EXPECT_EQ(moving.pose(), approach.at(kEpochS));
}

TEST_P(Lidars, TellTheEchoesOfOneBeamApart) {
  Scene scene = make_scene();
  Mesh dark = wall(-30);
  dark.material.base_color = {0.05F, 0.05F, 0.05F, 1};
  scene.add(wall(-10, -0.005), {.label = 1});  // Takes three of the seven rays.
  scene.add(wall(-20, 0.03, -0.03), {.label = 2});
  scene.add(dark, {.label = 3});
  Lidar lidar = fan(1, 0, 1);
  lidar.divergence = 5, lidar.falloff = 1e9;
  const auto labels = [&](Returns returns) {
    return lidar.returns = returns, shorts_of(scene.scan(lidar, kIdentity).label);
  };
  EXPECT_THAT(labels(Returns::first), testing::ElementsAre(1));
  EXPECT_THAT(labels(Returns::last), testing::ElementsAre(3));
  scene.objects()[0].set_pose(pose_at({0, -0.01, 0}));  // Now one, which leaves five to the second wall.
  EXPECT_THAT(labels(Returns::strongest), testing::ElementsAre(2));
  EXPECT_THAT(labels(Returns::dual), testing::ElementsAre(2, 3));

  const Sweep dual = scene.scan(lidar, kIdentity).on_host();
  EXPECT_THAT(floats_of(dual.range), testing::Pointwise(testing::FloatNear(1e-3), {20, 30}));
  EXPECT_THAT(floats_of(dual.intensity), testing::Pointwise(testing::FloatNear(5e-3), {0.8 * 5 / 7, 0.05 / 7}));
  EXPECT_EQ(dual.return_index.bytes()[1], 1);
  EXPECT_EQ(floats_of(dual.range_image), floats_of(dual.range));
}

TEST_P(Lidars, TakeIntensityFromReflectanceIncidenceAndRange) {
  Points grey = scatter_points(20'000, rectangle({-5, -4, -1}, {0, 8, 0}, {0, 0, 2}), 1);
  std::ranges::fill(grey.colors, Rgb8{188, 188, 188});
  Points measured = scatter_points(20'000, rectangle({-4, 6, -1}, {8, 0, 0}, {0, 0, 2}), 2);
  for (const Double3& position : measured.positions) measured.intensities.push_back(position[2] < 0.5 ? 250 : 1000);
  Scene scene = make_scene();
  scene.add(wall(10, 9, -9), {.label = 0}), scene.add(grey, {.label = 1}), scene.add(measured, {.label = 2});
  Lidar lidar = fan(1, 0);
  lidar.falloff = 20;
  const Sweep sweep = scene.scan(lidar, kIdentity);
  const std::vector<float> ranges_m = floats_of(sweep.range), intensities = floats_of(sweep.intensity);
  const std::vector<std::uint16_t> labels = shorts_of(sweep.label);
  ASSERT_THAT(labels, testing::IsSupersetOf({0, 1, 2}));
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const double reflectance = std::array{0.8, 0.503, 0.25}[labels[i]],
                 cosine = std::array{10, 5, 6}[labels[i]] / ranges_m[i];
    EXPECT_NEAR(intensities[i], reflectance * cosine / (1 + square(ranges_m[i] / 20)), 0.006);
  }
}

TEST_P(Lidars, KeepToTheirRangesAndAreBlockedByWhatIsTooNear) {
  Scene scene = make_scene();
  scene.add(wall(1)), scene.add(wall(2.5));
  Lidar lidar = fan(1, 0);
  lidar.min_range = 2, lidar.max_range = 4;
  const std::vector<float> xyz = floats_of(scene.scan(lidar, kIdentity).xyz);
  ASSERT_GT(xyz.size(), 30);
  for (std::size_t i = 0; i < xyz.size() / 3; ++i) {
    EXPECT_NEAR(xyz[3 * i], 1, 1e-4);
    EXPECT_NEAR(length(vector_at(xyz, i)), 3, 1);
  }
  EXPECT_EQ(make_scene().scan(lidar, kIdentity).starts[1], 0);
}

TEST_P(Lidars, AddSeededNoiseAndDropout) {
  Scene scene = make_scene();
  for (const Surface& side : sides_of({5, 5, 5})) scene.add(grid_mesh(1, 1, side));
  Lidar lidar = fan(40, 30);
  const auto image = [&] { return floats_of(scene.scan(lidar, kIdentity, {.points = false}).range_image); };
  const std::vector<float> clean = image();
  lidar.range_noise = 0.02, lidar.dropout = 0.25;
  const std::vector<float> noisy = image();
  std::vector<double> errors_m;
  for (std::size_t i = 0; i < clean.size(); ++i) {
    if (noisy[i] < kInfinity) errors_m.push_back(noisy[i] - clean[i]);
  }
  EXPECT_NEAR(errors_m.size(), 0.75 * clean.size(), 150);
  EXPECT_NEAR(quantile(errors_m, 0.5), 0, 0.001);
  EXPECT_NEAR(quantile(errors_m, 0.8413), 0.02, 0.0015);
  EXPECT_NEAR(quantile(errors_m, 0.0228), -0.04, 0.003);
  EXPECT_EQ(image(), noisy);
  lidar.seed = 1;
  EXPECT_NE(image(), noisy);
}

TEST_P(Lidars, GoOnThroughAPatternFromSweepToSweep) {
  Scene scene = make_scene();
  scene.add(wall(1));
  ScanPattern pattern{2};
  for (int i = 0; i < 50; ++i) pattern.directions.push_back({10, static_cast<float>(i), 0});
  const Lidar lidar{{}, {}, std::make_shared<const ScanPattern>(pattern), 100};
  const Sweep sweep = scene.scan(lidar, Trajectory({0}, {kIdentity}), std::array{0.0, 0.1, 0.2});
  const std::vector<float> xyz = floats_of(sweep.xyz);
  ASSERT_THAT(sweep.starts, testing::ElementsAre(0, 20, 40, 60));
  for (int i = 0; i < 60; ++i) {
    const int fired = i / 20 * 20 + i % 10 * 2 + i % 20 / 10;
    EXPECT_NEAR(xyz[3 * i + 1], fired % 50 / 10.0, 1e-4);
  }
}

}  // namespace
}  // namespace scanlight::test
