// Meshes under a pixel error.

#include "render/backends.h"

namespace scanlight::test {
namespace {

TEST_ON_EVERY_BACKEND(MeshLevels);

const Camera kCamera = Camera::pinhole(133, 97, 70);

const Asset& smooth_ring() {
  static const Asset asset = [] {
    Mesh mesh = ring(192, 64);
    add_smooth_normals(mesh);
    return Asset(mesh);
  }();
  return asset;
}

TEST_P(MeshLevels, NoCrackShowsFromInsideAClosedMesh) {
  Scene scene = make_scene();
  scene.add(smooth_ring());
  for (const double pixel_error : {0.3, 2.0, 8.0}) {
    change(scene, [&](Settings& settings) { settings.pixel_error = pixel_error; });
    EXPECT_EQ(show(scene, kCamera, look_at({1.1, 0, 0}, {0.6, 1, 0})).hits(), 133 * 97);
  }
}

TEST_P(MeshLevels, FewerTrianglesGiveTheSamePictureAndNoShadowOfTheirOwn) {
  Scene scene = make_scene();
  scene.add(smooth_ring());
  change(scene, [](Settings& settings) { settings.shadows = true; });
  const Pose pose = look_at({3, -2, 3}, {});
  const Shown full = show(scene, kCamera, pose);
  change(scene, [](Settings& settings) { settings.pixel_error = 1; });
  const Shown coarse = show(scene, kCamera, pose);
  EXPECT_LT(coarse.views[0].triangles, full.views[0].triangles / 4);
  EXPECT_GT(psnr(coarse.color, full.color), 33);
}

TEST_P(MeshLevels, AnObjectHasItsOwnPixelError) {
  Scene scene = make_scene();
  Object object = scene.add(smooth_ring());
  const auto drawn = [&](double scenes, std::optional<double> own) {
    change(scene, [&](Settings& settings) { settings.pixel_error = scenes; });
    ObjectSettings settings;
    settings.pixel_error = own;
    object.set_settings(settings);
    return show(scene, kCamera, look_at({6, -4, 6}, {})).views[0].triangles;
  };
  EXPECT_EQ(drawn(4, 0), smooth_ring().count());
  EXPECT_EQ(drawn(0, 4), drawn(4, {}));
  EXPECT_LT(drawn(4, {}), drawn(1, {}));
}

}  // namespace
}  // namespace scanlight::test
