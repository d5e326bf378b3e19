// Mirrors, gloss and glass.

#include "bleed/lit_scenes.h"

namespace scanlight::test {
namespace {

TEST_COARSELY_ON_EVERY_BACKEND(Finishes);

Mesh level_square(double half_m, double height_m, const Material& material) {
  return painted(grid_mesh(1, 1, rectangle({-half_m, -half_m, height_m}, {2 * half_m, 0, 0}, {0, 2 * half_m, 0})),
                 material);
}

TEST_P(Finishes, AMirrorShowsWhatACameraBehindItWould) {
  const Room room = lamp_box();
  Scene scene = make_lit_scene(2, 0.15);
  room.add_to(scene);
  const Camera camera = Camera::pinhole(48, 36, 40);
  const std::vector<float> straight = radiance(scene, camera, look_at({0.05, -3, 0.02}, {0.05, 0, 0.02}));
  scene.add(painted(grid_mesh(1, 1, rectangle({-0.3, -2.4, -0.3}, {0.6, 0, 0}, {0, 0, 0.6})),
                    {.base_color = {1, 1, 1, 1}, .metallic = 1, .roughness = 0}));
  std::vector<float> mirrored = radiance(scene, camera, look_at({0.05, -1.8, 0.02}, {0.05, -3, 0.02}));
  const std::span<Float3> pixels(reinterpret_cast<Float3*>(mirrored.data()), 48 * 36);
  for (int y = 0; y < 36; ++y) std::ranges::reverse(pixels.subspan(y * 48, 48));
  EXPECT_GT(mean(straight), 0.05);
  EXPECT_GT(psnr_of_linear(straight, mirrored), 35);
}

TEST_P(Finishes, RoughnessSpreadsAReflectionAndKeepsItsEnergy) {
  const Camera camera = Camera::orthographic(64, 64, 3);
  std::vector<double> sums, peaks;
  for (const float roughness : {0.0F, 0.2F, 0.4F}) {
    Scene scene = make_lit_scene(1, 0.3);
    scene.add(level_square(2, 0, {.base_color = {1, 1, 1, 1}, .metallic = 1, .roughness = roughness}));
    scene.add(level_square(0.2, 1, {.base_color = {1, 1, 1, 1}, .unlit = true}));
    const std::vector<float> seen = radiance(scene, camera, look_at({0, 0, 0.5}, {}));
    sums.push_back(mean(seen) * 9 / 0.16), peaks.push_back(seen[3 * (32 * 64 + 32)]);
  }
  for (const double sum : sums) EXPECT_NEAR(sum, 1, 0.15);
  EXPECT_NEAR(peaks[0], 1, 0.01);
  EXPECT_LT(peaks[1], 0.95);
  EXPECT_LT(peaks[2], 0.6 * peaks[1]);
}

TEST_P(Finishes, PanesBlendInOrderOverAnythingAndKeepTheirDepth) {
  Scene scene = make_lit_scene(1, 0.3);
  Points blue = scatter_points(3000, rectangle({-1, -1, 0}, {2, 0, 0}, {0, 2, 0}), 1);
  blue.colors.assign(blue.colors.size(), {0, 0, 255});
  scene.add(blue);
  scene.add(level_square(1, 1, {.base_color = {1, 0, 0, 0.25F}, .alpha_mode = AlphaMode::blend, .unlit = true}));
  scene.add(level_square(1, 0.5, {.base_color = {0, 1, 0, 0.5F}, .alpha_mode = AlphaMode::blend, .unlit = true}));
  const Camera camera = Camera::pinhole(9, 9, 20);
  const Frame frame = scene.render(camera, look_at({0, 0, 2}, {}), {ColorFormat::linear});
  const std::vector<float> color = floats_of(frame.color);
  const Shown bytes = show(scene, camera, look_at({0, 0, 2}, {}));
  for (int pixel = 0; pixel < 81; ++pixel) {
    ASSERT_NEAR(color[3 * pixel], 0.25, 1e-3);
    ASSERT_NEAR(color[3 * pixel + 1], 0.375, 1e-3);
    ASSERT_NEAR(color[3 * pixel + 2], 0.375, 1e-3);
    ASSERT_NEAR(bytes.color[3 * pixel + 2], 165, 1);
    ASSERT_NEAR(bytes.depth_m[pixel], 1, 1e-4);
  }
}

TEST_P(Finishes, TheSunShinesThroughGlassAndTheHolesOfAMask) {
  Scene scene = make_lit_scene(1, 0.3);
  change(scene, [](Settings& s) { s.sun = {0, 90}; });
  scene.add(level_square(1, 0, {.base_color = {1, 1, 1, 1}}));
  scene.add(level_square(1, 1, {.base_color = {0, 0, 0, 0.2F}, .alpha_mode = AlphaMode::blend}));
  const auto half_clear = std::make_shared<const Image>(2, 1, std::vector<std::uint8_t>{0, 0, 0, 0, 0, 0, 0, 255});
  scene.add(level_square(1, 2, {.alpha_mode = AlphaMode::mask, .base_color_texture = {half_clear, Wrap::clamp}}));
  const std::vector<float> seen = radiance(scene, Camera::orthographic(2, 1, 2), look_at({0, 0, 0.5}, {}));
  EXPECT_NEAR(seen[0], 0.78 * 0.8, 0.005);
  EXPECT_NEAR(seen[3], 0, 0.005);
}

}  // namespace
}  // namespace scanlight::test
