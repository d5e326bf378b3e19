// The formats that are plain records, and transforms.
#include "io/splats/ksplat.h"
#include "io/splats/splat.h"
#include "io/splats/testing.h"
#include "io/splats/transform.h"
#include "math/lanes.h"
#include "math/sh_rotation.h"

namespace scanlight::io {
namespace {

using namespace test;
using Bytes4 = std::array<std::uint8_t, 4>;

TEST(DotSplat, RecordsAreDecodedAndUnitsApplied) {
  const ScratchFolder folder;
  const std::string record =
      bytes_of(Float3{1, 2, 3}, Float3{0.5F, 1, 2}, Bytes4{255, 0, 51, 102}, Bytes4{192, 128, 64, 0});
  const Collector read = collect(read_splat, folder.write("a.splat", record), {.metres_per_unit = 2});
  expect_near(read.splats,
              {{{2, 4, 6}},
               {{1, 2, 4}},
               {{0.5F, 0, -0.5F, -1}},
               {0.4F},
               {{0.5F / kShConstant, -0.5F / kShConstant, -0.3F / kShConstant}}},
              {.shape = 1e-6, .sh = 1e-6});
  EXPECT_THAT(read.facts.georeference.metres_per_unit, testing::Each(2));
  EXPECT_THAT([&] { collect(read_splat, folder.write("a.splat", record + "abc")); }, fails_with("ends 3 bytes into"));
  EXPECT_THAT([&] { collect(read_splat, folder.write("a.splat", "")); }, fails_with("is empty"));
}

/// One section: a full bucket of two splats around x = -2 and a partial one around x = 2. Positions are within 1 m.
std::string ksplat_of(const Splats& splats, std::uint16_t level) {
  std::string file = bytes_of(0x100U, 1U, 1U, 3U, 3U, level);
  file.resize(4096);
  file += bytes_of(3U, 3U, 2U, 2U, 2.0F, 12U, 0U, 0U, 1U, 1U, splats.sh_degree);
  file.resize(4096 + 1024);
  const Float3 centres[] = {{-2, 0, 0}, {2, 0, 0}};
  file += bytes_of(1U, centres[0], centres[1]);
  const auto real = [&](float value) { return level == 0 ? bytes_of(value) : bytes_of(std::uint16_t(to_half(value))); };
  const auto byte = [](double unit) { return static_cast<char>(std::lrint(unit * 255)); };
  for (std::size_t i = 0; i < 3; ++i) {
    const Float3* sh = &splats.sh[i * sh_coefficient_count(splats.sh_degree)];
    for (int axis = 0; axis < 3; ++axis) {
      const double coordinate = splats.positions[i][axis];
      file += level == 0 ? real(coordinate)
                         : bytes_of(std::uint16_t(std::lrint((coordinate - centres[i / 2][axis] + 1) * 32767)));
    }
    for (const float extent : splats.scales[i]) file += real(extent);
    for (const float component : splats.rotations[i]) file += real(component);
    for (const float channel : sh[0]) file += byte(0.5 + kShConstant * channel);
    file += byte(splats.opacities[i]);
    for (int band = 1; band <= splats.sh_degree; ++band) {
      for (int k = 0, size = 2 * band + 1; k < 3 * size; ++k) {
        const float value = sh[band * band + k % size][k / size];
        file += level < 2 ? real(value) : std::string(1, byte((value + 1.5) / 3));
      }
    }
  }
  return file;
}

TEST(Ksplat, EveryLevelRoundTripsWithinItsPrecision) {
  const ScratchFolder folder;
  for (unsigned trial = 0; trial < 18; ++trial) {
    Splats splats = random_splats(2 * trial, 3, static_cast<int>(trial / 3 % 3), {-2, 0, 0}, 1);
    splats.positions[2][0] += 4;
    expect_near(collect(read_ksplat, folder.write("a.ksplat", ksplat_of(splats, trial % 3))).splats, splats,
                {.position_m = 2e-5, .shape = 0.003, .opacity = 0.002, .sh = 0.007});
  }
}

TEST(Ksplat, FaultsAreNamed) {
  const ScratchFolder folder;
  const std::string whole = ksplat_of(random_splats(0, 3, 0), 1);
  const auto read = [&](std::string_view bytes) { collect(read_ksplat, folder.write("a.ksplat", bytes)); };
  const auto with = [&](std::size_t at, std::uint32_t value) {
    return std::string(whole).replace(at, 4, bytes_of(value));
  };
  EXPECT_THAT([&] { read(""); }, fails_with("is empty"));
  EXPECT_THAT([&] { read(whole.substr(0, whole.size() - 1)); }, fails_with("cut short: section 1"));
  EXPECT_THAT([&] { read(with(0, 0x0302)); }, fails_with("unknown .ksplat version 2.3"));
  EXPECT_THAT([&] { read(with(4, UINT32_MAX)); }, fails_with("cut short"));
  EXPECT_THAT([&] { read(with(16, UINT32_MAX)); }, fails_with("promises 4294967295 splats, but its sections hold 3"));
  EXPECT_THAT([&] { read(with(4096 + 8, 1)); }, fails_with("splats in no bucket"));
}

TEST(TransformSplats, ShapesFollowAnyMapAndColoursItsTurn) {
  const Mat3d turn = rotation_from_quaternion(0.3, -0.5, 0.7, 0.2);
  const Mat3d mirror = turn * diagonal(Vec3d{1, -1, 1});
  const Mat3d shear{{2, 0.5, 0}, {0.5, 1, 0.1}, {0, 0.1, 0.3}};  // Symmetric and positive, so it does not turn.
  Splats before = random_splats(1, 200, 3);
  before.scales[0][1] = before.scales[1][0] = before.scales[1][2] = 0;
  for (const Mat3d& orthogonal : {Mat3d{}, turn, mirror}) {
    for (const Mat3d& stretch : {Mat3d{}, Mat3d{} * 0.001, diagonal(Vec3d{1, 100, 1}), shear}) {
      const Affine3d map{orthogonal * stretch, {5e6, 0.25, -7}};
      Splats after = before;
      transform_splats(after, map);
      std::vector<Float3> sh = before.sh;
      const ShRotation sh_rotation(orthogonal);
      for (std::size_t i = 0; i < before.positions.size(); ++i) {
        ASSERT_EQ(to_vec(after.positions[i]), map * to_vec(before.positions[i]));
        const Mat3d expected = map.linear * covariance_of(before, i) * transpose(map.linear);
        ASSERT_LT(relative_difference(expected, covariance_of(after, i)), 1e-6) << i;
        sh_rotation.apply(std::span(sh).subspan(16 * i, 16));
        for (std::size_t k = 16 * i; k < 16 * (i + 1); ++k)
          ASSERT_LT(length(to_vec(after.sh[k]) - to_vec(sh[k])), 1e-6);
      }
    }
  }
}

TEST(TransformSplats, InvalidSplatsStayInvalidAndSingularMapsAreRefused) {
  Splats splats = random_splats(0, 2, 0);
  splats.scales[0][0] = std::nanf("");
  splats.scales[1] = {};
  transform_splats(splats, {diagonal(Vec3d{1, 2, 3}), {}});
  EXPECT_FALSE(is_finite(to_vec(splats.scales[0])));
  EXPECT_EQ(covariance_of(splats, 1), Mat3d{} * 0);
  EXPECT_THAT([&] { transform_splats(splats, {diagonal(Vec3d{1, 0, 1}), {}}); }, fails_with("singular"));
}

}  // namespace
}  // namespace scanlight::io
