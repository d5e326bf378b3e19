// The light belongs to the world: it follows the world's changes, and nothing else.

#include "bleed/lit_scenes.h"

namespace scanlight::test {
namespace {

TEST_COARSELY_ON_EVERY_BACKEND(LightCaches);

const Camera kCamera = Camera::pinhole(32, 24, 70);

const Bleeding::Cached& cached_of(const Scene& scene) { return require_light(scene.state(), {}); }

TEST_P(LightCaches, FollowLightsAndObjectsToTheBitsOfAFreshScene) {
  const Room room = sunlit_room();
  const std::vector<std::function<void(Scene&)>> edits{
      [](Scene& scene) { change(scene, [](Settings& s) { s.sun.azimuth = 80; }); },
      [](Scene& scene) { scene.set_lights({{.position = {1, 1, 2}, .intensity = 2}}); },
      [](Scene& scene) { scene.objects().back().set_pose(to_pose({{}, {-0.8, 0, 0}})); },
      [](Scene& scene) { scene.remove(scene.objects().back()); }};
  Scene kept = make_lit_scene(2, 0.4);
  room.add_to(kept);
  std::vector<float> before = radiance(kept, kCamera, room.pose());
  for (std::size_t count = 1; count <= edits.size(); ++count) {
    Scene fresh = make_lit_scene(2, 0.4);
    room.add_to(fresh);
    for (const auto& edit : std::span(edits).first(count)) edit(fresh);
    edits[count - 1](kept);
    const std::vector<float> after = radiance(kept, kCamera, room.pose());
    EXPECT_NE(after, std::exchange(before, after)) << count;
    EXPECT_EQ(after, radiance(fresh, kCamera, room.pose())) << count;
  }
  change(kept, [](Settings& s) { s.supersample = 2, s.pixel_error = 3, s.fog = 50; });
  radiance(kept, kCamera, look_at({1, 1, 1}, {}));
  EXPECT_EQ(cached_of(kept).times_made, 3);
  EXPECT_EQ(cached_of(kept).times_lit, 5);
}

TEST_P(LightCaches, APointHasOneColourFromEveryViewAndInEveryBatch) {
  const Room room = side_lit_room();
  Scene scene = make_lit_scene(2, 0.3);
  room.add_to(scene);
  const Camera narrow = Camera::pinhole(1, 1, 0.1);
  const Double3 spot{3.5, 1.9, 0};
  const std::array poses{look_at({3.4, 1.8, 0.2}, spot), look_at({3.9, 0.2, 2.4}, spot), look_at({3.8, 2.9, 1}, spot)};
  const std::vector<float> batch = floats_of(scene.render(narrow, poses, {ColorFormat::linear}).color);
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(radiance(scene, narrow, poses[i])[0], batch[3 * i]);
    EXPECT_NEAR(batch[3 * i] / batch[0], 1, 2e-3);
  }
}

TEST_P(LightCaches, CubeMapsThatDoNotFitAreGatheredAgainToTheSameBits) {
  if (is_slow()) GTEST_SKIP() << "this takes many surfels";
  const Room room = lamp_box();
  std::vector<std::vector<float>> pictures;
  for (const std::uint64_t bytes : {std::uint64_t{4} << 20, std::uint64_t{7} << 20, std::uint64_t{1} << 30}) {
    Scene scene = make_lit_scene(2, 0.12, bytes);
    change(scene, [](Settings& s) { s.max_solid_angle = 0.025; });
    room.add_to(scene);
    pictures.push_back(radiance(scene, kCamera, room.pose()));
  }
  EXPECT_EQ(pictures[0], pictures[2]);
  EXPECT_EQ(pictures[1], pictures[2]);
}

TEST_P(LightCaches, SurveyCoordinatesCostNothing) {
  const Room room = sunlit_room();
  Scene scene = make_lit_scene(2, 0.25);
  room.add_to(scene);
  const std::vector<float> near = radiance(scene, kCamera, room.pose());
  const Affine3d far{{}, {484700, 6632700, 100}};
  for (Object object : scene.objects()) object.set_pose(to_pose(far));
  EXPECT_GT(psnr_of_linear(near, radiance(scene, kCamera, to_pose(far * to_affine(room.pose())))), 33);
}

TEST(LightCache, WorkThatIsCancelledIsDoneAgain) {
  const Room room = lamp_box();
  const auto picture = [&](int calls_before_cancelling) {
    Scene scene({.device = Device::cpu});
    room.add_to(scene);
    change(scene, [](Settings& s) { s.bounces = 2, s.surfel_size = 0.2; });
    const auto cancel = [&](std::string_view, double) {
      if (calls_before_cancelling-- == 0) throw Error("cancelled");
    };
    if (calls_before_cancelling >= 0) {
      EXPECT_THROW(scene.compute_light(cancel), Error);
    }
    return radiance(scene, kCamera, room.pose());
  };
  for (const int calls : {0, 1, 3}) EXPECT_EQ(picture(calls), picture(-1)) << calls;
}

}  // namespace
}  // namespace scanlight::test
