#include "occlusion/pyramid.h"

#include <gtest/gtest.h>

#include "occlusion/map_view.h"
#include "support/shapes.h"

namespace scanlight {
namespace {

/// Depths by pixel, and a pyramid whose cells hold the farthest of theirs.
struct Picture {
  int width, height;
  std::vector<float> depths_m, cells;
  DepthPyramid pyramid;

  Picture(int columns, int rows, float depth_m) : width(columns), height(rows), depths_m(columns * rows, depth_m) {}

  void build(int border_px = 0) {
    pyramid = {.width = width, .height = height, .border_px = border_px};
    cells.assign(2 * pyramid.cells_per_view(), 0);
    pyramid.cells = {cells.data(), std::ssize(cells)};
    for_each_cell({0, 0, width - 1, height - 1}, [&](int x, int y) {
      float& cell = pyramid.level(1, 0).at(x / 8, y / 8);
      if (!(depths_m[y * width + x] <= cell)) cell = std::isnan(cell) ? cell : depths_m[y * width + x];
    });
    coarsen(pyramid, 1);
  }
  bool hides(const Rect& rect, float near_m) const { return pyramid.hides(1, {rect, near_m, near_m}); }
};

TEST(Pyramid, OnePixelThatIsOpenKeepsEveryRectangleThatHoldsItVisible) {
  test::Random random(1);
  const auto below = [&](int end) { return static_cast<int>(random.uniform(0, end)); };
  for (int trial = 0; trial < 60; ++trial) {
    Picture picture(1 + below(trial % 2 == 0 ? 700 : 40), 1 + below(trial % 2 == 0 ? 500 : 40), 5);
    const int x = trial % 3 == 0 ? picture.width - 1 : below(picture.width);
    const int y = trial % 5 == 0 ? picture.height - 1 : below(picture.height), border = trial % 4 == 0 ? 16 : 0;
    picture.depths_m[y * picture.width + x] = trial % 7 == 0 ? std::nanf("") : 9;
    picture.build(border);
    for (int i = 0; i < 200; ++i) {
      // The pixel is often at the rectangle's very edge.
      const auto reach = [&](int room) { return below(2) * below(room + 1); };
      const Rect around{x - reach(x), y - reach(y), x + reach(picture.width - 1 - x),
                        y + reach(picture.height - 1 - y)};
      const Rect asked{around.x0 + border, around.y0 + border, around.x1 + border, around.y1 + border};
      EXPECT_FALSE(picture.hides(asked, 8));
      EXPECT_EQ(picture.hides(asked, 9.001F), trial % 7 != 0);
    }
  }
}

TEST(Pyramid, WhatLiesClearOfTheOpenPixelIsHidden) {
  Picture picture(641, 403, 5);
  picture.depths_m[0] = kInfinity;
  picture.build();
  EXPECT_TRUE(picture.hides({8, 0, 60, 60}, 6));
  EXPECT_TRUE(picture.hides({32, 0, 300, 300}, 6));
  EXPECT_TRUE(picture.hides({128, 0, 640, 402}, 6));
}

TEST(Pyramid, TiesRoundingAndNansCountAsVisible) {
  Picture picture(20, 20, 5);
  picture.build(4);
  const Rect all{0, 0, 27, 27};
  for (const float near_m : {5.0F, 5.00001F, std::nanf(""), -1.0F, -kInfinity})
    EXPECT_FALSE(picture.hides(all, near_m));
  EXPECT_TRUE(picture.hides(all, 5.001F));
  EXPECT_FALSE(DepthPyramid{}.hides(0, {all, 100, 100}));
  Picture at_the_eye(20, 20, 0), open(20, 20, kInfinity);
  at_the_eye.build(), open.build();
  EXPECT_FALSE(at_the_eye.hides(all, 0));
  EXPECT_FALSE(open.hides(all, kInfinity));
}

TEST(MapView, BoundsHoldForEveryRayOfACell) {
  test::Random random(2);
  const MapView view{{.width = 100, .height = 70, .focal = {60, 50}, .centre = {45, 40}}, {}, 3, {}, 0.01};
  for (int trial = 0; trial < 3000; ++trial) {
    const Vec3d low_m = random.in_cube(3) + Vec3d{0, 0, 2}, size_m = abs(random.in_cube(1));
    const Vec3d inside_m =
        low_m + size_m * Vec3d{std::round(random.uniform()), std::round(random.uniform()), random.uniform()};
    const Vec3d point_m = inside_m + normalize(random.in_cube(1)) * (view.margin * length(inside_m));
    const double x = view.place_of(0, point_m.x / point_m.z), y = view.place_of(1, point_m.y / point_m.z);
    if (point_m.z <= 0 || x < 0 || y < 0 || x >= view.columns() || y >= view.rows()) continue;
    const int column = static_cast<int>(x), row = static_cast<int>(y);
    EXPECT_TRUE(view.cells_of({low_m, low_m + size_m}).contains(column, row));
    const Vec3d normal = normalize(random.in_cube(1));
    if (dot(normal, inside_m) <= 0) continue;
    EXPECT_GE(view.deepest_before(column, row, normal, dot(normal, inside_m)), point_m.z * (1 - 1e-3));
  }
}

}  // namespace
}  // namespace scanlight
