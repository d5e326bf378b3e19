// Bounce light against closed forms, and where there must be none.

#include "bleed/lit_scenes.h"
#include "math/axes.h"
#include "math/color.h"

namespace scanlight::test {
namespace {

TEST_COARSELY_ON_EVERY_BACKEND(Bounces);

const Camera kCamera = Camera::pinhole(40, 30, 90);
const Camera kMap = Camera::orthographic(21, 21, 2.1);
constexpr int kMiddle = 10 * 21 + 10;
const Pose kFromAbove = look_at({0, 0, 0.4}, {});
const Mesh kWhiteFloor =
    painted(grid_mesh(4, 4, rectangle({-1.5, -1.5, 0}, {3, 0, 0}, {0, 3, 0})), {.base_color = {1, 1, 1, 1}});

/// Of a parallel square, from a point under its middle.
double form_factor(double half_side_m, double height_m) {
  const double x = half_side_m / std::hypot(half_side_m, height_m);
  return 4 / std::numbers::pi * x * std::atan(x);
}

TEST_P(Bounces, AFurnaceHoldsItsEnergyForEachNumberOfBounces) {
  constexpr float kAlbedo = 0.7F;
  Room room = closed_room();
  for (Panel& panel : room.panels) panel.albedo = {kAlbedo, kAlbedo, kAlbedo}, panel.emission = {1, 1, 1};
  Scene scene = make_lit_scene(1, 0.3);
  room.add_to(scene);
  for (const int bounces : {1, 2, 3, 8}) {
    change(scene, [&](Settings& s) { s.bounces = bounces; });
    const std::vector<float> seen = radiance(scene, kCamera, room.pose());
    const double expected = (1 - std::pow(kAlbedo, bounces + 2)) / (1 - kAlbedo);
    EXPECT_NEAR(mean(seen) / expected, 1, 0.005) << bounces;
    EXPECT_GT(std::ranges::min(seen) / expected, 0.98) << bounces;
    EXPECT_LT(std::ranges::max(seen) / expected, 1.02) << bounces;
  }
}

TEST_P(Bounces, WhiteThingsVanishInAnEvenCaptureOfAnyKind) {
  const Surface ball = sphere({}, 3);
  Points points = scatter_points(6000, ball, 1);
  points.colors.assign(points.colors.size(), {128, 128, 128});
  Splats splats{.positions = points.positions};
  splats.scales.assign(6000, {0.14F, 0.14F, 0.14F}), splats.rotations.assign(6000, {1, 0, 0, 0});
  splats.opacities.assign(6000, 1), splats.sh.assign(6000, {});
  const auto grey = static_cast<float>(exact_linear_from_srgb(0.5));
  const Mesh mesh = painted(grid_mesh(24, 12, ball), {.base_color = {grey, grey, grey, 1}, .unlit = true});
  for (const Asset& capture : {Asset(points), Asset(splats), Asset(mesh)}) {
    Scene scene = make_lit_scene(2, 0.3);
    scene.add(capture, {.visible_to = {.camera = false}});
    scene.add(kWhiteFloor);
    EXPECT_NEAR(mean(radiance(scene, kMap, kFromAbove)) / grey, 1, 0.02) << to_string(capture.info().kind);
  }
}

TEST_P(Bounces, LitPointsInAFurnaceHoldTheirEnergy) {
  Room room{.eye = {0.9, -0.9, 0.6}};
  room.add_block({-0.4, -0.4, -0.4}, {0.4, 0.4, 0.4}, {1, 1, 1});
  room.panels.push_back({{-0.8, -0.8, -0.4}, {1.6, 0, 0}, {0, 1.6, 0}, {1, 1, 1}});
  Scene scene = make_lit_scene(6, 0.1);
  room.add_to(scene, 0.015);
  scene.add(painted(grid_mesh(12, 6, sphere({}, 3)), {.base_color = {1, 1, 1, 1}, .unlit = true}));
  EXPECT_NEAR(mean(radiance(scene, Camera::pinhole(40, 30, 60), room.pose())), 1, 0.02);
}

TEST_P(Bounces, AnEmitterGivesItsFormFactorWhetherSmallOrLargeAndThroughGlass) {
  for (const double half_m : {0.02, 0.3, 1.2}) {
    Scene scene = make_lit_scene(1, 0.12);
    scene.add(kWhiteFloor);
    const Surface lamp = rectangle({-half_m, -half_m, 1.5}, {2 * half_m, 0, 0}, {0, 2 * half_m, 0});
    scene.add(painted(grid_mesh(1, 1, lamp), {.base_color = {0, 0, 0, 1}, .emission = {5, 5, 5}}));
    const double expected = 5 * form_factor(half_m, 1.5);
    EXPECT_NEAR(radiance(scene, kMap, kFromAbove)[3 * kMiddle] / expected, 1, 0.04) << half_m;
    if (half_m != 0.3) continue;
    scene.add(painted(grid_mesh(1, 1, rectangle({-0.5, -0.5, 1}, {1, 0, 0}, {0, 1, 0})),
                      {.base_color = {0, 0, 0, 0.3F}, .alpha_mode = AlphaMode::blend}));
    EXPECT_NEAR(radiance(scene, kMap, kFromAbove)[3 * kMiddle] / expected, 0.7, 0.04);
  }
}

TEST_P(Bounces, AnOpenSurfaceGetsTheSkyAsWithoutBouncesAndARoofHidesItsShare) {
  Scene scene = make_lit_scene(1, 0.12);
  change(scene, [](Settings& s) { s.sky = 1, s.occlusion_distance = 100; });
  scene.add(kWhiteFloor);
  const float open = radiance(scene, kMap, kFromAbove)[3 * kMiddle];
  EXPECT_NEAR(open, 0.40, 0.01);
  scene.add(painted(grid_mesh(1, 1, rectangle({-1, -1, 1}, {2, 0, 0}, {0, 2, 0})),
                    {.base_color = {0, 0, 0, 1}, .unlit = true}));
  const Frame frame = scene.render(kMap, kFromAbove, {.color = ColorFormat::linear, .ambient_occlusion = true});
  EXPECT_NEAR(floats_of(frame.color)[3 * kMiddle] / open, 1 - form_factor(1, 1), 0.02);
  EXPECT_NEAR(floats_of(frame.ambient_occlusion)[kMiddle], 1 - form_factor(1, 1), 0.02);
  change(scene, [](Settings& s) { s.occlusion_distance = 0.9, s.bounces = 0; });
  EXPECT_NEAR(floats_of(scene.render(kMap, kFromAbove, {.ambient_occlusion = true}).ambient_occlusion)[kMiddle], 1,
              1e-3);
}

TEST_P(Bounces, NoLightGetsThroughThinWallsOrAtCorners) {
  // A hut of no thickness, turned off the lattice, on ground that runs on under it. A partition makes a second room,
  // with two kinds of lamp, and the sun shines outside.
  for (const double turn_deg : {0.0, 27.0}) {
    Room hut{.sun = Sun{200, 30}, .lamps = {{.position = {0, 0.7, 0.8}, .intensity = 10}}};
    hut.add_block({-1, -1, 0}, {1, 1, 1.6}, {0.8F, 0.8F, 0.8F});
    hut.panels.erase(hut.panels.begin());
    hut.panels.push_back({{-1.6, -1.6, 0}, {3.2, 0, 0}, {0, 3.2, 0}, {0.8F, 0.8F, 0.8F}});
    hut.panels.push_back({{-1, 0.23, 0}, {2, 0, 0}, {0, 0, 1.6}, {0.8F, 0.8F, 0.8F}});
    hut.panels.push_back({{-0.3, 0.4, 1.5}, {0.6, 0, 0}, {0, 0.4, 0}, {}, {20, 20, 20}});
    Scene scene = make_lit_scene(4, 0.17);
    hut.add_to(scene);
    const Affine3d turn{rotation_from_angles({turn_deg / 2, 0, turn_deg})};
    for (Object object : scene.objects()) object.set_pose(to_pose(turn));
    scene.set_lights({transformed(hut.lamps[0], turn)});
    const Camera all_round = Camera::equirectangular(is_slow() ? 64 : 256, is_slow() ? 32 : 128);
    const auto seen_from = [&](const Vec3d& eye_m) {
      return radiance(scene, all_round, look_at(to_array(turn * eye_m), {}));
    };
    EXPECT_GT(mean(seen_from({0.5, 0.6, 0.7})), 1);
    // This is under half a step of 8-bit sRGB.
    EXPECT_LT(std::ranges::max(seen_from({0.5, -0.3, 0.7})), 1.5e-4) << turn_deg;
  }
}

}  // namespace
}  // namespace scanlight::test
