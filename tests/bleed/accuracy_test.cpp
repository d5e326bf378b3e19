// Default settings against a path tracer, on the device that a user would get.

#include "bleed/lit_scenes.h"

namespace scanlight::test {
namespace {

/// SCANLIGHT_TEST_SCALE=4 makes the pictures four times as wide, with four times the paths a pixel.
double psnr_against_paths(const Room& room, int width, int samples, double point_spacing_m = 0) {
  constexpr int kBounces = 3;
  const char* const wanted = std::getenv("SCANLIGHT_TEST_SCALE");
  const int scale = wanted == nullptr ? 1 : std::stoi(wanted);
  const Camera camera = Camera::pinhole(width * scale, width * scale * 3 / 4, 75);
  Scene scene;
  room.add_to(scene, point_spacing_m);
  change(scene, [](Settings& s) { s.bounces = kBounces, s.supersample = 4; });
  const double psnr =
      psnr_of_linear(radiance(scene, camera, room.pose()), trace_paths(room, camera, kBounces, samples * scale));
  testing::Test::RecordProperty("psnr", std::to_string(psnr));
  return psnr;
}

TEST(Accuracy, ARoomLitFromTheSide) { EXPECT_GT(psnr_against_paths(side_lit_room(), 48, 200), 33); }
TEST(Accuracy, ARoomLitOnlyByItsCeiling) { EXPECT_GT(psnr_against_paths(indirectly_lit_room(), 32, 2000), 33); }
TEST(Accuracy, ARoomWithAPointLamp) { EXPECT_GT(psnr_against_paths(point_lit_room(), 48, 200), 33); }
TEST(Accuracy, ARoomInTheSun) { EXPECT_GT(psnr_against_paths(sunlit_room(), 48, 300), 33); }
TEST(Accuracy, ABoxOfPoints) { EXPECT_GT(psnr_against_paths(lamp_box(), 48, 600, 0.012), 30); }

}  // namespace
}  // namespace scanlight::test
