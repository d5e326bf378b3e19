// Culling changes what is drawn and loaded, and never a bit of the result.

#include <gmock/gmock.h>

#include "render/maze.h"
#include "support/sampling.h"

namespace scanlight::test {
namespace {

TEST_ON_EVERY_BACKEND(Occlusion);

enum Kinds { triangles = 1, points = 2, splats = 4, dots = 8 };

/// Each part of the maze is an object of one of the kinds, in turn.
void add_maze(Scene& scene, const Maze& maze, int kinds, double spacing_m) {
  int kind = 1, label = 0;
  for (const auto& parts : {maze.walls, maze.contents}) {
    for (const Mesh& mesh : parts) {
      do kind = kind == dots ? triangles : 2 * kind;
      while ((kind & kinds) == 0);
      const double fine_m = mesh.triangles.size() > 300 ? spacing_m / 3 : spacing_m;
      ObjectSettings settings{.label = ++label};
      settings.points = kind == dots ? PointMode::cones : PointMode::solid;
      settings.point_size = 3;
      if (label % 8 != 0) settings.splat_scale = 1.5;
      settings.lighting = Lighting::full;
      scene.add(kind == triangles ? Asset(mesh)
                : kind == splats  ? Asset(splats_on({&mesh, 1}, fine_m))
                                  : Asset(points_on({&mesh, 1}, fine_m)),
                settings);
    }
  }
}

std::uint64_t drawn_in(const Shown& shown) {
  std::uint64_t drawn = 0;
  for (const ViewStats& view : shown.views) drawn += view.points + view.splats + view.triangles;
  return drawn;
}

/// Two scenes of the same objects, one with occlusion off.
struct Twins {
  Scene on, off;
  std::uint64_t drawn_on = 0, drawn_off = 0;

  Twins(Scene with_objects, Scene empty) : on(std::move(with_objects)), off(std::move(empty)) {
    for (const Object& object : on.objects()) off.add(object.asset(), object.settings());
  }

  void compare(const Camera& camera, std::span<const Pose> poses) {
    Settings settings = on.settings();
    settings.occlusion = false;
    off.set_settings(settings);
    const Shown culled = show(on, camera, poses), whole = show(off, camera, poses);
    EXPECT_TRUE(culled.color == whole.color);
    EXPECT_TRUE(culled.depth_m == whole.depth_m);
    EXPECT_TRUE(culled.normals == whole.normals && culled.labels == whole.labels && culled.filled == whole.filled);
    drawn_on += drawn_in(culled), drawn_off += drawn_in(whole);
  }
};

Camera odd_camera(Random& random, int largest_side) {
  const auto side = [&] { return static_cast<int>(random.uniform(largest_side / 2.0, largest_side)); };
  const int width = side(), height = side();
  return Camera::pinhole(width, height, random.uniform(40, 110));
}

TEST_P(Occlusion, NoOutputChangesOverRandomViewsAndHistories) {
  const Asset spare(grid_mesh(1, 1, rectangle({}, {1, 0, 0}, {0, 1, 0})));
  int seed = 0;
  for (const int kinds : std::array<int, 4>{triangles, points, splats, triangles | points | splats | dots}) {
    Random random(++seed);
    const Maze maze(seed, seed % 2 == 0 ? Vec3d{} : Vec3d{636'000, 4'849'000, 120});
    Scene scene = make_scene();
    add_maze(scene, maze, kinds, is_slow() ? 0.4 : 0.1);
    Twins twins(scene, make_scene());
    const int views = is_slow() ? 2 : 24;
    for (int view = 0; view < views; ++view) {
      SCOPED_TRACE(testing::Message() << "kinds " << kinds << ", view " << view);
      // A scene that gains or loses an object starts afresh, with small waves. A GPU would otherwise soon rest.
      for (Scene* each : {&twins.on, &twins.off}) {
        if (view % 3 == 1) each->add(spare);
        if (view % 3 == 2) each->remove(each->objects().back());
      }
      change(twins.on, [&](Settings& all) { all.shadows = view % 4 == 3, all.pixel_error = view % 3 == 2 ? 2 : 0; });
      const std::size_t moved = random.byte() % twins.off.objects().size();
      const Pose shifted = to_pose({{}, random.in_cube(view % 5 == 4 ? 1 : 0)});
      twins.on.objects()[moved].set_pose(shifted), twins.off.objects()[moved].set_pose(shifted);
      Camera camera = odd_camera(random, is_slow() ? 48 : 160);
      if (view % 6 == 5) camera = Camera::orthographic(camera.width, camera.height, random.uniform(1, 6));
      const std::array poses{maze.pose_in(random), maze.pose_in(random)};
      twins.compare(camera, std::span(poses).first(view % 7 == 1 ? 2 : 1));
    }
    EXPECT_LE(twins.drawn_on, twins.drawn_off * (kinds == triangles || (!is_slow() && kinds < dots) ? 0.8 : 1))
        << kinds;
  }
}

TEST_P(Occlusion, NorWhenThePagesDoNotFitInMemory) {
  Random random(5);
  const Maze maze(5, {});
  Scene scene = make_scene(is_slow() ? 3 << 20 : 12 << 20);
  add_maze(scene, maze, triangles | points | splats, is_slow() ? 0.3 : 0.08);
  Twins twins(scene, make_scene());
  for (int view = 0; view < (is_slow() ? 1 : 8); ++view)
    twins.compare(odd_camera(random, 90), std::vector<Pose>(1, maze.pose_in(random)));

  Scene tight = make_scene(1 << 16);
  add_maze(tight, maze, triangles | points, is_slow() ? 0.4 : 0.1);
  Twins in_passes(tight, make_scene());
  const std::vector<Pose> outside(1, look_at({-4, 7, 1}, {7, 7, 1}));
  in_passes.compare(Camera::pinhole(64, 40, 100), outside);
  EXPECT_GT(show(tight, Camera::pinhole(64, 40, 100), outside).passes, 2);
}

TEST_P(Occlusion, WhatAWallHidesIsNeitherDrawnNorLoaded) {
  const Mesh wall = grid_mesh(2, 2, rectangle({-3, 2, -3}, {6, 0, 0}, {0, 0, 6}));
  const Mesh second = grid_mesh(2, 2, rectangle({-4, 2.5, -4}, {8, 0, 0}, {0, 0, 8}));
  const Mesh ball = grid_mesh(200, 100, sphere({0, 9, 0}, 2));
  const std::array walls{wall, second};
  const Camera camera = Camera::pinhole(40, 32, 60);
  const std::vector<Asset> hidden{Asset(ball), Asset(points_on({&ball, 1}, 0.03)), Asset(splats_on({&ball, 1}, 0.03))};
  const std::vector<Asset> fronts{Asset(wall), Asset(points_on(walls, 0.15)), Asset(splats_on(walls, 0.1))};
  for (const auto& [front, behind] : {std::pair{0, 0}, {0, 1}, {0, 2}, {1, 1}, {1, 2}, {2, 2}}) {
    SCOPED_TRACE(testing::Message() << front << " before " << behind);
    Scene scene = make_scene(), alone = make_scene();
    for (Scene* each : {&scene, &alone}) {
      change(*each, [](Settings& all) { all.points = PointMode::solid, all.point_scale = 1.5; });
      each->add(fronts[front]);
    }
    scene.add(hidden[behind]);
    const Pose pose = look_at({}, {0, 1, 0});
    const Frame frame = scene.render(camera, pose);
    EXPECT_EQ(frame.pages_read, alone.render(camera, pose).pages_read);
    EXPECT_GT(frame.views[0].culled.by(Culler::depth).objects + frame.views[0].culled.by(Culler::depth).pages, 0);
  }
}

TEST_P(Occlusion, PointsJustBehindAThinWallDoNotTintThoseBeforeIt) {
  Mesh front = grid_mesh(1, 1, rectangle({-1, 2, -1}, {2, 0, 0}, {0, 0, 2}));
  Mesh back = grid_mesh(1, 1, rectangle({-1, 2.02, -1}, {2, 0, 0}, {0, 0, 2}));
  back.material.base_color = {1, 0, 0, 1};
  Scene scene = make_scene();
  change(scene, [](Settings& all) { all.points = PointMode::solid, all.occlusion = false; });
  scene.add(points_on({&front, 1}, 0.1));
  scene.add(grid_mesh(1, 1, rectangle({-3, 2.01, -3}, {6, 0, 0}, {0, 0, 6})));
  const Camera camera = Camera::pinhole(32, 32, 70);
  const Shown alone = show(scene, camera, look_at({}, {0, 1, 0}));
  scene.add(points_on({&back, 1}, 0.1));
  EXPECT_TRUE(show(scene, camera, look_at({}, {0, 1, 0})).same_bits(alone));
}

TEST_P(Occlusion, TiesAmongDotsAndTrianglesFallAlike) {
  Scene scene = make_scene();
  // Each starts nearer than the last, and all of them share the plane that is seen.
  for (int i = 0; i < 4; ++i) {
    Mesh mesh;
    append(mesh, grid_mesh(30, 30, rectangle({-2, 8, -2}, {2, 0, 0}, {0, 0, 4})));
    append(mesh, grid_mesh(1, 1, rectangle({-2, 8.0 - 2 * i, -2}, {0.1, 0, 0}, {0, 0, 0.1})));
    scene.add(mesh, {.label = i + 1});
    scene.add(points_on({&mesh, 1}, 0.05), {.position = {2.5, 0, 0}, .label = i + 5});
  }
  Twins twins(scene, make_scene());
  twins.compare(Camera::pinhole(40, 40, 100), std::vector<Pose>(1, look_at({0, -1, 0}, {0, 0, 0})));
}

TEST_P(Occlusion, BacksOfSingleSidedMeshesAreLeftOutAndStillCastShadows) {
  Mesh ball = grid_mesh(64, 32, sphere({0, 0, 2}, 1));
  const Camera camera = Camera::pinhole(48, 48, 50);
  const Pose pose = look_at({0, -5, 4}, {0, 0, 1});
  const auto shown = [&](const Mesh& mesh, const Pose& world_from_object) {
    Scene scene = make_scene();
    change(scene, [](Settings& all) { all.occlusion = false, all.shadows = true, all.sun = {0, 89}; });
    scene.add(mesh, {}, world_from_object);
    scene.add(grid_mesh(1, 1, rectangle({-3, -3, 0}, {6, 0, 0}, {0, 6, 0})));
    return show(scene, camera, pose);
  };
  for (const Pose& placed : {to_pose({}), to_pose({diagonal(Vec3d{-1.3, 0.6, 1}), {}})}) {
    ball.material.double_sided = true;
    const Shown both = shown(ball, placed);
    ball.material.double_sided = false;
    const Shown fronts = shown(ball, placed);
    EXPECT_TRUE(fronts.same_bits(both));
    EXPECT_LT(fronts.views[0].triangles, both.views[0].triangles * 0.85);
    EXPECT_GT(fronts.views[0].culled.by(Culler::back_faces).clusters, 0);
  }
  // Its front faces the ground, so the sun sees only its back.
  Mesh roof = grid_mesh(1, 1, rectangle({-1, -1, 9}, {0, 2, 0}, {2, 0, 0}));
  const Shown shaded = shown(roof, to_pose({}));
  roof.material.double_sided = false;
  EXPECT_TRUE(shown(roof, to_pose({})).same_bits(shaded));
}

TEST_P(Occlusion, AKeptWorldFollowsEveryEdit) {
  Scene kept = make_scene();
  const Asset ball(grid_mesh(12, 8, sphere({}, 0.5)));
  Random random(3);
  const Camera camera = Camera::pinhole(32, 24, 70);
  const Pose pose = look_at({0, -6, 2}, {});
  for (int step = 0; step < (is_slow() ? 6 : 30); ++step) {
    const std::vector<Object> objects = kept.objects();
    Object object = objects.size() < 3 ? kept.add(ball) : objects[random.byte() % objects.size()];
    if (step % 5 < 2) object.set_pose(to_pose({{}, random.in_cube(2)}));
    if (step % 5 == 2) object.set_settings({.position = to_array(random.in_cube(2)), .label = step});
    if (step % 5 == 3) change(kept, [&](Settings& all) { all.shadows = !all.shadows, all.sun.azimuth += 40; });
    if (step % 10 == 4) kept.set_lights({{.position = to_array(random.in_cube(3))}});
    if (step % 10 == 9) kept.remove(object);
    Scene fresh = make_scene();
    fresh.set_settings(kept.settings());
    fresh.set_lights(kept.lights());
    for (const Object& each : kept.objects()) fresh.add(each.asset(), each.settings(), each.pose());
    const Shown now = show(kept, camera, pose), expected = show(fresh, camera, pose);
    EXPECT_TRUE(now.same_bits(expected) && now.labels == expected.labels) << step;
  }
}

}  // namespace
}  // namespace scanlight::test
