// Solid points against closed forms and against the meshes that they were sampled from.

#include <ranges>

#include "render/backends.h"

namespace scanlight::test {
namespace {

TEST_ON_EVERY_BACKEND(Solid);

const Camera kCamera = Camera::pinhole(125, 93, 60);

Scene solid(Scene scene, const std::function<void(Settings&)>& edit = [](Settings&) {}) {
  change(scene, [&](Settings& settings) { settings.points = PointMode::solid, edit(settings); });
  return scene;
}

/// A lattice with a spacing of 0.1 m on z = 0, without the points that `keep` refuses.
Points lattice(int half_count, const std::function<bool(int x, int y)>& keep = [](int, int) { return true; }) {
  Points points;
  for (int y = -half_count; y <= half_count; ++y) {
    for (int x = -half_count; x <= half_count; ++x) {
      if (keep(x, y)) points.positions.push_back({0.1 * x, 0.1 * y, 0}), points.colors.push_back({200, 120, 40});
    }
  }
  return points;
}

/// A red floor, 2 m below the lattice.
std::pair<Points, Affine3d> backdrop() {
  Points points = lattice(25);
  points.colors.assign(points.colors.size(), {255, 0, 0});
  return {points, {diagonal(Vec3d{3, 3, 3}), {0, 0, -2}}};
}

TEST_P(Solid, ASphereMatchesItsMeshAtAnyDistance) {
  const Vec3d centre_m{500000, 4000000, 0};
  Mesh mesh = grid_mesh(100, 200, sphere(centre_m, 1));
  add_smooth_normals(mesh);
  const Scene scene =
      solid(make_scene({.points = {{scatter_points(is_slow() ? 8000 : 30000, sphere(centre_m, 1), 1), {}}}}));
  for (const auto& [camera, distance_m] :
       {std::pair{kCamera, 1.15}, {kCamera, 2.5}, {kCamera, 9.0}, {Camera::orthographic(125, 93, 3), 4.0}}) {
    const Pose pose = look_at(to_array(centre_m + Vec3d{0.6, -0.8, 0} * distance_m), to_array(centre_m));
    const Shown shown = show(scene, camera, pose), truth = show(make_scene({.meshes = {{mesh, {}}}}), camera, pose);
    int wrong = 0;
    for (std::size_t i = 0; i < truth.depth_m.size(); ++i) {
      if (truth.depth_m[i] == kInfinity ||
          dot(truth.normal(i), Vec3d{0.6, -0.8, 0}) < 0.2 + 1 / distance_m * (distance_m > 2 ? 1 : 0))
        continue;
      wrong += std::abs(shown.depth_m[i] - truth.depth_m[i]) < 0.008 &&
                       dot(shown.normal(i), truth.normal(i)) > std::cos(radians(3))
                   ? 0
                   : 1;
    }
    EXPECT_LE(wrong, truth.hits() / 100) << distance_m;
    EXPECT_NEAR(shown.hits(), truth.hits(), 0.03 * truth.hits()) << distance_m;
  }
}

TEST_P(Solid, GroundAtAGrazingAngleHasItsExactDepthAndColourUpToTheCamerasFeet) {
  const Shown shown =
      show(solid(make_scene({.points = {{lattice(50), {}}}})), kCamera, look_at({0, -4, 0.05}, {0, 4, 0.05}));
  for (int i = 48 * 125; i < 93 * 125; ++i) {
    const int y = i / 125;
    ASSERT_NEAR(shown.depth_m[i], 0.05 * kCamera.fy / (y + 0.5 - kCamera.cy), 1e-3) << i;
    ASSERT_THAT(std::span(shown.color).subspan(3 * i, 3), testing::ElementsAre(200, 120, 40)) << i;
  }
}

TEST_P(Solid, ColoursBlendSmoothlyBetweenPoints) {
  Points points = lattice(12);
  for (std::size_t i = 0; i < points.colors.size(); ++i) points.colors[i][0] = static_cast<std::uint8_t>(i % 25 * 10);
  const Shown shown =
      show(solid(make_scene({.points = {{points, {}}}})), Camera::orthographic(125, 93, 0.5), look_at({0, 0, 1}, {}));
  for (int x = 1; x < 125; ++x)
    ASSERT_NEAR(shown.color[3 * (46 * 125 + x)], shown.color[3 * (46 * 125 + x - 1)] + 1, 1) << x;
}

TEST_P(Solid, GapsAmongDiscsAreFilledAndMarkedUpToThePicturesEdge) {
  // Discs this small leave a gap in every cell of the lattice.
  const auto through_gaps = [&](bool with_backdrop, const std::function<void(Settings&)>& edit) {
    Scene scene = solid(with_backdrop ? make_scene({.points = {backdrop()}}) : make_scene(), edit);
    ObjectSettings small{.label = 9};
    small.point_size_m = 0.125;
    scene.add(lattice(12), small);
    const Shown shown = show(scene, kCamera, look_at({0.046, 0.03, 0.7}, {0.046, 0.03, 0}));
    int wrong = 0;
    for (std::size_t i = 0; i < shown.depth_m.size(); ++i) {
      wrong += std::abs(shown.depth_m[i] - 0.7) < 1e-3 && shown.color[3 * i + 1] == 120 && shown.labels[i] == 9 &&
                       shown.normal(i).z > 0.999
                   ? 0
                   : 1;
    }
    return std::pair{wrong, static_cast<int>(std::ranges::count(shown.filled, 255))};
  };
  const auto [gaps, none] = through_gaps(false, [](Settings& settings) { settings.hole_size = 0; });
  EXPECT_GT(gaps, 200);
  EXPECT_EQ(none, 0);
  for (const bool with_backdrop : {false, true})
    EXPECT_EQ(through_gaps(with_backdrop, [](Settings&) {}), std::pair(0, gaps));
  EXPECT_EQ(through_gaps(true, [](Settings& settings) { settings.hidden_points = HiddenPoints::prepass; }).first, gaps);
  EXPECT_GT(through_gaps(false, [](Settings& settings) { settings.guard_band = 0; }).first, 0);
}

TEST_P(Solid, AnOpeningStaysOpenAndShowsTheMeshBehindIt) {
  const ReferenceScene objects{
      .points = {{lattice(20, [](int x, int y) { return std::abs(x) > 1 || std::abs(y) > 10; }), {}}},
      .meshes = {{grid_mesh(1, 1, rectangle({-9, -9, -1}, {18, 0, 0}, {0, 18, 0})), {}}}};
  for (const double height_m : {1.0, 4.0, 8.0}) {
    EXPECT_NEAR(show(solid(make_scene(objects)), kCamera, look_at({0, 0, height_m}, {})).depth_m[46 * 125 + 62],
                height_m + 1, 1e-3);
  }
}

TEST_P(Solid, AForcedFillClosesAnyHoleInTheGroundAndLeavesTheSky) {
  const ReferenceScene objects{.points = {{lattice(30, [](int x, int y) { return x * x + y * y > 200; }), {}}}};
  const Pose pose = look_at({0, -3, 1}, {});
  const int middle = 46 * 125 + 62;
  const auto below = [&](double height_m) {
    return show(solid(make_scene(objects), [&](Settings& s) { s.fill_below = height_m; }), kCamera, pose);
  };
  EXPECT_EQ(below(-0.5).depth_m[middle], kInfinity);
  const Shown filled = below(0.5);
  EXPECT_NEAR(filled.depth_m[middle], std::sqrt(10), 0.005);
  EXPECT_EQ(filled.filled[middle], 255);
  EXPECT_EQ(filled.color[3 * middle + 1], 120);
  EXPECT_EQ(filled.depth_m[62], kInfinity);
}

TEST_P(Solid, NormalsComeFromThePointsOrFromDepthAndCanBeSmoothed) {
  Points points = lattice(30);
  Random random(2);
  for (std::size_t i = 0; i < points.positions.size(); ++i)
    points.normals.push_back({random.single(-0.1, 0.1), random.single(-0.1, 0.1), 1});
  const auto mean_tilt = [&](PointNormals source, int smoothing_px) {
    const Scene scene = solid(make_scene({.points = {{points, {}}}}),
                              [&](Settings& s) { s.point_normals = source, s.normal_smoothing = smoothing_px; });
    const Shown shown = show(scene, kCamera, look_at({0, -1, 3}, {}));
    double sum = 0;
    for (std::size_t i = 0; i < shown.depth_m.size(); ++i) sum += length(shown.normal(i) - Vec3d{0, 0, 1});
    return degrees(sum / static_cast<double>(shown.depth_m.size()));
  };
  EXPECT_NEAR(mean_tilt(PointNormals::imported, 0), 3.8, 1);
  EXPECT_LT(mean_tilt(PointNormals::imported, 4), 1.6);
  EXPECT_LT(mean_tilt(PointNormals::depth, 4), 0.7);
}

TEST_P(Solid, OutlinesBlendWithTheSkyAndNeverWithBlack) {
  const auto outline_pixels = [&](bool blend) {
    const Scene scene = solid(make_scene({.points = {{lattice(8), {}}}}),
                              [&](Settings& s) { s.sky_blend = blend, s.background = Double3{1, 1, 1}; });
    const Shown shown = show(scene, kCamera, look_at({1, -2, 2}, {}));
    int between = 0;
    for (std::size_t i = 0; i < shown.depth_m.size(); ++i) {
      EXPECT_GE(shown.color[3 * i + 1], 120);
      between += shown.color[3 * i + 1] > 120 && shown.color[3 * i + 1] < 255 ? 1 : 0;
    }
    return between;
  };
  EXPECT_EQ(outline_pixels(false), 0);
  EXPECT_GT(outline_pixels(true), 100);
}

TEST_P(Solid, LonePointsAndWiresStayVisible) {
  EXPECT_GE(
      show(solid(make_scene({.points = {{Points{{{0, 0, 0}}, {{9, 9, 9}}}, {}}}})), kCamera, look_at({5, 1, 0}, {}))
          .hits(),
      1);
  const Points wire = scatter_points(5000, rectangle({-4, 0, 0}, {8, 0, 0.3}, {}), 3);
  EXPECT_GE(show(solid(make_scene({.points = {{wire, {}}}})), kCamera, look_at({0, -5, 0}, {})).hits(), 125);
}

TEST_P(Solid, ConesMeetHalfwayAndSizesAreAsAsked) {
  const Points pair{{{-0.1, 0, 0}, {0.1, 0, 0.001}}, {{255, 0, 0}, {0, 255, 0}}};
  const auto with = [&](const std::function<void(Settings&)>& edit) {
    Scene scene = make_scene({.points = {{pair, {}}}});
    change(scene, [&](Settings& settings) { settings.point_size.reset(), edit(settings); });
    return show(scene, Camera::orthographic(100, 60, 1), look_at({0, 0, 1}, {}));
  };
  const auto red_in_middle_row = [](const Shown& shown) {
    return std::ranges::count_if(std::views::iota(0, 100),
                                 [&](int x) { return shown.color[3 * (30 * 100 + x)] == 255; });
  };
  EXPECT_EQ(red_in_middle_row(with([](Settings& s) { s.point_size_m = 0.4; })), 20);
  EXPECT_EQ(red_in_middle_row(with([](Settings& s) { s.point_size_m = 0.4, s.points = PointMode::cones; })), 30);
  EXPECT_EQ(red_in_middle_row(with([](Settings& s) { s.point_size_m = 0.001, s.min_point_size = 8; })), 8);
}

}  // namespace
}  // namespace scanlight::test
