#include "sensor/lens.h"

#include <gtest/gtest.h>

#include "support/shapes.h"

namespace scanlight::test {
namespace {

TEST(Lens, AFootprintHoldsEveryVisiblePointOfItsBox) {
  Random random(1);
  int seen = 0, culled = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    const Lens lens{
        200, 100,           {random.single(30, 400), random.single(30, 400)}, {random.single(0, 200), 50}, 0.05F,
        6,   trial % 4 != 0};
    const double size = std::pow(10, random.uniform(-3, 0.3));
    const auto axis = [&] { return cast<float>(random.in_cube(size)); };
    const CameraBox box{
        cast<float>(random.in_cube(2) + Vec3d{0, 0, 1.5}), {axis(), axis(), axis()}, random.single(0, size / 4)};
    const Footprint footprint = lens.bound(box, 0);
    culled += footprint.rect.empty() ? 1 : 0;
    for (int i = 0; i < 60; ++i) {
      const Vec3f corner = cast<float>(min(max(random.in_cube(3), {-1, -1, -1}), {1, 1, 1}));
      const Vec3f p = box.centre_m + box.half_axes_m * corner + normalize(axis()) * box.margin_m;
      const int x = floor_to_int(lens.project(p).x), y = floor_to_int(lens.project(p).y);
      if (!lens.in_range(p.z) || !lens.picture().contains(x, y)) continue;
      ++seen;
      ASSERT_TRUE(footprint.rect.contains(x, y) && p.z >= footprint.near_m && p.z <= footprint.far_m) << trial;
    }
  }
  EXPECT_GT(seen, 10000);
  EXPECT_GT(culled, 2000);
}

}  // namespace
}  // namespace scanlight::test
