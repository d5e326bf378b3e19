// Light, shadows and materials against closed forms.

#include "math/axes.h"
#include "math/color.h"
#include "render/backends.h"

namespace scanlight::test {
namespace {

TEST_ON_EVERY_BACKEND(Lights);

const Surface kGround = rectangle({-4, -4, 0}, {8, 0, 0}, {0, 8, 0});
/// Looks straight down on 5 x 5 m, at 25 pixels a metre.
const Camera kMap = Camera::orthographic(125, 125, 5);
const Pose kAbove = look_at({0, 0, 9}, {});
constexpr int kMiddle = 62 * 125 + 62;

Mesh white(Mesh mesh) { return mesh.material.base_color = {1, 1, 1, 1}, mesh; }

Points white(Points points) { return points.colors.assign(points.colors.size(), {255, 255, 255}), points; }

std::vector<float> red_radiance(const Scene& scene, const Camera& camera, const Pose& pose) {
  const Pictures color = scene.render(camera, pose, {ColorFormat::linear}).color.on_host();
  std::vector<float> red;
  for (std::size_t i = 0; i < color.size(); i += 3) red.push_back(color.floats()[i]);
  return red;
}

void light_by_sun_alone(Scene& scene, const Sun& sun) {
  change(scene, [&](Settings& s) {
    s.sun = sun, s.sky = 0, s.shadows = true, s.points = PointMode::solid, s.lighting = Lighting::full;
  });
}

TEST_P(Lights, AShadowFallsWhereTheGeometrySaysBetweenAnyKindsAndFromOutOfView) {
  // A ball far above the picture's top, whose shadow is an ellipse about the origin.
  const Sun sun{70, 35};
  const Vec3d towards_sun = direction_from_angles(Axis::z, sun.azimuth, sun.elevation), origin_m{500000, 4000000, 0};
  const Surface ball = sphere(towards_sun * 20.0, 1);
  const ObjectSettings placed{.position = to_array(origin_m)};
  for (int kinds = 0; kinds < 4; ++kinds) {
    Scene scene = make_scene();
    light_by_sun_alone(scene, sun);
    scene.add(kinds % 2 == 0 ? Asset(white(grid_mesh(3, 3, kGround))) : Asset(white(scatter_points(9000, kGround, 1))),
              placed);
    scene.add(kinds / 2 == 0 ? Asset(grid_mesh(40, 40, ball)) : Asset(scatter_points(5000, ball, 2)), placed);
    const std::vector<float> red =
        red_radiance(scene, kMap, look_at(to_array(origin_m + Vec3d{0, 0, 9}), to_array(origin_m)));
    for (int i = 0; i < 125 * 125; ++i) {
      const int row = i / 125;
      const double from_axis_m = length(cross(Vec3d{(i % 125 - 62) / 25.0, (62 - row) / 25.0, 0}, towards_sun));
      if (std::abs(from_axis_m - 1) < 0.24) continue;  // The filter reaches two texels of three pixels.
      ASSERT_NEAR(red[i], from_axis_m < 1 ? 0 : 0.78 * towards_sun.z, 0.02) << "kinds " << kinds << " at " << i;
    }
  }
}

TEST_P(Lights, ConvexSurfacesHaveNoAcneFromTheFeetToTheHorizon) {
  const Surface hill = [](double u, double v) {
    return Vec3d{40 * u - 20, 40 * v - 20, -3 * square(2 * u - 1) - 3 * square(2 * v - 1)};
  };
  Points noisy = white(scatter_points(is_slow() ? 6000 : 100000, hill, 3));
  Random random(4);
  for (Double3& position : noisy.positions) position[2] += random.uniform(-0.015, 0.015);
  for (const Asset& asset : {Asset(white(grid_mesh(30, 30, hill))), Asset(noisy)}) {
    Scene scene = make_scene();
    scene.add(asset);
    light_by_sun_alone(scene, {200, 33});
    const Pose pose = look_at({0, -19, 0.5}, {0, -10, -1.5});
    const std::vector<float> shadowed = red_radiance(scene, Camera::pinhole(160, 120, 70), pose);
    change(scene, [](Settings& settings) { settings.shadows = false; });
    const std::vector<float> plain = red_radiance(scene, Camera::pinhole(160, 120, 70), pose);
    for (std::size_t i = 0; i < plain.size(); ++i) ASSERT_NEAR(shadowed[i], plain[i], 0.02) << i;
  }
}

TEST_P(Lights, NoSunEntersAClosedRoomOfThinWalls) {
  for (const bool of_points : {false, true}) {
    Scene scene = make_scene();
    light_by_sun_alone(scene, {115, 40});
    Points walls;
    for (int side = 0; side < 6; ++side) {
      Vec3d corner{-2, -2, -2}, u, v;
      corner[side % 3] = side < 3 ? -2 : 2, u[(side + 1) % 3] = 4, v[(side + 2) % 3] = 4;
      const Mesh wall = white(grid_mesh(of_points ? 40 : 1, of_points ? 40 : 1, rectangle(corner, u, v)));
      walls.positions.insert(walls.positions.end(), wall.positions.begin(), wall.positions.end());
      if (!of_points) scene.add(wall);
    }
    if (of_points) scene.add(walls);
    for (const Double3& target : {Double3{-2, 2, -2}, Double3{2, -2, -2}, Double3{-2, -1, 2}}) {
      const Camera camera = Camera::pinhole(120, 90, 80);
      const std::vector<float> red = red_radiance(scene, camera, look_at({0, 0, 0}, target));
      const Vec3d forward = normalize(to_vec(target)), right = normalize(cross(forward, Vec3d{0, 0, 1}));
      for (int i = 0; i < 120 * 90; ++i) {
        const int row = i / 120;
        const Vec3d ray = forward + (right * (i % 120 - 59.5) + cross(forward, right) * (row - 44.5)) / camera.fx;
        std::array reaches{std::abs(ray.x), std::abs(ray.y), std::abs(ray.z)};
        std::ranges::sort(reaches);
        const double depth_m = 2 / reaches[2], from_seam_m = 2 - reaches[1] * depth_m,
                     texel_m = 3 * depth_m / camera.fx;
        // No single plane can be read from the map where discs round a seam off, or where three walls meet.
        const bool in_corner = 2 - reaches[0] * depth_m < 10 * texel_m;
        if (from_seam_m > (of_points ? 3 : in_corner ? 1 : 0) * texel_m) {
          ASSERT_LT(red[i], 0.03) << of_points << " at " << i;
        }
      }
    }
  }
}

TEST_P(Lights, VisibilityAndTheThreeLightingsDoAsTheySay) {
  const auto middle = [&](Lighting lighting, const Visibility& roof) {
    Scene scene = make_scene();
    change(scene, [](Settings& settings) { settings.shadows = true, settings.sun = {0, 90}; });
    ObjectSettings floor;
    floor.lighting = lighting;
    floor.points = PointMode::solid;
    scene.add(white(scatter_points(2000, kGround, 5)), floor);
    scene.add(grid_mesh(1, 1, rectangle({-1, -1, 2}, {2, 0, 0}, {0, 2, 0})), {.visible_to = roof});
    const std::vector<float> red = red_radiance(scene, kMap, kAbove);
    return std::pair{red[kMiddle], red[0]};
  };
  const auto near = [](double a, double b) {
    return testing::Pair(testing::FloatNear(a, 0.002), testing::FloatNear(b, 0.002));
  };
  EXPECT_THAT(middle(Lighting::unlit, {false, true}), near(1, 1));
  EXPECT_THAT(middle(Lighting::shadows, {false, true}), near(0.40 / 1.18, 1));
  EXPECT_THAT(middle(Lighting::full, {false, true}), near(0.40, 1.18));
  EXPECT_THAT(middle(Lighting::full, {false, false}), near(1.18, 1.18));
  EXPECT_THAT(middle(Lighting::full, {true, false}), near(0.8 * 1.18, 1.18));
}

TEST_P(Lights, LampsFallOffAsTheSquareOfDistanceAndSpotsEndAtTheirCone) {
  Scene scene = make_scene({.meshes = {{white(grid_mesh(1, 1, kGround)), {}}}});
  light_by_sun_alone(scene, {.on = false});
  scene.set_lights({{.position = {0, 0, 2}, .intensity = 4 * std::numbers::pi}});
  const std::vector<float> point = red_radiance(scene, kMap, kAbove);
  EXPECT_NEAR(point[kMiddle], 1, 1e-3);
  EXPECT_NEAR(point[kMiddle + 50], 0.5 * std::sqrt(0.5), 1e-3);
  scene.set_lights({{.type = LightType::spot,
                     .position = {0, 0, 2},
                     .intensity = 4 * std::numbers::pi,
                     .inner_angle = 20,
                     .outer_angle = 40}});
  const std::vector<float> spot = red_radiance(scene, kMap, kAbove);
  EXPECT_NEAR(spot[kMiddle + 15], point[kMiddle + 15], 1e-4);
  EXPECT_EQ(spot[kMiddle + 43], 0);
}

TEST_P(Lights, FogLeavesTwoPercentOfContrastAtTheVisibilityForSurfacesAndSplats) {
  Mesh sheet = white(grid_mesh(1, 1, kGround));
  sheet.material.unlit = true;
  const Splats glow{{{0, 0, 0}}, {{50, 50, 1e-4F}}, {{1, 0, 0, 0}}, {1}, {{1.7725F, 1.7725F, 1.7725F}}};
  for (const ReferenceScene& objects :
       {ReferenceScene{.meshes = {{sheet, {}}}}, ReferenceScene{.splats = {{glow, {}}}}}) {
    Scene scene = make_scene(objects);
    change(scene, [](Settings& settings) { settings.fog = 9; });
    EXPECT_NEAR(red_radiance(scene, kMap, kAbove)[kMiddle], 0.02, 0.0005);
  }
}

Texture texture_of(int width, std::vector<std::uint8_t> rgba) {
  return {std::make_shared<Image>(width, 1, std::move(rgba)), Wrap::clamp, Wrap::clamp};
}

TEST_P(Lights, AnAlphaMaskCutsTheSurfaceAndItsShadow) {
  for (const int cells : {1, 24}) {
    Mesh leaf = grid_mesh(cells, cells, rectangle({-1, -1, 1}, {2, 0, 0}, {0, 2, 0}));
    leaf.material = {.alpha_mode = AlphaMode::mask, .base_color_texture = texture_of(2, {9, 9, 9, 255, 9, 9, 9, 0})};
    Scene scene = make_scene({.meshes = {{white(grid_mesh(1, 1, kGround)), {}}, {leaf, {}}}});
    light_by_sun_alone(scene, {180, 45});
    const Shown shown = show(scene, kMap, kAbove);
    EXPECT_NEAR(shown.depth_m[kMiddle - 2], 8, 1e-4);
    EXPECT_NEAR(shown.depth_m[kMiddle + 2], 9, 1e-4);
    EXPECT_EQ(shown.color[3 * (25 * 125 + 50)], 0);
    EXPECT_GT(shown.color[3 * (25 * 125 + 75)], 150);
  }
}

TEST_P(Lights, NormalEmissionAndMetalTexturesFollowGltf) {
  // v runs south here, so the picture's top, to which green points, is north.
  Mesh sheet = white(grid_mesh(1, 1, rectangle({-4, 4, 0}, {8, 0, 0}, {0, -8, 0})));
  sheet.material.normal_texture = texture_of(1, {166, 204, 222, 255});
  Scene tilted = make_scene({.meshes = {{sheet, {}}}});
  EXPECT_LT(length(show(tilted, kMap, kAbove).normal(kMiddle) - Vec3d{0.3, 0.6, 0.742}), 0.01);

  sheet.material = {
      .base_color = {0, 0, 0, 1}, .emission = {4, 0, 0}, .emission_texture = texture_of(1, {128, 0, 0, 255})};
  Scene glowing = make_scene({.meshes = {{sheet, {}}}});
  EXPECT_NEAR(red_radiance(glowing, kMap, kAbove)[kMiddle], 4 * linear_of_byte()[128], 2e-3);

  // Head on, a white metal's lobe is 1 / (4 roughness^4) of the light.
  sheet.material = {
      .base_color = {1, 1, 1, 1}, .metallic = 1, .metallic_roughness_texture = texture_of(1, {0, 153, 255, 255})};
  Scene metal = make_scene({.meshes = {{sheet, {}}}});
  light_by_sun_alone(metal, {0, 90});
  EXPECT_NEAR(red_radiance(metal, kMap, kAbove)[kMiddle], 0.78 / (4 * std::pow(0.6, 4)), 0.01);
}

TEST_P(Lights, LabelsAndNormalsNameTheNearestOfAnyKind) {
  Scene scene = make_scene();
  scene.add(grid_mesh(1, 1, rectangle({-4, -2, 0}, {8, 0, 0}, {0, 4, 0})), {.label = 65535});
  scene.add(scatter_points(30000, rectangle({1, -1, 1}, {1, 0, 0}, {0, 2, 0}), 6), {.label = 2});
  scene.add(Splats{{{-1.5, 0, 1}}, {{0.5, 0.5, 1e-4F}}, {{0.9659F, 0, 0.2588F, 0}}, {1}, {{0, 0, 0}}}, {.label = 3});
  const Shown shown = show(scene, kMap, kAbove);
  EXPECT_THAT(
      (std::array{shown.labels[0], shown.labels[kMiddle], shown.labels[kMiddle + 37], shown.labels[kMiddle - 37]}),
      testing::ElementsAre(0, 65535, 2, 3));
  EXPECT_EQ(shown.normal(0), Vec3d{});
  for (const int pixel : {kMiddle, kMiddle + 37}) EXPECT_LT(length(shown.normal(pixel) - Vec3d{0, 0, 1}), 1e-3);
  EXPECT_LT(length(shown.normal(kMiddle - 37) - Vec3d{0.5, 0, 0.866}), 5e-3);
}

}  // namespace
}  // namespace scanlight::test
