// Splats against the reference renderer and against pictures from the original 3DGS rasterizer.

#include "io/image/decode.h"
#include "math/axes.h"
#include "render/backends.h"

namespace scanlight::test {
namespace {

TEST_ON_EVERY_BACKEND(Splatting);

const Camera kPinhole = Camera::pinhole(101, 75, 60);
const Pose kPose = look_at({2.5, -2, 1.5}, {0, 0, 0});

TEST_P(Splatting, EveryDegreeMatchesTheReference) {
  for (int degree = 0; degree <= 3; ++degree) {
    Splats splats = scatter_splats(700, 1, 0.02, 0.1, degree, degree);
    splats.antialiased = degree == 1;
    expect_like_reference({.splats = {{splats, {}}}}, degree == 2 ? Camera::orthographic(101, 75, 4) : kPinhole, kPose,
                          0.004);
  }
}

TEST_P(Splatting, InterleavedObjectsShareOneOrderWhateverTheirPoses) {
  const Affine3d mirrored{rotation_from_angles({10, 70, -30}) * diagonal(Vec3d{1.3, -0.7, 1}), {0.1, 0, 0}};
  expect_like_reference(
      {.splats = {{scatter_splats(500, 1, 0.02, 0.1, 3, 4), {}}, {scatter_splats(500, 1, 0.02, 0.1, 1, 5), mirrored}}},
      kPinhole, kPose, 0.004);
}

TEST_P(Splatting, NeedlesAndHugeSplatsAroundTheCameraMatchTheReference) {
  const ReferenceScene objects{.splats = {{scatter_splats(600, 3, 0.0005, 1, 0, 6), {}}}, .background = {0, 0, 0.2}};
  const Pose inside = look_at({0.2, 0.1, 0}, {1, 1, 0});
  EXPECT_GT(psnr(show(make_scene(objects), kPinhole, inside).color, render_reference(objects, kPinhole, inside).color),
            50);
}

TEST_P(Splatting, ALongListInOneTileIsSortedWhole) {
  Splats splats = scatter_splats(9000, 0.2, 0.02, 0.03, 0, 7);
  for (float& opacity : splats.opacities) opacity = 0.005F + opacity * 0.01F;
  expect_like_reference({.splats = {{splats, {}}}}, kPinhole, kPose, 0.004);
}

TEST_P(Splatting, TwoInterleavedObjectsMatchTheirUnion) {
  const Splats first = scatter_splats(400, 1, 0.02, 0.1, 2, 10), second = scatter_splats(400, 1, 0.02, 0.1, 2, 11);
  Splats both = first;
  const auto append = [&](auto member) { std::ranges::copy(second.*member, std::back_inserter(both.*member)); };
  append(&Splats::positions), append(&Splats::scales), append(&Splats::rotations), append(&Splats::opacities),
      append(&Splats::sh);
  EXPECT_GT(psnr(show(make_scene({.splats = {{first, {}}, {second, {}}}}), kPinhole, kPose).color,
                 show(make_scene({.splats = {{both, {}}}}), kPinhole, kPose).color),
            65);
}

TEST_P(Splatting, TurningTheSceneAndTheCameraTogetherChangesNothing) {
  const Splats splats = scatter_splats(600, 1, 0.02, 0.1, 3, 12);
  const Affine3d moved{rotation_from_angles({40, -70, 110}), {500000, 4000000, 100}};
  EXPECT_GT(psnr(show(make_scene({.splats = {{splats, {}}}}), kPinhole, kPose).color,
                 show(make_scene({.splats = {{splats, moved}}}), kPinhole, to_pose(moved * to_affine(kPose))).color),
            60);
}

TEST_P(Splatting, OneSplatMayCoverTheWholePicture) {
  const ReferenceScene objects{.splats = {{{{{0, 0, 0}}, {{3, 2, 4}}, {{1, 2, 3, 4}}, {1}, {{1, 0, -1}}}, {}}}};
  expect_like_reference(objects, is_slow() ? Camera::pinhole(600, 40, 60) : Camera::pinhole(1920, 1080, 60), kPose,
                        0.002);
}

TEST_P(Splatting, AMillionSplatsMayFallOnOnePixel) {
  // The nearest 200 are red and the rest green; or all are at one depth, and alike.
  const std::size_t count = is_slow() ? 12'000 : 1'000'000;
  for (const bool at_one_depth : {false, true}) {
    Splats pile{{}, {count, {0, 0, 0}}, {count, {1, 0, 0, 0}}, std::vector(count, 0.005F)};
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t rank = i * 7919 % count;
      pile.positions.push_back({0, at_one_depth ? 0 : 1e-6 * static_cast<double>(rank), 0});
      pile.sh.push_back(rank < 200 || at_one_depth ? Float3{1.7725F, -1.7725F, 0} : Float3{-1.7725F, 1.7725F, 0});
    }
    const Shown shown = show(make_scene({.splats = {{pile, {}}}}), Camera::pinhole(9, 9, 60), look_at({0, -1, 0}, {}));
    const double red = at_one_depth ? 1 : 1 - std::pow(0.995, 200);
    EXPECT_NEAR(shown.color[3 * 40], 255 * red, 2);
    EXPECT_NEAR(shown.color[3 * 40 + 1], 255 * (1 - red), 2);
    EXPECT_NEAR(shown.depth_m[40], at_one_depth ? 1 : 1.000138, 3e-6);
    EXPECT_EQ(shown.hits(), 1);
  }
}

TEST_P(Splatting, AllThreeKindsAreOrderedByDepthInEachPixel) {
  const ReferenceScene objects{.points = {{scatter_points(3000, sphere({}, 0.9), 8), {}}},
                               .meshes = {{grid_mesh(2, 2, rectangle({-1.5, -1.5, -0.5}, {3, 0, 1}, {0, 3, 0})), {}}},
                               .splats = {{scatter_splats(500, 1, 0.03, 0.12, 2, 9), {}}}};
  expect_like_reference(objects, kPinhole, kPose, 0.004);
}

TEST_P(Splatting, DepthIsTheMedianAndNeverBetweenLayers) {
  const auto layer = [](double y_m, float opacity) {
    return Splats{{{0, y_m, 0}}, {{50, 1e-5F, 50}}, {{1, 0, 0, 0}}, {opacity}, {{0, 0, 0}}};
  };
  const auto depth_m = [&](float front, float back) {
    return show(make_scene({.splats = {{layer(2, front), {}}, {layer(5, back), {}}}}), kPinhole, look_at({}, {0, 1, 0}))
        .depth_m[37 * 101 + 50];
  };
  EXPECT_NEAR(depth_m(0.6F, 0.9F), 2, 1e-4);
  EXPECT_NEAR(depth_m(0.4F, 0.9F), 5, 1e-4);
  EXPECT_EQ(depth_m(0.2F, 0.2F), kInfinity);
}

double psnr_against(Scene scene, const char* input, const char* picture, const Double3& eye, const Double3& target,
                    double fov) {
  scene.add(load(shared_path(input)));
  scene.set_settings({.pixel_error = 0, .background = Double3{}});
  const Image expected = io::decode_image(InputFile(shared_path(picture)).read_all());
  std::vector<std::uint8_t> rgb;
  for (std::size_t i = 0; i < expected.rgba.size(); ++i) {
    if (i % 4 < 3) rgb.push_back(expected.rgba[i]);
  }
  const double decibels =
      psnr(show(scene, Camera::pinhole(960, 540, fov), look_at(eye, target, Axis::minus_y)).color, rgb);
  testing::Test::RecordProperty("psnr", std::to_string(decibels));
  return decibels;
}

TEST_P(Splatting, BalloonsMatchTheInriaRasterizer) {
  SKIP_WITHOUT_SHARED_DATA();
  EXPECT_GT(psnr_against(make_scene(), "data/splats/formats/balloons.ply", "reference/balloons.png",
                         {0.15, -0.3, -0.22}, {0.007, -0.12, 0.03}, 20),
            50);
}

TEST_P(Splatting, PlaybotMatchesTheInriaRasterizer) {
  SKIP_WITHOUT_SHARED_DATA();
  if (is_slow()) GTEST_SKIP() << "too many splats for this executor";
  EXPECT_GT(psnr_against(make_scene(), "data/splats/playbot/0_0/meta.json", "reference/playbot.png", {1.1, -1.2, 1.6},
                         {0, -0.35, 0}, 60),
            50);
}

}  // namespace
}  // namespace scanlight::test
