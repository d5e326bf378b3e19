#include "math/sh_rotation.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace scanlight {
namespace {

using Coefficients = std::vector<std::array<float, 3>>;

Vec3d color_towards(const Coefficients& sh, const Vec3d& direction) {
  const auto basis = sh_basis(direction);
  Vec3d color;
  for (std::size_t i = 0; i < sh.size(); ++i) color = color + cast<double>(to_vec(sh[i])) * basis[i];
  return color;
}

TEST(ShRotation, TurnedCoefficientsShowTheSameColourInTheTurnedDirection) {
  std::mt19937 random(1);
  const auto number = [&] { return std::uniform_real_distribution<float>(-1, 1)(random); };
  for (int trial = 0; trial < 200; ++trial) {
    const Mat3d mirror = diagonal(Vec3d{1, trial / 4 % 2 == 0 ? 1.0 : -1.0, 1});
    const Mat3d turn = rotation_from_quaternion<double>(number(), number(), number(), number()) * mirror;
    Coefficients before(sh_coefficient_count(trial % 4));
    for (auto& coefficient : before) coefficient = {number(), number(), number()};
    Coefficients after = before;
    ShRotation(turn).apply(after);
    const Vec3d direction = normalize(Vec3d{number(), number(), number()});
    ASSERT_LT(length(color_towards(after, turn * direction) - color_towards(before, direction)), 2e-6) << trial;
  }
}

TEST(ShRotation, AFlipOfAxesOnlyChangesSigns) {
  Coefficients sh(16, {0.1F, 0, 1e6F});
  ShRotation(diagonal(Vec3d{1, -1, -1})).apply(sh);
  for (const auto& coefficient : sh) EXPECT_EQ(abs(to_vec(coefficient)), (Vec3f{0.1F, 0, 1e6F}));
}

}  // namespace
}  // namespace scanlight
