// Points and triangles against the reference renderer and against closed forms.

#include "math/axes.h"
#include "render/backends.h"

namespace scanlight::test {
namespace {

TEST_ON_EVERY_BACKEND(Surfaces);

const Camera kPinhole = Camera::pinhole(133, 97, 70), kOrthographic = Camera::orthographic(133, 97, 4);
const Pose kPose = look_at({2.5, -2, 1.5}, {0, 0, 0});
const Affine3d kTurned{rotation_from_angles({20, -35, 50}) * diagonal(Vec3d{1.2, 0.8, -1}), {0.2, 0.1, -0.1}};

TEST_P(Surfaces, PointsMatchTheReference) {
  const ReferenceScene objects{
      .points = {{scatter_points(20000, sphere({}, 1), 1), {}}, {scatter_points(5001, sphere({}, 1.1), 2), kTurned}}};
  for (const Camera& camera : {kPinhole, kOrthographic}) expect_like_reference(objects, camera, kPose, 0.002);
  expect_like_reference(objects, kPinhole, look_at({0.3, 0, 0.9}, {1, 1, 0.5}), 0.002);
}

TEST_P(Surfaces, ManyPointsOnEachPixelMatchTheReference) {
  const ReferenceScene objects{.points = {{scatter_points(150001, sphere({}, 1), 3), {}}}};
  for (const double distance_m : {9.0, 25.0})
    expect_like_reference(objects, kPinhole, look_at({distance_m, 1, 2}, {}), 0.001);
}

TEST_P(Surfaces, DensePointsOnACoarseGridMatchTheReference) {
  // Over a kilometre the grid's step is 2^-10 m, so that positions fit one word, as in most surveys.
  Points points = scatter_points(120001, rectangle({}, {8, 0, 1}, {0, 8, 0}), 4);
  const Points far = scatter_points(20000, rectangle({-900, 2000, 0}, {1800, 0, 0}, {0, 9, 0}), 5);
  points.positions.insert(points.positions.end(), far.positions.begin(), far.positions.end());
  points.colors.insert(points.colors.end(), far.colors.begin(), far.colors.end());
  points.positions[0] = {-1000, -1, -1};
  for (Double3& p : points.positions)
    std::ranges::transform(p, p.begin(), [](double x) { return std::round(x * 1024) / 1024; });
  for (const double height_m : {12.0, 40.0})
    expect_like_reference({.points = {{points, {}}}}, kPinhole, look_at({3, -5, height_m}, {4, 4, 0}), 0.001);
}

TEST_P(Surfaces, APointOfAGivenSizeIsADisc) {
  Scene scene = make_scene();
  ObjectSettings settings;
  settings.point_size = 21;
  scene.add(Points{{{0, 0, 0}}, {{10, 200, 30}}}, settings);
  EXPECT_NEAR(show(scene, kPinhole, kPose).hits(), 3.14159 * 10.5 * 10.5, 8);
}

TEST_P(Surfaces, LitTrianglesMatchTheReference) {
  Mesh ball = grid_mesh(40, 24, sphere({}, 0.9));
  add_smooth_normals(ball);
  Random random(6);
  for (std::size_t i = 0; i < ball.positions.size(); ++i)
    ball.colors.push_back({random.single(0.3), random.single(0.3), random.single(0.3), 1});
  Mesh floor = grid_mesh(2, 1, rectangle({-2, -2, -0.4}, {4, 0, 0}, {0, 4, 0}));
  floor.material.base_color = {0.2F, 0.6F, 0.3F, 1};
  const ReferenceScene objects{.meshes = {{ball, kTurned}, {floor, {}}}};
  for (const Camera& camera : {kPinhole, kOrthographic}) expect_like_reference(objects, camera, kPose, 0.003);
}

TEST_P(Surfaces, SingleSidedTrianglesShowOnlyTheirFrontEvenWhenMirrored) {
  Mesh bowl = grid_mesh(16, 8, [](double u, double v) { return sphere({}, 1)(u, v / 2); });
  bowl.material.double_sided = false;
  for (const Affine3d& pose : {Affine3d{}, kTurned})
    expect_like_reference({.meshes = {{bowl, pose}}}, kPinhole, kPose, 0.002);
}

TEST_P(Surfaces, TexturesAreUprightAndInPerspective) {
  Image image{256, 128};
  for (int i = 0; i < 256 * 128; ++i)
    image.rgba.insert(image.rgba.end(), {std::uint8_t(64 + i % 256 / 2), std::uint8_t(64 + i / 256), 90, 255});
  Mesh sheet = grid_mesh(1, 1, rectangle({-4, -4, 0}, {8, 0, 0}, {0, 8, 0}));
  sheet.material = {.base_color = {1, 1, 1, 1},
                    .unlit = true,
                    .base_color_texture = {std::make_shared<Image>(image), Wrap::clamp, Wrap::clamp}};
  expect_like_reference({.meshes = {{sheet, {}}}}, kPinhole, kPose, 0.01);
}

TEST_P(Surfaces, ADistantCheckerboardAveragesAsLight) {
  Image image{512, 512};
  for (int i = 0; i < 512 * 512; ++i) image.rgba.insert(image.rgba.end(), 4, (i + i / 512) % 2 == 0 ? 255 : 0);
  Mesh sheet = grid_mesh(1, 1, rectangle({-1, -1, 0}, {2, 0, 0}, {0, 2, 0}));
  sheet.material = {.base_color = {1, 1, 1, 1}, .unlit = true, .base_color_texture = {std::make_shared<Image>(image)}};
  EXPECT_NEAR(show(make_scene({.meshes = {{sheet, {}}}}), kPinhole, kPose).color[3 * (48 * 133 + 66)], 188, 9);
}

TEST_P(Surfaces, TrianglesAcrossTheNearPlaneMatchTheReference) {
  Random random(7);
  Mesh soup;
  for (std::uint32_t i = 0; i < 40; ++i) {
    for (int corner = 0; corner < 3; ++corner) soup.positions.push_back(to_array(random.in_cube(3)));
    soup.triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
  }
  for (const double near_m : {0.001, 0.7}) {
    for (Camera camera : {kPinhole, kOrthographic}) {
      camera.near = near_m;
      camera.far = 3;
      expect_like_reference({.meshes = {{soup, {}}}}, camera, look_at(to_array(random.in_cube(1)), {}), 0.003);
    }
  }
}

TEST_P(Surfaces, SharedEdgesNeverLeak) {
  Random random(8);
  for (const int side : {5, 40, is_slow() ? 60 : 300}) {
    // A closed, bumpy surface around the camera, whose triangles have every size on the screen.
    const Mesh shell = grid_mesh(side, side, [](double u, double v) {
      const Vec3d p = sphere({}, 1)(u, v);
      return p * (1 + 0.2 * std::sin(9 * p.x) * std::sin(7 * p.z + p.y));
    });
    const Vec3d offset_m{500000.123, 4649776.456, 100};
    const Scene scene = make_scene({.meshes = {{shell, {Mat3d{}, offset_m}}}});
    for (int i = 0; i < (is_slow() ? 2 : 12); ++i) {
      Camera camera = Camera::pinhole(171, 113, random.uniform(2, 150));
      camera.near = 1e-3;
      const Vec3d eye_m = offset_m + random.in_cube(0.25);
      EXPECT_EQ(show(scene, camera, look_at(to_array(eye_m), to_array(eye_m + random.in_cube(1)))).hits(), 171 * 113)
          << side;
    }
  }
}

TEST_P(Surfaces, EdgesThroughPixelCentresBelongToOneSide) {
  // The corners lie on pixel centres, 20 and 12 pixels apart.
  const Mesh sheet = grid_mesh(10, 4, rectangle({-9.5, -5.5, 0}, {20, 0, 0}, {0, 12, 0}));
  EXPECT_EQ(
      show(make_scene({.meshes = {{sheet, {}}}}), Camera::orthographic(32, 32, 32), look_at({0, 0, 5}, {})).hits(),
      20 * 12);
}

TEST_P(Surfaces, DepthAgreesWithTheClosedFormToAMillimetreAt30Metres) {
  const Camera camera = Camera::pinhole(160, 120, 20);
  for (const Vec3d& origin_m : {Vec3d{}, Vec3d{500000.37, 4649776.81, 215.5}}) {
    const Pose pose = look_at(to_array(origin_m + Vec3d{0, 0, 1.5}), to_array(origin_m + Vec3d{0, 1, 1.5}));
    const Surface wall = rectangle(origin_m + Vec3d{-8, 30, -6}, {16, 0, 0}, {0, 0, 14});
    Splats flat = scatter_splats(1, 0, 1, 1, 0, 9);
    flat = {{to_array(wall(0.5, 0.5))}, {{30, 1e-6F, 30}}, {{1, 0, 0, 0}}, {1}, flat.sh};
    for (const ReferenceScene& objects :
         {ReferenceScene{.points = {{scatter_points(30000, wall, 9), {}}}},
          ReferenceScene{.meshes = {{grid_mesh(3, 3, wall), {}}}}, ReferenceScene{.splats = {{flat, {}}}}}) {
      const Shown shown = show(make_scene(objects), camera, pose);
      EXPECT_GT(shown.hits(), 5000);
      for (const float depth_m : shown.depth_m)
        ASSERT_TRUE(depth_m == kInfinity || std::abs(depth_m - 30) < 1e-3) << depth_m;
    }

    // Ground at a grazing angle, where a pixel spans over a metre of depth.
    for (const int cells : {1, 60}) {
      const Mesh ground = grid_mesh(cells, cells, rectangle(origin_m - Vec3d{50, 50, 0}, {100, 0, 0}, {0, 100, 0}));
      const Shown shown = show(make_scene({.meshes = {{ground, {}}}}), camera, pose);
      for (int y = 81; y < 120; ++y)
        ASSERT_NEAR(shown.depth_m[y * 160 + y], 1.5 * camera.fy / (y + 0.5 - camera.cy), 1e-3) << y;
    }
  }
}

TEST_P(Surfaces, SurveyCoordinatesGiveThePictureAtTheOrigin) {
  const auto picture_at = [&](const Vec3d& origin_m) {
    const ReferenceScene objects{.points = {{scatter_points(9000, sphere(origin_m, 1), 10), {}}},
                                 .meshes = {{grid_mesh(12, 12, sphere(origin_m + Vec3d{0.5, 0, 0}, 0.8)), {}}}};
    return show(make_scene(objects), kPinhole, look_at(to_array(origin_m + Vec3d{2.5, -2, 1.5}), to_array(origin_m)));
  };
  EXPECT_GT(psnr(picture_at({}).color, picture_at({5000000.3173, -5000000.77, 1000.1}).color), 45);
}

}  // namespace
}  // namespace scanlight::test
