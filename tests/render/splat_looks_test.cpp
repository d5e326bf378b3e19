// Each setting of splats against splats that were edited to match, and their shadows against the geometry.

#include "math/axes.h"
#include "render/backends.h"

namespace scanlight::test {
namespace {

TEST_ON_EVERY_BACKEND(SplatLooks);

const Camera kPinhole = Camera::pinhole(80, 60, 60);
const Pose kPose = look_at({2.5, -2, 1.5}, {0, 0, 0});

TEST_P(SplatLooks, SettingsMatchSplatsThatWereEditedLikewise) {
  const Splats splats = scatter_splats(300, 1, 0.02, 0.1, 3, 1);
  const auto expect_alike = [&](const auto& set, const auto& edit) {
    ObjectSettings settings;
    set(settings);
    Scene scene = make_scene();
    change(scene, [](Settings& all) { all.clock = 1; });
    scene.add(splats, settings);
    ReferenceScene edited{.splats = {{splats, {}}}, .background = {0, 0, 0.2}};
    for (std::size_t i = 0; i < splats.positions.size(); ++i) edit(edited.splats[0].first, i);
    EXPECT_GT(psnr(show(scene, kPinhole, kPose).color, render_reference(edited, kPinhole, kPose).color), 52);
  };
  const auto scale = [](Splats& s, std::size_t i, float factor) {
    s.scales[i] = to_array(to_vec(s.scales[i]) * factor);
  };
  expect_alike([](Look& look) { look.splat_scale = 2.5; }, [&](Splats& s, std::size_t i) { scale(s, i, 2.5); });
  expect_alike([](Look& look) { look.splat_opacity = 0.25; }, [](Splats& s, std::size_t i) { s.opacities[i] /= 4; });
  expect_alike([](Look& look) { look.max_sh_degree = 1; },
               [](Splats& s, std::size_t i) { std::fill_n(&s.sh[16 * i + 4], 12, Float3{}); });
  expect_alike([](Look& look) { look.mip_splatting = true; }, [](Splats& s, std::size_t) { s.antialiased = true; });
  expect_alike([](Look& look) { look.clip_box = {{-0.4, -2, -2}, {2, 2, 0.3}}; },
               [](Splats& s, std::size_t i) {
                 if (s.positions[i][0] < -0.4 || s.positions[i][2] > 0.3) s.opacities[i] = 0;
               });
  expect_alike([](Look& look) { look.reveal = 2, look.reveal_center = {0.2, 0, 0}, look.reveal_extent = 2; },
               [&](Splats& s, std::size_t i) {
                 const double t = clamp(3 - 2.5 * length(to_vec(s.positions[i]) - Vec3d{0.2, 0, 0}), 0.0, 1.0);
                 const auto grown = static_cast<float>(t * t * (3 - 2 * t));
                 scale(s, i, grown), s.opacities[i] *= min(4 * grown, 1.0F);
               });
  expect_alike([](Look& look) { look.reveal = 1; }, [](Splats&, std::size_t) {});
}

TEST_P(SplatLooks, TheKernelSizeIsTheVarianceOfASplatOfNoSize) {
  Scene scene = make_scene();
  ObjectSettings settings;
  settings.kernel_size = 9;
  scene.add(Splats{{{0, 0, 0}}, {{0, 0, 0}}, {{1, 0, 0, 0}}, {0.8F}, {{1.7725F, 0, 0}}}, settings);
  const Shown shown = show(scene, Camera::pinhole(41, 41, 60), kPose);
  for (int x = 0; x < 10; ++x) EXPECT_NEAR(shown.color[3 * (20 * 41 + 20 + x)], 204 * std::exp(-x * x / 18.0), 1);
}

/// A white, opaque floor or roof.
Splats sheet(double half_m, double height_m) {
  Splats splats;
  Random random(2);
  const int steps = static_cast<int>(half_m * 20);
  for (int i = 0; i < square(steps + 1); ++i) {
    const int row = i / (steps + 1);
    splats.positions.push_back(
        {0.1 * (i % (steps + 1)) - half_m, 0.1 * row - half_m, height_m + random.uniform(-0.01, 0.01)});
    splats.scales.push_back({0.07F, 0.07F, 0.005F}), splats.rotations.push_back({1, 0, 0, 0});
    splats.opacities.push_back(1), splats.sh.push_back({1.7725F, 1.7725F, 1.7725F});
  }
  return splats;
}

TEST_P(SplatLooks, SplatsCastShadowsAndTakeThemWhenAskedTo) {
  for (int kinds = 0; kinds < 4; ++kinds) {
    Scene scene = make_scene();
    change(scene, [](Settings& settings) { settings.shadows = true, settings.sun = {90, 45}; });
    Mesh floor = grid_mesh(1, 1, rectangle({-3, -3, 0}, {6, 0, 0}, {0, 6, 0}));
    floor.material.base_color = {1, 1, 1, 1};
    ObjectSettings receiving;
    if (kinds != 3) receiving.lighting = Lighting::shadows;
    scene.add(kinds == 0 ? Asset(floor) : Asset(sheet(3, 0)), receiving);
    scene.add(kinds == 1 ? Asset(grid_mesh(1, 1, rectangle({-1, -1, 4}, {2, 0, 0}, {0, 2, 0}))) : Asset(sheet(1, 4)),
              {.position = {4, 0, 0}});
    const Pictures color =
        scene.render(Camera::orthographic(100, 100, 5), look_at({0, 0, 9}, {}), {ColorFormat::linear}).color.on_host();
    for (int i = 0; i < 100 * 100; ++i) {
      const int row = i / 100;
      const double out_m = max(std::abs(i % 100 - 49.5), std::abs(row - 49.5)) / 20 - 1;
      if (out_m > -0.35 && out_m < 0.5) continue;  // Splats reach past their centres, and the filter is soft.
      ASSERT_NEAR(color.floats()[3 * i], out_m < 0 && kinds != 3 ? 0.40 / 1.18 : 1, 0.03) << kinds << " at " << i;
    }
  }
}

TEST_P(SplatLooks, AFloorOfSplatsDoesNotShadeItselfUnderALowSun) {
  Scene scene = make_scene();
  change(scene, [](Settings& settings) { settings.shadows = true, settings.sun = {70, 8}; });
  ObjectSettings receiving;
  receiving.lighting = Lighting::shadows;
  scene.add(sheet(3, 0), receiving);
  const Pictures color =
      scene.render(Camera::orthographic(100, 100, 5), look_at({0, 0, 9}, {}), {ColorFormat::linear}).color.on_host();
  for (int i = 0; i < 100 * 100; ++i) ASSERT_NEAR(color.floats()[3 * i], 1, 0.05) << i;
}

}  // namespace
}  // namespace scanlight::test
