// What the tests of sensors share.
#pragma once

#include "math/axes.h"
#include "render/backends.h"

namespace scanlight::test {

inline std::vector<float> floats_of(const Pictures& pictures) {
  const Pictures host = pictures.on_host();
  return {host.floats().begin(), host.floats().end()};
}
inline std::vector<std::uint16_t> shorts_of(const Pictures& pictures) {
  const Pictures host = pictures.on_host();
  return {host.shorts().begin(), host.shorts().end()};
}
inline Vec3d vector_at(const std::vector<float>& values, std::size_t i) {
  return {values[3 * i], values[3 * i + 1], values[3 * i + 2]};
}

inline Pose pose_at(const Vec3d& position_m, const Vec3d& angles_deg = {}) {
  return to_pose({rotation_from_angles(angles_deg), position_m});
}

/// Its columns fill no whole number of vectors or warps.
inline Lidar fan(int rings, double half_view_deg, int columns = 203) {
  Lidar lidar{{.columns = columns}};
  for (int i = 0; i < rings; ++i) lidar.beams.push_back({rings == 1 ? 0 : half_view_deg * (2.0 * i / (rings - 1) - 1)});
  return lidar;
}

/// A wall that faces along x.
inline Mesh wall(double x_m, double left_m = 50, double right_m = -50) {
  return grid_mesh(1, 1, rectangle({x_m, right_m, -50}, {0, left_m - right_m, 0}, {0, 0, 100}));
}

/// The six sides of a box about the origin.
inline std::vector<Surface> sides_of(const Vec3d& half_m) {
  std::vector<Surface> sides;
  for (int i = 0; i < 6; ++i) {
    Vec3d corner = -half_m, u, v;
    corner[i / 2] *= i % 2 == 0 ? 1 : -1;
    u[(i / 2 + 1) % 3] = 2 * half_m[(i / 2 + 1) % 3], v[(i / 2 + 2) % 3] = 2 * half_m[(i / 2 + 2) % 3];
    sides.push_back(rectangle(corner, u, v));
  }
  return sides;
}

/// Flat splats that lie in a sphere.
inline Splats splat_ball(const Vec3d& centre_m, double radius_m, int count) {
  Splats splats;
  const auto size_m = static_cast<float>(3 * radius_m / std::sqrt(count));
  for (int i = 0; i < count; ++i) {
    const Vec3d normal = direction_from_angles(Axis::z, 137.50776 * i, degrees(std::asin((2.0 * i + 1) / count - 1)));
    splats.positions.push_back(to_array(centre_m + normal * radius_m));
    splats.scales.push_back({size_m, size_m, size_m / 50});
    splats.rotations.push_back(
        {static_cast<float>(1 + normal.z), static_cast<float>(-normal.y), static_cast<float>(normal.x), 0});
    splats.opacities.push_back(0.9F);
    splats.sh.push_back({0.5F, 0, -0.5F});
  }
  return splats;
}

/// A ball of each kind, labelled 1 to 3, 5 m along x.
inline void add_three_balls(Scene& scene, int count = 6000) {
  ObjectSettings solid{.label = 2};
  solid.points = PointMode::solid;
  scene.add(grid_mesh(60, 30, sphere({5, 2.2, 0}, 1)), {.label = 1});
  scene.add(scatter_points(count, sphere({5, 0, 0}, 1), 1), solid);
  scene.add(splat_ball({5, -2.2, 0}, 1, count / 2), {.label = 3});
}

inline double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values.at(static_cast<std::size_t>(share * static_cast<double>(values.size() - 1)));
}

}  // namespace scanlight::test
