// Clip boxes on points and meshes, and the picture of levels of detail.

#include "math/axes.h"
#include "render/backends.h"

namespace scanlight::test {
namespace {

TEST_ON_EVERY_BACKEND(Clips);

const Camera kFromAbove = Camera::orthographic(80, 80, 4);
const Pose kAbove = look_at({500'000, 0, 5}, {500'000, 0, 0});
const ObjectSettings kTurned{.up = Axis::z, .position = {500'000, 0, 0}, .rotation = {0, 0, 30}};
const Surface kFloor = rectangle({-3, -3, 0}, {6, 0, 0}, {0, 6, 0});
const ClipBox kInTheWorld{{499'999, -0.5, 0}, {500'001.5, 1, 1}};

std::vector<Asset> floors() {
  Splats splats;
  Points points;
  for (int i = 0; i < 100 * 100; ++i)
    points.positions.push_back(to_array(kFloor(i % 100 / 99.0, (i - i % 100) / 9900.0)));
  splats.positions = points.positions;
  splats.scales.assign(10'000, {0.04F, 0.04F, 0.002F}), splats.rotations.assign(10'000, {1, 0, 0, 0});
  splats.opacities.assign(10'000, 1), splats.sh.assign(10'000, {1, 1, 1});
  return {grid_mesh(1, 1, kFloor), grid_mesh(40, 40, kFloor), points, splats};
}

/// Cameras and rays alike must meet the floor just where `outside_m` is negative, give or take a primitive's size.
void expect_cut(const Scene& scene, const std::function<double(const Vec3d&)>& outside_m) {
  const double slack_m = scene.objects()[0].asset().info().kind == Kind::mesh ? 1e-3 : 0.12;
  std::vector<Double3> origins(80 * 80);
  for (int i = 0; i < 80 * 80; ++i) origins[i] = {500'000 + (i % 80 - 39.5) / 20, (39.5 - (i - i % 80) / 80.0) / 20, 5};
  const Shown shown = show(scene, kFromAbove, kAbove);
  const Pictures ranges = scene.cast_rays(origins, std::vector<Double3>(origins.size(), {0, 0, -1})).range.on_host();
  int wrong_pixels = 0, wrong_rays = 0;
  for (std::size_t i = 0; i < origins.size(); ++i) {
    const double beyond_m = outside_m(to_vec(origins[i]));
    if (abs(beyond_m) < slack_m) continue;
    wrong_pixels += (shown.depth_m[i] < kInfinity) == (beyond_m < 0) ? 0 : 1;
    wrong_rays += (ranges.floats()[i] < kInfinity) == (beyond_m < 0) ? 0 : 1;
  }
  EXPECT_EQ(wrong_pixels, 0);
  EXPECT_EQ(wrong_rays, 0);
}

double outside(const ClipBox& box, const Vec3d& p) {
  return max(max(box.min[0] - p.x, p.x - box.max[0]), max(box.min[1] - p.y, p.y - box.max[1]));
}

TEST_P(Clips, TheScenesBoxIsInTheWorldAndAnObjectsInItsFile) {
  for (const Asset& floor : floors()) {
    Scene scene = make_scene();
    change(scene, [](Settings& all) { all.clip_box = kInTheWorld, all.points = PointMode::solid; });
    Object object = scene.add(floor, kTurned);
    expect_cut(scene, [](const Vec3d& p) { return outside(kInTheWorld, p); });

    const ClipBox own{{-0.5, -1.5, -1}, {1, 0.5, 0}};
    ObjectSettings settings = kTurned;
    settings.clip_box = own;
    object.set_settings(settings);
    expect_cut(scene, [&](const Vec3d& p) {
      return outside(own, rotation_from_angles({0, 0, -30}) * (p - to_vec(kTurned.position)));
    });
  }
}

TEST_P(Clips, DotsAreThoseOfThePointsInside) {
  const Points all = scatter_points(20'000, sphere({}, 1), 1);
  Points inside;
  for (std::size_t i = 0; i < all.positions.size(); ++i) {
    if (all.positions[i][1] < 0.2) continue;
    inside.positions.push_back(all.positions[i]), inside.colors.push_back(all.colors[i]);
  }
  Scene clipped = make_scene(), edited = make_scene();
  clipped.add(all), edited.add(inside);
  change(clipped, [](Settings& settings) { settings.clip_box = {{-9, 0.2, -9}, {9, 9, 9}}; });
  for (const double distance_m : {3.0, 25.0}) {
    const auto hits = [&](const Scene& scene) {
      return show(scene, Camera::pinhole(120, 120, 50), look_at({distance_m, 0, 0}, {})).hits();
    };
    EXPECT_NEAR(hits(clipped), hits(edited), 0.02 * hits(edited) + 2);
  }
}

TEST_P(Clips, LevelsAreWhiteAtFullDetailAndColouredAbove) {
  Mesh bumpy = ring(96, 32);
  for (const Asset& asset : {Asset(bumpy), Asset(scatter_points(9000, sphere({}, 1), 1)), floors().back()}) {
    Scene scene = make_scene();
    scene.add(asset, {.up = Axis::z});
    const auto grey_share = [&](double pixel_error) {
      change(scene, [&](Settings& all) {
        all.show_levels = true, all.pixel_error = pixel_error, all.lighting = Lighting::unlit,
        all.background = {0, 0, 0};
      });
      const Shown shown = show(scene, Camera::pinhole(60, 60, 50), look_at({0, 0, 9}, {}));
      int grey = 0;
      for (std::size_t i = 0; i < shown.depth_m.size(); ++i)
        grey += shown.depth_m[i] < kInfinity && shown.color[3 * i] == shown.color[3 * i + 2] ? 1 : 0;
      return static_cast<double>(grey) / shown.hits();
    };
    EXPECT_EQ(grey_share(0), 1);
    EXPECT_LT(grey_share(30), 0.1);
  }
}

}  // namespace
}  // namespace scanlight::test
