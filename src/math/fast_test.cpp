#include "math/fast.h"

#include <gtest/gtest.h>

#include "math/color.h"
#include "math/packing.h"

namespace scanlight {
namespace {

TEST(Fast, PowersAreGoodToAFewPartsInAMillion) {
  for (int i = -3000; i < 3000; ++i) {
    const float x = static_cast<float>(i) * 0.0137F;
    ASSERT_NEAR(fast_exp2(x) / std::exp2(x), 1, 5e-6) << x;
    ASSERT_NEAR(fast_log2(std::exp2(x)), x, 1e-5) << x;
  }
}

TEST(Fast, EveryByteSurvivesTheCurveBothWays) {
  for (int byte = 0; byte < 256; ++byte) {
    const float linear = linear_from_srgb(static_cast<float>(byte) / 255);
    ASSERT_NEAR(linear, exact_linear_from_srgb(byte / 255.0), 1e-5);
    ASSERT_EQ(quantize(srgb_from_linear(linear), 255), byte);
  }
}

TEST(Packing, DirectionsComeBackWithinADegreeAndAxesExactly) {
  for (int i = 0; i < 5000; ++i) {
    const auto t = static_cast<float>(i);
    const Vec3f direction = normalize(Vec3f{std::sin(t), std::sin(1.7F * t + 1), std::cos(2.9F * t)});
    ASSERT_GT(dot(normalize(unpack_direction<8>(pack_direction<8>(direction))), direction), std::cos(radians(1)));
  }
  for (int i = 0; i < 6; ++i) {
    Vec3f axis;
    axis[i % 3] = i < 3 ? 1 : -1;
    EXPECT_EQ(unpack_direction<8>(pack_direction<8>(axis)), axis);
  }
}

}  // namespace
}  // namespace scanlight
