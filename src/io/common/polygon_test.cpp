#include "io/common/polygon.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "math/affine.h"

namespace scanlight::io {
namespace {

std::vector<Triangle> split(const std::vector<Double3>& outline) {
  std::vector<std::uint32_t> corners(outline.size());
  std::iota(corners.begin(), corners.end(), 0);
  std::vector<Triangle> triangles;
  triangulate(outline, corners, triangles);
  return triangles;
}

/// Signed areas always add up to the polygon's, so the triangles cover it exactly if none is turned over.
void expect_covered(const std::vector<Double3>& outline, const Vec3d& normal) {
  const std::vector<Triangle> triangles = split(outline);
  ASSERT_EQ(triangles.size(), outline.size() - 2);
  for (const auto& [a, b, c] : triangles) {
    const Vec3d origin = to_vec(outline[a]);
    ASSERT_GT(dot(cross(to_vec(outline[b]) - origin, to_vec(outline[c]) - origin), normal), 0);
  }
}

TEST(Polygon, CoversRandomStarsInAnyPlaneAtSurveyCoordinates) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> unit(-1, 1);
  for (int count = 4; count < 200; ++count) {
    const Affine3d world_from_plane{rotation_from_quaternion(unit(random), unit(random), unit(random), unit(random)),
                                    {5e6, 6e5, 0}};
    std::vector<Double3> outline;
    for (int i = 0; i < count; ++i) {
      const double angle = radians(360.0 * i / count), radius = 1.1 + unit(random);
      outline.push_back(to_array(world_from_plane * Vec3d{radius * std::cos(angle), radius * std::sin(angle), 0}));
    }
    expect_covered(outline, world_from_plane.linear.z);
  }
}

TEST(Polygon, CoversStraightCornersAndAWallWithAWindowFromAnyStart) {
  for (std::vector<Double3> outline : std::vector<std::vector<Double3>>{
           {{0, 0}, {1, 0}, {2, 0}, {3, 0}, {3, 1}, {3, 2}, {0, 2}},
           {{0, 0}, {4, 0}, {4, 4}, {0, 4}, {0, 0}, {1, 1}, {1, 3}, {3, 3}, {3, 1}, {1, 1}}}) {
    for (std::size_t start = 0; start < outline.size(); ++start) {
      expect_covered(outline, {0, 0, 1});
      std::rotate(outline.begin(), outline.begin() + 1, outline.end());
    }
  }
}

TEST(Polygon, NonsenseStillGivesItsCountOfTriangles) {
  EXPECT_EQ(split({{0, 0}, {1, 0}}).size(), 0U);
  EXPECT_EQ(split({{0, 0}, {1, 1}, {1, 0}, {0, 1}}).size(), 2U);
  EXPECT_EQ(split({{0, 0}, {1, 0}, {2, 0}, {3, 0}, {4, 0}}).size(), 3U);
  EXPECT_EQ(split({{0, 0}, {NAN, 1}, {1, 0}, {0, INFINITY}}).size(), 2U);
}

}  // namespace
}  // namespace scanlight::io
