// What is known before drawing: occlusion maps, cells and portals, visible sets, and the queries. Embree is the judge
// of what a ray hits first.

#include <gmock/gmock.h>

#include "math/axes.h"
#include "render/maze.h"
#include "support/embree_oracle.h"
#include "support/sampling.h"

namespace scanlight::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST_ON_EVERY_BACKEND(Sightlines);

/// Walls as one object, so that they fuse, and an object for each thing.
struct Hall {
  Maze maze;
  std::vector<Object> things;
  std::vector<Region> boxes;  ///< Of the things.
  std::unique_ptr<EmbreeOracle> walls;

  Hall(Scene& scene, std::uint64_t seed, const Vec3d& origin_m) : maze(seed, origin_m) {
    Mesh solid;
    for (const Mesh& wall : maze.walls) {
      if (wall.material.double_sided && wall.material.alpha_mode == AlphaMode::opaque) {
        append(solid, wall);
      } else {
        scene.add(wall, {.occluder = OccluderUse::off});
      }
    }
    scene.add(solid);
    walls = std::make_unique<EmbreeOracle>(solid, origin_m);
    for (const Mesh& thing : maze.contents) {
      const std::size_t kind = things.size() % 3;
      things.push_back(scene.add(kind == 0   ? Asset(thing)
                                 : kind == 1 ? Asset(points_on({&thing, 1}, 0.03))
                                             : Asset(splats_on({&thing, 1}, 0.03)),
                                 {.occluder = OccluderUse::off}));
      const Info info = things.back().asset().info();
      boxes.push_back({info.min, info.max});
    }
  }

  bool is_clear(const Vec3d& from_m, const Vec3d& to_m) const {
    return walls->cast_ray(from_m, normalize(to_m - from_m)).range_m > length(to_m - from_m);
  }
};

Vec3d point_in(const Region& region, Random& random) {
  const auto share = [&] { return clamp(random.uniform(-0.5, 1.5), 0, 1); };
  return to_vec(region.min) + (to_vec(region.max) - to_vec(region.min)) * Vec3d{share(), share(), share()};
}

bool holds(const VisibleSet& set, const Object& object) { return std::ranges::count(set.objects, object) > 0; }

TEST(VisibleFrom, NoRayReachesWhatARegionLeavesOut) {
  int left_out = 0, asked = 0;
  for (int seed = 0; seed < 6; ++seed) {
    Scene scene({.device = Device::cpu});
    const Hall hall(scene, seed, seed % 2 == 0 ? Vec3d{} : Vec3d{636'000, 4'849'000, 120});
    Random random(seed);
    for (int trial = 0; trial < 12; ++trial) {
      const Vec3d middle_m = hall.maze.place_in(random), half_m = abs(random.in_cube(trial % 3 * 0.25));
      const Region region{to_array(middle_m - half_m), to_array(middle_m + half_m)};
      std::vector<Region> boxes = hall.boxes;
      for (int i = 0; i < 600; ++i)
        boxes.push_back({to_array(hall.maze.place_in(random))}), boxes.back().max = boxes.back().min;
      const VisibleSet set = scene.visible_from(region, boxes);
      for (std::size_t i = 0; i < boxes.size(); ++i, ++asked) {
        if (set.boxes[i] && (i >= hall.things.size() || holds(set, hall.things[i]))) continue;
        ++left_out;
        for (int ray = 0; ray < (i < hall.things.size() ? 400 : 30); ++ray)
          ASSERT_FALSE(hall.is_clear(point_in(region, random), point_in(boxes[i], random))) << seed << " " << trial;
      }
    }
  }
  EXPECT_GT(left_out, asked / 2);
}

TEST(VisibleFrom, WallsFuseAtTheirCornersAndASlitStaysOpen) {
  const std::vector<Region> around{{{9, 9, 9}, {10, 10, 10}}, {{-10, -10, 0}, {-9, -9, 1}}, {{-1, 9, -1}, {1, 10, 1}}};
  const Region middle{{-0.4, -0.4, -0.4}, {0.4, 0.4, 0.4}};
  Mesh room = box_mesh({{-3, -3, -3}, {3, 3, 3}}, 2);
  const auto seen_through = [&](const Mesh& mesh, const Double3& scale = {1, 1, 1}) {
    Scene scene({.device = Device::cpu});
    scene.add(mesh, {.scale = scale});
    return scene.visible_from(middle, around).boxes;
  };
  EXPECT_THAT(seen_through(room), ElementsAre(false, false, false));
  EXPECT_THAT(seen_through(room, {-1, 1, 1}), ElementsAre(false, false, false));
  room.material.double_sided = false;
  EXPECT_THAT(seen_through(room), ElementsAre(true, true, true));
  for (auto& corners : room.triangles) std::swap(corners[1], corners[2]);
  EXPECT_THAT(seen_through(room), ElementsAre(false, false, false));
  EXPECT_THAT(seen_through(room, {-1, 1, 1}), ElementsAre(false, false, false));

  for (const double gap_m : {0.0, 0.0002}) {
    Mesh wall;
    append(wall, grid_mesh(3, 3, rectangle({-5, 3, -5}, {5, 0, 0}, {0, 0, 10})));
    append(wall, grid_mesh(3, 3, rectangle({gap_m, 3, -5}, {5, 0, 0}, {0, 0, 10})));
    EXPECT_EQ(seen_through(wall)[2], gap_m > 0);
  }
}

/// Expects the same bits with occlusion off, and gives what it left out.
CullStats culled_alike(const Scene& scene, const Camera& camera, const Pose& pose) {
  Scene same = scene;
  const Shown culled = show(scene, camera, pose);
  change(same, [](Settings& all) { all.occlusion = false; });
  const Shown whole = show(scene, camera, pose);
  change(same, [](Settings& all) { all.occlusion = true; });
  EXPECT_TRUE(culled.same_bits(whole) && culled.labels == whole.labels);
  return culled.views[0].culled;
}

TEST_P(Sightlines, OcclusionMapsAndBakedSetsChangeNoBit) {
  const ScratchFolder folder;
  Scene scene = make_scene();
  const Hall hall(scene, 7, {636'000, 4'849'000, 120});
  change(scene, [](Settings& all) {
    all.points = PointMode::solid, all.occluders = Occluders::automatic, all.guard_band = 2;
  });
  Random random(7);
  const auto tour = [&](double least_fov, double most_fov) {
    CullStats culled{};
    for (int view = 0; view < (is_slow() ? 2 : 25); ++view) {
      change(scene, [&](Settings& all) { all.pixel_error = view % 2; });
      culled += culled_alike(scene, Camera::pinhole(is_slow() ? 45 : 131, 77, random.uniform(least_fov, most_fov)),
                             hall.maze.pose_in(random));
    }
    return culled;
  };
  EXPECT_GT(tour(30, 100).by(Culler::occluders).objects, 0);
  if (GetParam() != "baseline") return;
  change(scene, [](Settings& all) { all.occluders = Occluders::named; });
  const VisibilityReport report = scene.bake_visibility(folder / "hall.visible", {.cell_size = 1, .cell_height = 1.25});
  EXPECT_LT(report.mean_visible_share, 0.85);
  EXPECT_GT(tour(4, 30).by(Culler::visible_set).objects, 0);

  EXPECT_TRUE(scene.load_visibility(folder / "hall.visible"));
  Object moved = hall.things[3];
  moved.set_pose(to_pose({{}, {3, 0, 0}}));
  EXPECT_EQ(tour(4, 30).by(Culler::visible_set).objects, 0);
  EXPECT_THAT(scene.notes().back(), HasSubstr("has changed since"));
  moved.set_pose(kIdentity);
  EXPECT_GT(tour(4, 30).by(Culler::visible_set).objects, 0);
}

TEST_P(Sightlines, AVirtualOccluderHidesAndIsNotSeen) {
  Scene scene = make_scene();
  const Mesh ball = grid_mesh(20, 10, sphere({0, 9, 0}, 1));
  scene.add(points_on({&ball, 1}, 0.1));
  const Camera camera = Camera::pinhole(256, 256, 60);
  const Pose pose = look_at({}, {0, 1, 0});
  Object wall = scene.add(box_mesh({{-2, 3, -2}, {2, 4, 2}}), {.occluder = OccluderUse::unseen});
  EXPECT_EQ(show(scene, camera, pose).hits(), 0);
  EXPECT_GT(show(scene, camera, look_at({0, 3.5, 0}, {0, 9, 0})).hits() +
                show(scene, camera, look_at({8, 0, 0}, {0, 9, 0})).hits(),
            0);

  // A fence, which only the approximate test takes for a wall.
  scene.remove(wall);
  Mesh fence;
  append(fence, grid_mesh(1, 1, rectangle({-5, 3, -5}, {5.02, 0, 0}, {0, 0, 10})));
  append(fence, grid_mesh(1, 1, rectangle({0.03, 3, -5}, {5, 0, 0}, {0, 0, 10})));
  scene.add(fence, {.occluder = OccluderUse::on});
  EXPECT_EQ(culled_alike(scene, camera, pose).by(Culler::occluders).objects, 0);
  change(scene, [](Settings& all) { all.occlusion_opacity = 0.7; });
  EXPECT_EQ(show(scene, camera, pose).views[0].culled.by(Culler::occluders).objects, 1);
}

/// Rooms of 4 m in a row, turned and far from the origin, with doors at alternate sides and a window in the last.
TEST_P(Sightlines, PortalsChangeNoBitAndAClosedOneHidesWhatLiesBehind) {
  const Affine3d world_from_row{rotation_from_angles({0, 0, 25}), {636'000, 4'849'000, 120}};
  Scene scene = make_scene();
  Mesh walls;
  std::vector<RoomCell> cells;
  std::vector<Portal> portals;
  const auto zone = [&](const std::string& name, const Vec3d& middle_m, const Vec3d& half_m) {
    return RoomCell{
        name, to_array(world_from_row * middle_m - half_m), to_array(world_from_row * middle_m + half_m), {0, 0, 25}};
  };
  for (int i = 0; i < 5; ++i) {
    const double x = 4 * i + 4, door = i % 2 == 0 ? 0.5 : 2.5;
    append(walls, box_mesh({{x - 0.1, 0, 0}, {x + 0.1, door, 3}}));
    append(walls, box_mesh({{x - 0.1, door + 1, 0}, {x + 0.1, 4, 3}}));
    append(walls, box_mesh({{x - 0.1, door, 2}, {x + 0.1, door + 1, 3}}));
    cells.push_back(zone("room", {x - 2, 2, 1.5}, {1.9, 2, 1.5}));
    portals.push_back({zone("door" + std::to_string(i), {x, door + 0.5, 1}, {0, 0.5, 1})});
  }
  for (const Box3d& side : {Box3d{{0, -0.1, 0}, {20, 0, 3}},
                            {{0, 4, 0}, {20, 4.1, 3}},
                            {{0, 0, -0.1}, {20, 4, 0}},
                            {{0, 0, 3}, {20, 4, 3.1}},
                            {{0, 0, 0}, {0.1, 4, 3}}})
    append(walls, box_mesh(side));
  scene.add(walls, {}, to_pose(world_from_row));
  Random random(9);
  for (int i = 0; i < 40; ++i) {
    const Vec3d middle_m{0.7 * i + 0.5, random.uniform(-1, 5), random.uniform(0.3, 2.7)};
    scene.add(grid_mesh(6, 4, sphere(middle_m, 0.25)), {.label = i + 1}, to_pose(world_from_row));
  }
  scene.set_cells(cells, portals);

  const Camera camera = Camera::pinhole(is_slow() ? 64 : 203, is_slow() ? 40 : 121, 80);
  std::uint64_t left_out = 0;
  for (int view = 0; view < (is_slow() ? 16 : 80); ++view) {
    // Every fourth stands in a door or a wall.
    const Vec3d eye_m{view % 4 == 3 ? 4.0 * (view / 4 % 5 + 1) + random.uniform(-0.12, 0.12) : random.uniform(0, 21),
                      random.uniform(-0.2, 4.2), random.uniform(0, 3)};
    const Vec3d target_m = eye_m + random.in_cube(0.7) + Vec3d{view % 3 == 2 ? -1.0 : 1.0, 0, 0};
    const Pose pose = look_at(to_array(world_from_row * eye_m), to_array(world_from_row * target_m));
    left_out += culled_alike(scene, camera, pose).by(Culler::portals).objects;
  }
  EXPECT_GT(left_out, is_slow() ? 10 : 300);

  const Pose at_the_door =
      look_at(to_array(world_from_row * Vec3d{2.5, 1, 1}), to_array(world_from_row * Vec3d{8, 2, 1}));
  const std::uint64_t while_open = show(scene, camera, at_the_door).views[0].triangles;
  scene.set_portal_open("door0", false);
  EXPECT_LT(show(scene, camera, at_the_door).views[0].triangles, while_open);
  EXPECT_THAT([&] { scene.set_portal_open("dor1", true); },
              ThrowsMessage<UsageError>(HasSubstr("Did you mean door1?")));
}

TEST_P(Sightlines, ACameraSeesEveryObjectAndBoxThatItsPictureShows) {
  Scene scene = make_scene();
  const Hall hall(scene, 4, {});
  change(scene, [](Settings& all) { all.points = PointMode::solid; });
  for (int label = 0; Object thing : hall.things) thing.set_settings({.label = ++label});
  Random random(4);
  std::size_t seen = 0, views = is_slow() ? 2 : 20;
  for (std::size_t view = 0; view < views; ++view) {
    Camera camera = Camera::pinhole(96, 64, 90);
    if (view % 4 == 3) camera.distortion[0] = -0.1;
    const Pose pose = hall.maze.pose_in(random);
    const VisibleSet set = scene.visible(camera, pose, hall.boxes);
    const Shown shown = show(scene, camera, pose);
    for (std::size_t i = 0; i < hall.things.size(); ++i) {
      seen += holds(set, hall.things[i]) ? 1 : 0;
      if (std::ranges::count(shown.labels, i + 1) == 0) continue;
      EXPECT_TRUE(holds(set, hall.things[i]));
      EXPECT_TRUE(set.boxes[i] || i % 3 != 0);
    }
  }
  EXPECT_LT(seen, 3 * views);
}

TEST_P(Sightlines, OpaqueSplatsHideBoxes) {
  Scene scene = make_scene();
  const std::array walls{grid_mesh(1, 1, rectangle({-3, 2, -3}, {6, 0, 0}, {0, 0, 6})),
                         grid_mesh(1, 1, rectangle({-3, 2.3, -3}, {6, 0, 0}, {0, 0, 6}))};
  scene.add(splats_on(walls, 0.1));
  const std::array<Region, 3> boxes{{{{0, 1, 0}, {0.1, 1.1, 0.1}}, {{0, 9, 0}, {1, 10, 1}}, {{0, -3, 0}, {1, -2, 1}}}};
  EXPECT_THAT(scene.visible(Camera::pinhole(40, 32, 60), look_at({}, {0, 1, 0}), boxes).boxes,
              ElementsAre(true, false, false));
}

}  // namespace
}  // namespace scanlight::test
