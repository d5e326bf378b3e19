// Generated splats, and ways to compare them, for tests.
#pragma once

#include <random>

#include "io/common/writer.h"
#include "io/points/testing.h"
#include "math/sh.h"

namespace scanlight::test {

inline Splats random_splats(unsigned seed, std::size_t count, int sh_degree, const Vec3d& centre = {},
                            double reach = 5) {
  std::mt19937 random(seed);
  const auto unit = [&] { return std::uniform_real_distribution<float>(-1, 1)(random); };
  const auto extent = [&] { return std::exp(2 * unit() - 4); };
  Splats splats{.sh_degree = sh_degree, .antialiased = seed % 2 == 1};
  for (std::size_t i = 0; i < count; ++i) {
    splats.positions.push_back(to_array(centre + Vec3d{unit(), unit(), unit()} * reach));
    splats.scales.push_back({extent(), extent(), extent()});
    splats.rotations.push_back({unit(), unit(), unit(), unit()});
    splats.opacities.push_back(abs(unit()));
    for (int k = 0; k < sh_coefficient_count(sh_degree); ++k) splats.sh.push_back({unit() / 2, unit() / 2, unit() / 2});
  }
  return splats;
}

/// Delivers the splats in two batches, and returns the writer's notes.
template <class MakeWriter>
std::vector<std::string> write_splats(MakeWriter make_writer, const std::filesystem::path& path, const Splats& splats) {
  const auto writer = make_writer(path, {.count = splats.positions.size(),
                                         .bounds_m = bounds_of({splats.positions}),
                                         .sh_degree = splats.sh_degree,
                                         .antialiased = splats.antialiased});
  const auto add = [&](std::size_t first, std::size_t last) {
    const auto part = [&](const auto& all, std::size_t each) {
      return std::vector(all.begin() + first * each, all.begin() + last * each);
    };
    writer->add({part(splats.positions, 1), part(splats.scales, 1), part(splats.rotations, 1),
                 part(splats.opacities, 1), part(splats.sh, sh_coefficient_count(splats.sh_degree)), splats.sh_degree,
                 splats.antialiased});
  };
  add(0, splats.positions.size() / 3);
  add(splats.positions.size() / 3, splats.positions.size());
  return writer->finish();
}

inline Mat3d covariance_of(const Splats& splats, std::size_t index) {
  const auto [w, x, y, z] = splats.rotations.at(index);
  const Mat3d axes =
      rotation_from_quaternion<double>(w, x, y, z) * diagonal(cast<double>(to_vec(splats.scales[index])));
  return axes * transpose(axes);
}

/// Relative to the size of `a`.
inline double relative_difference(const Mat3d& a, const Mat3d& b) {
  const Vec3d lengths{length(a.x - b.x), length(a.y - b.y), length(a.z - b.z)};
  return length(lengths) / (a.x.x + a.y.y + a.z.z);
}

struct SplatTolerance {
  double position_m = 0;
  double shape = 0;  ///< Of the covariance, relative to its trace.
  double opacity = 0;
  double sh = 0;
};

/// Compares splat by splat.
inline void expect_near(const Splats& found, const Splats& expected, const SplatTolerance& tolerance) {
  ASSERT_EQ(found.sh.size(), expected.sh.size());
  ASSERT_LE(largest_difference(found.positions, expected.positions), tolerance.position_m);
  EXPECT_EQ(found.antialiased, expected.antialiased);
  for (std::size_t i = 0; i < expected.positions.size(); ++i) {
    ASSERT_LE(relative_difference(covariance_of(expected, i), covariance_of(found, i)), tolerance.shape) << i;
    ASSERT_NEAR(found.opacities[i], expected.opacities[i], tolerance.opacity) << i;
  }
  for (std::size_t i = 0; i < 3 * expected.sh.size(); ++i) {
    ASSERT_NEAR(found.sh[i / 3][i % 3], expected.sh[i / 3][i % 3], tolerance.sh) << i;
  }
}

template <class T, std::size_t Count>
auto is_near(const std::array<T, Count>& expected, double tolerance = 1e-6) {
  return testing::Pointwise(testing::DoubleNear(tolerance), expected);
}

}  // namespace scanlight::test
