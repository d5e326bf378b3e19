#include "surface/farthest_depths.h"

#include <gtest/gtest.h>

namespace scanlight {
namespace {

/// The finest cells of two views of 19 x 10 pixels, all at 5 m but one at 9 m.
std::vector<float> cells_with(int far_pixel, bool as_keys, int tag = 0) {
  const Extent extent{19, 10, 2};
  std::vector<float> depths_m(extent.count(), 5);
  depths_m[far_pixel] = 9;
  std::vector<std::uint64_t> keys(depths_m.size());
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = visibility_key(depths_m[i], tag != 0 ? tag : 0x7FFFFFFF);
  DepthPyramid pyramid{.width = extent.width, .height = extent.height};
  std::vector<float> cells(2 * pyramid.cells_per_view()), finest;
  pyramid.cells = {cells.data(), std::ssize(cells)};
  const FindFarthest kernel{{extent, as_keys ? nullptr : depths_m.data(), as_keys ? keys.data() : nullptr, tag != 0},
                            pyramid};
  for (int cell = 0; cell < 12; ++cell) kernel(cell), finest.push_back(pyramid.level(cell / 6, 0).cells[cell % 6]);
  return finest;
}

TEST(FindFarthest, ACellHoldsTheFarthestOfItsOwnPixels) {
  const int tag = DiscTag::pack(Appearance{}, 0.25F, 2.0F);
  for (int pixel = 0; pixel < 19 * 10 * 2; ++pixel) {
    std::vector<float> expected(12, 5);
    expected[pixel / 190 * 6 + pixel % 190 / 19 / 8 * 3 + pixel % 19 / 8] = 9;
    EXPECT_EQ(cells_with(pixel, false), expected);
    EXPECT_EQ(cells_with(pixel, true), expected);
    for (float& depth_m : expected) depth_m += DiscTag::band_m(tag);
    EXPECT_EQ(cells_with(pixel, true, tag), expected);
  }
}

}  // namespace
}  // namespace scanlight
