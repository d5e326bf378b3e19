// Where rays meet each kind of primitive.

#include "sensors/scenes.h"
#include "support/embree_oracle.h"

namespace scanlight::test {
namespace {

TEST_ON_EVERY_BACKEND(Rays);

TEST_P(Rays, MeetMeshesWhereEmbreeDoes) {
  for (const Vec3d& far_m : {Vec3d{}, Vec3d{636120.37, 4849010.51, 128.2}}) {
    Mesh mesh = grid_mesh(150, 150, [&](double u, double v) {
      return far_m + Vec3d{160 * u - 80, 160 * v - 80, 2 * std::sin(30 * u) * std::cos(23 * v) + 9 * square(u - v)};
    });
    Scene scene = make_scene();
    scene.add(mesh);
    const EmbreeOracle embree(mesh, far_m);
    const Affine3d pose{rotation_from_angles({3, -5, 40}), far_m + Vec3d{1.3, -2.1, 4}};
    const Sweep sweep = scene.scan(fan(32, 30), to_pose(pose));
    const std::vector<float> xyz = floats_of(sweep.xyz), ranges_m = floats_of(sweep.range);
    ASSERT_GT(ranges_m.size(), 2500);
    std::vector<double> errors_m;
    for (std::size_t i = 0; i < ranges_m.size(); ++i) {
      const Vec3d direction = normalize(pose.linear * vector_at(xyz, i));
      const EmbreeOracle::Hit hit = embree.cast_ray(pose.translation, direction);
      errors_m.push_back(abs((ranges_m[i] - hit.range_m) * dot(direction, hit.normal)));
    }
    EXPECT_LT(quantile(errors_m, 0.999), 1e-4);

    Random random(1);
    std::vector<Double3> origins(3000), directions(3000);
    for (Double3& origin : origins) origin = to_array(far_m + random.in_cube(30));
    for (Double3& direction : directions) direction = to_array(random.in_cube(2));
    const std::vector<float> found_m = floats_of(scene.cast_rays(origins, directions).range);
    int wrong = 0;
    for (std::size_t i = 0; i < origins.size(); ++i) {
      const Vec3d direction = normalize(to_vec(directions[i]));
      const EmbreeOracle::Hit hit = embree.cast_ray(to_vec(origins[i]), direction);
      wrong += found_m[i] == hit.range_m || abs((found_m[i] - hit.range_m) * dot(direction, hit.normal)) < 1e-4 ? 0 : 1;
    }
    EXPECT_LE(wrong, 2);
  }
}

TEST_P(Rays, NeverSlipThroughEdgesOrCorners) {
  const Mesh sheet = grid_mesh(
      300, 300, [](double u, double v) { return Vec3d{u * 300 / 64, v * 300 / 64, std::round(u * v * 640) / 1024}; });
  Scene scene = make_scene();
  scene.add(sheet);
  const Double3 origin{1.5, 2.25, 3};
  std::vector<Double3> directions;
  for (std::size_t i = 0; i < sheet.positions.size(); i += is_slow() ? 7 : 1) {
    const Vec3d corner = to_vec(sheet.positions[i]);
    if (min(corner.x, corner.y) == 0 || max(corner.x, corner.y) > 4.68) continue;
    directions.push_back(to_array(corner - to_vec(origin)));
    directions.push_back(to_array((corner + to_vec(sheet.positions[i + 1])) / 2.0 - to_vec(origin)));
  }
  EXPECT_EQ(std::ranges::count(floats_of(scene.cast_rays({&origin, 1}, directions).range), kInfinity), 0);
}

TEST_P(Rays, FindTheWallsOfARoomOfPoints) {
  const Vec3d half_m{3, 2.5, 1.4};
  for (const double jitter : {0.0, 1.0, 12.0}) {  // In spacings: a lattice, a shaken one, and all but random.
    Points points;
    Random random(1);
    for (const Surface& side : sides_of(half_m)) {
      const int columns = std::lrint(length(side(1, 0) - side(0, 0)) / 0.03),
                rows = std::lrint(length(side(0, 1) - side(0, 0)) / 0.03);
      const auto place = [&](int i, int count) {
        return std::fmod((i + 0.5 + jitter * random.uniform(-0.5, 0.5)) / count + 1, 1);
      };
      for (int i = 0; i < columns * rows; ++i)
        points.positions.push_back(to_array(side(place(i % columns, columns), place(i / columns, rows))));
    }
    Scene scene = make_scene();
    scene.add(points);
    const Affine3d pose{rotation_from_angles({10, 20, 30}), {0.4, -0.3, 0.1}};
    const std::vector<float> xyz = floats_of(scene.scan(fan(64, 45, 403), to_pose(pose)).xyz);
    std::vector<double> errors_m(xyz.size() / 3);
    for (std::size_t i = 0; i < errors_m.size(); ++i)
      errors_m[i] = abs(max_component(abs(pose * vector_at(xyz, i)) - half_m));
    EXPECT_GE(errors_m.size(), 0.999 * 64 * 403) << jitter;
    EXPECT_LT(quantile(errors_m, 0.95), 0.002) << jitter;
  }
}

/// Where half the light is gone, from every splat in order.
double median_range_m(const Splats& splats, const Vec3d& origin_m, const Vec3d& direction) {
  std::vector<std::pair<double, double>> hits;
  for (std::size_t i = 0; i < splats.positions.size(); ++i) {
    const auto [w, x, y, z] = splats.rotations[i];
    const Mat3d whiten =
        inverse(rotation_from_quaternion<double>(w, x, y, z) * diagonal(cast<double>(to_vec(splats.scales[i]))));
    const Vec3d start = whiten * (origin_m - to_vec(splats.positions[i])), step = whiten * direction;
    const double t = -dot(start, step) / dot(step, step),
                 alpha = splats.opacities[i] * std::exp(-square(length(start + step * t)) / 2);
    if (t > 0 && alpha >= max(1.0 / 255, splats.opacities[i] / 16.0)) hits.emplace_back(t, alpha);
  }
  std::ranges::sort(hits);
  double light = 1;
  for (const auto& [t, alpha] : hits) {
    light *= 1 - alpha;
    if (light <= 0.5) return t;
  }
  return kInfinity;
}

TEST_P(Rays, StopInSplatsWhereHalfTheLightIsGone) {
  Splats splats = scatter_splats(1500, 1, 0.02, 0.15, 0, 1);
  for (float& opacity : splats.opacities) opacity *= 0.4F;  // So that many rays take several rounds.
  Scene scene = make_scene();
  scene.add(splats);
  const Double3 origin{-4, 0.3, 0.2};
  Random random(2);
  std::vector<Double3> directions(400);
  for (Double3& direction : directions) direction = to_array(normalize(random.in_cube(1) - to_vec(origin)));
  const std::vector<float> ranges_m = floats_of(scene.cast_rays({&origin, 1}, directions).range);
  int hits = 0, wrong = 0;
  for (std::size_t i = 0; i < directions.size(); ++i) {
    const double expected_m = median_range_m(splats, to_vec(origin), to_vec(directions[i]));
    hits += expected_m < kInfinity ? 1 : 0;
    wrong += ranges_m[i] == expected_m || abs(ranges_m[i] - expected_m) < 2e-3 ? 0 : 1;
  }
  EXPECT_GT(hits, 200);
  EXPECT_LE(wrong, 24);  // Alphas are rounded to a byte, which may move the median to a neighbour.
}

TEST_P(Rays, AgreeWithACamerasRangeOnEveryKind) {
  Scene scene = make_scene();
  add_three_balls(scene);
  const Camera camera = Camera::pinhole(301, 101, 75);
  const Affine3d camera_pose = to_affine(look_at({}, {1, 0, 0}));
  const Frame frame =
      scene.render(camera, to_pose(camera_pose), {.color = ColorFormat::none, .labels = true, .range = true});
  const std::vector<float> seen_m = floats_of(frame.range);
  const std::vector<std::uint16_t> seen_labels = shorts_of(frame.labels);
  const Sweep sweep = scene.scan(fan(24, 11, 700), kIdentity);
  const std::vector<float> xyz = floats_of(sweep.xyz), ranges_m = floats_of(sweep.range);
  const std::vector<std::uint16_t> labels = shorts_of(sweep.label);
  std::map<int, std::vector<double>> errors_m;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const Double3 point = to_array(inverse(camera_pose) * vector_at(xyz, i));
    const auto [x, y] = camera.project({&point, 1})[0];
    const std::size_t pixel = static_cast<int>(y) * camera.width + static_cast<int>(x);
    errors_m[labels[i]].push_back(seen_labels.at(pixel) == labels[i] ? abs(seen_m[pixel] - ranges_m[i]) : 1);
  }
  for (const int label : {1, 2, 3}) {
    EXPECT_GT(errors_m[label].size(), 400);
    EXPECT_LT(quantile(errors_m[label], 0.5), 0.006) << label;  // A pixel spans 2 cm.
    EXPECT_LT(quantile(errors_m[label], 0.9), 0.025) << label;
  }
}

TEST_P(Rays, PassThroughWhatAnAlphaMaskCutsOutAndReadTextures) {
  Mesh leaf = wall(2, 1, -1);
  leaf.material = {.base_color = {1, 1, 1, 1}, .alpha_mode = AlphaMode::mask};
  leaf.material.base_color_texture = {
      std::make_shared<const Image>(2, 1, std::vector<std::uint8_t>{128, 128, 128, 255, 128, 128, 128, 0}),
      Wrap::clamp};
  Scene scene = make_scene();
  scene.add(leaf);
  scene.add(wall(4));
  const std::vector<Double3> origins{{0, -0.8, 0}, {0, 0.8, 0}}, directions{{1, 0, 0}, {1, 0, 0}};
  const RayHits hits = scene.cast_rays(origins, directions);
  EXPECT_THAT(floats_of(hits.range), testing::Pointwise(testing::FloatNear(1e-5), {2, 4}));
  EXPECT_THAT(floats_of(hits.intensity), testing::Pointwise(testing::FloatNear(0.005), {0.216, 0.8}));
  EXPECT_NEAR(floats_of(scene.cast_rays(origins, directions, {.min_range = 3}).range)[0], 4, 1e-5);
}

TEST_P(Rays, GiveTheSameBitsInLittleMemoryAndInABatch) {
  const Asset mesh = grid_mesh(300, 150, sphere({5, 2.2, 0}, 1)),
              points = scatter_points(120'000, sphere({5, 0, 0}, 1), 1);
  Splats cloud = scatter_splats(60'000, 1, 0.01, 0.04, 0, 1);
  for (float& opacity : cloud.opacities) opacity *= 0.3F;
  const Asset splats = cloud;
  Lidar lidar = fan(8, 10, 301);
  lidar.range_noise = 0.01, lidar.dropout = 0.1;
  const auto scan = [&](std::uint64_t memory_bytes, std::span<const Pose> poses) {
    Scene scene = make_scene(memory_bytes);
    scene.add(mesh, {.label = 1}), scene.add(points, {.label = 2}),
        scene.add(splats, {.position = {5, -2.2, 0}, .label = 3});
    return scene.scan(lidar, poses);
  };
  const std::array poses{pose_at({0, 0, 0.1}), pose_at({1, 0, 0}, {0, 0, 10})};
  const Sweep roomy = scan(1 << 30, poses), tight = scan(1 << 20, poses), alone = scan(1 << 30, {&poses[1], 1});
  EXPECT_GT(tight.passes, roomy.passes + 3);
  EXPECT_THAT(shorts_of(roomy.label), testing::IsSupersetOf({1, 2, 3}));
  EXPECT_EQ(floats_of(tight.range_image), floats_of(roomy.range_image));
  EXPECT_EQ(floats_of(tight.intensity), floats_of(roomy.intensity));
  const std::vector<float> both = floats_of(roomy.range);
  EXPECT_EQ(floats_of(alone.range), std::vector(both.begin() + roomy.starts[1], both.end()));
}

TEST_P(Rays, FollowScaledAndMirroredObjectsAndSkipHiddenOnes) {
  Scene scene = make_scene();
  const std::array<Asset, 3> balls{grid_mesh(200, 100, sphere({}, 1)), scatter_points(20'000, sphere({}, 1), 1),
                                   splat_ball({}, 1, 8000)};
  std::vector<Double3> origins, directions;
  for (int i = 0; i < 3; ++i) {
    scene.add(balls[i], {.position = {10, 9.0 * i, 0}, .rotation = {0, 0, 90}, .scale = {-2, 3, 1}});
    origins.push_back({0, 9.0 * i, 0}), directions.push_back({5, 0, 0});
  }
  scene.add(wall(1), {.visible_to = {.lidar = false}});
  EXPECT_THAT(floats_of(scene.cast_rays(origins, directions).range), testing::Each(testing::FloatNear(7, 0.01)));
}

TEST_P(Rays, ReadLessWithARangeError) {
  const Asset ground = scatter_points(200'000, rectangle({-10, -10, -2}, {20, 0, 0}, {0, 20, 0}), 1);
  const auto scan = [&](double error_m) {
    Scene scene = make_scene();
    scene.add(ground);
    change(scene, [&](Settings& settings) { settings.range_error = error_m; });
    return scene.scan(fan(2, 30), kIdentity);
  };
  const Sweep fine = scan(0), coarse = scan(0.3);
  EXPECT_LT(coarse.resident_bytes, fine.resident_bytes / 4);
  EXPECT_GT(coarse.starts[1], 195);
  EXPECT_THAT(floats_of(coarse.range), testing::Each(testing::FloatNear(4, 0.3)));
}

}  // namespace
}  // namespace scanlight::test
