// Real lenses and shutters, against rays and against the plain pinhole.

#include "sensors/scenes.h"

namespace scanlight::test {
namespace {

TEST_ON_EVERY_BACKEND(Cameras);

std::vector<Camera> real_cameras() {
  Camera barrel = Camera::pinhole(123, 81, 80), fisheye = Camera::fisheye(123, 111, 200);
  barrel.distortion = {-0.25, 0.07, 0.002, -0.003, -0.005}, barrel.cx += 3, barrel.fy *= 1.02;
  fisheye.distortion = {-0.02, 0.003};
  return {barrel, fisheye, Camera::equirectangular(163, 81)};
}

std::vector<Double3> directions_of(const Camera& camera) {
  std::vector<std::array<double, 2>> pixels;
  for (int y = 0; y < camera.height; ++y) {
    for (int x = 0; x < camera.width; ++x) pixels.push_back({x + 0.5, y + 0.5});
  }
  return camera.directions(pixels);
}

/// From inside.
double range_to_box_m(const Vec3d& half_m, const Vec3d& origin_m, const Vec3d& direction) {
  double range_m = kInfinity;
  for (int axis = 0; axis < 3; ++axis)
    range_m = min(range_m, (std::copysign(half_m[axis], direction[axis]) - origin_m[axis]) / direction[axis]);
  return range_m;
}

TEST_P(Cameras, SeeARoomAlongTheirOwnRays) {
  const Vec3d half_m{4, 3, 2};
  Scene scene = make_scene();
  for (const Surface& side : sides_of(half_m)) scene.add(grid_mesh(1, 1, side), {.label = 9});
  const std::array poses{look_at({1, 1, 0}, {3, 0, 1}), look_at({-1, 0.5, 0.3}, {0, 2, 0})};
  for (const Camera& camera : real_cameras()) {
    const Frame frame = scene.render(camera, poses, {.normals = true, .labels = true, .range = true});
    const std::vector<float> ranges_m = floats_of(frame.range), depths_m = floats_of(frame.depth),
                             normals = floats_of(frame.normals);
    const std::vector<std::uint16_t> labels = shorts_of(frame.labels);
    const std::vector<Double3> directions = directions_of(camera);
    std::vector<double> errors_m, tilts;
    for (std::size_t i = 0; i < ranges_m.size(); ++i) {
      const Vec3d direction = to_vec(directions[i % directions.size()]);
      ASSERT_EQ(labels[i], is_finite(direction) ? 9 : 0);
      if (!is_finite(direction)) continue;
      const Affine3d pose = to_affine(poses[i / directions.size()]);
      errors_m.push_back(abs(ranges_m[i] - range_to_box_m(half_m, pose.translation, pose.linear * direction)));
      tilts.push_back(
          abs(dot(pose * (direction * ranges_m[i]), vector_at(normals, i)) + dot(abs(vector_at(normals, i)), half_m)));
      ASSERT_NEAR(depths_m[i], ranges_m[i] * direction.z, 1e-4);
    }
    EXPECT_LT(quantile(errors_m, 0.8), 1e-4);  // The rest lie at creases.
    EXPECT_LT(quantile(errors_m, 1), 0.25);    // A pixel spans as much.
    EXPECT_LT(quantile(tilts, 0.9), 0.01);
  }
}

TEST_P(Cameras, ShowEveryKindLitAndShadowedAsAPinholeDoes) {
  Scene scene = make_scene();
  add_three_balls(scene, 2000);
  scene.add(grid_mesh(1, 1, rectangle({-20, -20, -1.2}, {40, 0, 0}, {0, 40, 0})), {.label = 4});
  change(scene, [](Settings& settings) {
    settings.shadows = true, settings.sky = 0.3, settings.sun = {90, 25}, settings.colorize = Colorize::classes;
  });
  const Pose pose = look_at({1, 0, 2}, {5, 0, -0.5});
  const Camera pinhole = Camera::pinhole(150, 100, 90);
  const Shown plain = show(scene, pinhole, pose);
  for (const Camera& camera : real_cameras()) {
    const Shown real = show(scene, camera, pose);
    const std::vector<std::array<double, 2>> places = pinhole.project(directions_of(camera));
    std::map<int, std::vector<double>> errors;
    int shadowed = 0;
    for (std::size_t i = 0; i < places.size(); ++i) {
      const auto [x, y] = places[i];
      if (!(x >= 0 && y >= 0 && x < pinhole.width && y < pinhole.height)) continue;
      const std::size_t pixel = static_cast<int>(y) * pinhole.width + static_cast<int>(x);
      errors[plain.labels[pixel]].push_back(
          real.labels[i] == plain.labels[pixel] ? abs(real.color[3 * i] - plain.color[3 * pixel]) : 255);
      shadowed += real.labels[i] == 4 && real.color[3 * i] < 0.85 * plain.color[3 * 20 * pinhole.width] ? 1 : 0;
    }
    for (const int label : {1, 2, 3, 4}) EXPECT_LE(quantile(errors[label], 0.6), 8) << label;
    EXPECT_GT(shadowed, 30);
  }
}

TEST_P(Cameras, ExposeEachRowOfARollingShutterAtItsOwnTime) {
  const Vec3d half_m{6, 4, 3};
  Scene scene = make_scene();
  for (const Surface& side : sides_of(half_m)) scene.add(grid_mesh(1, 1, side));
  const Trajectory path({0, 1}, {look_at({-2, 0, 0}, {3, 0, 1}), look_at({4, 2, 0}, {4, 9, 0})});
  for (Camera camera : {Camera::pinhole(123, 81, 80), real_cameras()[1]}) {
    camera.readout = 0.04;
    const double time_s = 0.3;
    const std::vector<float> ranges_m = floats_of(scene.render(camera, path, {&time_s, 1}, {.range = true}).range);
    const std::vector<Double3> directions = directions_of(camera);
    std::vector<double> errors_m;
    for (std::size_t i = 0; i < ranges_m.size(); ++i) {
      const std::size_t row = i / camera.width;
      const Affine3d pose =
          to_affine(path.at(time_s + camera.readout * (static_cast<double>(row) + 0.5) / camera.height));
      if (is_finite(to_vec(directions[i])))
        errors_m.push_back(
            abs(ranges_m[i] - range_to_box_m(half_m, pose.translation, pose.linear * to_vec(directions[i]))));
    }
    EXPECT_LT(quantile(errors_m, 0.8), 3e-4);
    EXPECT_LT(quantile(errors_m, 1), 0.25);
  }
}

TEST_P(Cameras, LeanAnObjectThatMovesDuringTheReadout) {
  Scene scene = make_scene();
  scene.add(wall(0, 0)).set_trajectory(Trajectory({0, 1}, {pose_at({5, 0, 0}), pose_at({5, 20, 0})}));
  Camera camera = Camera::pinhole(100, 80, 90);
  camera.readout = 0.1;
  const std::vector<float> depths_m =
      floats_of(scene.render(camera, Trajectory({0}, {look_at({}, {1, 0, 0})}), std::array{0.05}).depth);
  for (int row = 0; row < camera.height; ++row) {
    const double edge_m = 20 * (0.05 + 0.1 * (row + 0.5) / camera.height);
    EXPECT_NEAR(std::ranges::count(std::span(depths_m).subspan(row * 100, 100), kInfinity), 50 - 10 * edge_m, 1.5);
  }
}

TEST_P(Cameras, WriteIntoTheCallersMemory) {
  Scene scene = make_scene();
  scene.add(wall(3));
  const Camera camera = Camera::pinhole(33, 21, 60);
  std::vector<float> ranges_m(33 * 21);
  Outputs outputs{.color = ColorFormat::none,
                  .depth = false,
                  .range = true,
                  .into = {{Content::range, ranges_m.data(), 4 * ranges_m.size()}}};
  EXPECT_EQ(scene.render(camera, look_at({}, {1, 0, 0}), outputs).range.floats().data(), ranges_m.data());
  const std::vector<Double3> directions = directions_of(camera);
  for (std::size_t i = 0; i < ranges_m.size(); ++i) EXPECT_NEAR(ranges_m[i], 3 / directions[i][2], 1e-4);
  outputs.into[0].bytes -= 4;
  EXPECT_THAT([&] { scene.render(camera, kIdentity, outputs); }, fails_with("bytes"));
}

}  // namespace
}  // namespace scanlight::test
