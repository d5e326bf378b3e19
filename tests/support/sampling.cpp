#include "support/sampling.h"

#include <algorithm>

#include "math/color.h"
#include "math/fast.h"
#include "math/sh.h"
#include "support/shapes.h"

namespace scanlight::test {

Points points_on(std::span<const Mesh> meshes, double spacing_m) {
  Points points;
  Random random(1);
  for (const Mesh& mesh : meshes) {
    const Float4& base = mesh.material.base_color;
    const Vec3f color = srgb_from_linear(Vec3f{base[0], base[1], base[2]});
    for (const auto& [a, b, c] : mesh.triangles) {
      const Vec3d corner_m = to_vec(mesh.positions[a]), u_m = to_vec(mesh.positions[b]) - corner_m,
                  v_m = to_vec(mesh.positions[c]) - corner_m, twice = cross(u_m, v_m);
      if (length(twice) == 0) continue;
      // Triangles of one plane take their points from one lattice, so that they meet without a seam.
      const Vec3d normal = normalize(twice);
      const Vec3d across = normalize(cross(normal, abs(normal.z) < 0.9 ? Vec3d{0, 0, 1} : Vec3d{1, 0, 0}));
      const Vec3d along = cross(normal, across);
      const auto flat = [&](const Vec3d& p_m) {
        return Vec2<double>{dot(p_m, across) / spacing_m, dot(p_m, along) / spacing_m};
      };
      const std::array corners{flat(corner_m), flat(corner_m + u_m), flat(corner_m + v_m)};
      const auto [lowest, highest] = std::minmax({corners[0].y, corners[1].y, corners[2].y});
      for (auto row = static_cast<std::int64_t>(std::ceil(lowest - 0.3)); static_cast<double>(row) + 0.3 < highest;
           ++row) {
        const double y = static_cast<double>(row) + 0.3;
        double left = kInfinity, right = -kInfinity;
        for (int i = 0; i < 3; ++i) {
          const Vec2<double>&p = corners[i], &q = corners[(i + 1) % 3];
          if ((p.y <= y) == (q.y <= y)) continue;
          const double x = p.x + (q.x - p.x) * (y - p.y) / (q.y - p.y);
          left = min(left, x), right = max(right, x);
        }
        for (auto column = std::llrint(std::ceil(min(left, 1e15) - 0.3)); static_cast<double>(column) + 0.3 < right;
             ++column) {
          const double x = static_cast<double>(column) + 0.3 + random.uniform(-0.2, 0.2);
          const Vec3d aside_m = across * (x - corners[0].x) + along * (y + random.uniform(-0.2, 0.2) - corners[0].y);
          const float shade =
              random.single(0.9, 1) * static_cast<float>(0.85 + 0.15 * dot(normal, Vec3d{0.3, 0.5, 0.8}));
          points.positions.push_back(to_array(corner_m + aside_m * spacing_m));
          points.colors.push_back({to_byte(color.x * shade), to_byte(color.y * shade), to_byte(color.z * shade)});
          points.normals.push_back(to_array(cast<float>(normal)));
        }
      }
    }
  }
  return points;
}

Splats splats_on(std::span<const Mesh> meshes, double spacing_m) {
  const Points points = points_on(meshes, spacing_m);
  const auto size_m = static_cast<float>(0.8 * spacing_m);
  Splats splats{.positions = points.positions};
  splats.scales.assign(points.positions.size(), {size_m, size_m, size_m / 10});
  splats.opacities.assign(points.positions.size(), 0.95F);
  for (std::size_t i = 0; i < points.positions.size(); ++i) {
    const Vec3f normal = to_vec(points.normals[i]) * (points.normals[i][2] < 0 ? -1.0F : 1.0F);
    splats.rotations.push_back({1 + normal.z, -normal.y, normal.x, 0});
    const Rgb8& color = points.colors[i];
    const Vec3f display = cast<float>(Vec3i{color[0], color[1], color[2]}) / 255.0F;
    splats.sh.push_back(to_array((display - Vec3f{0.5F, 0.5F, 0.5F}) / kShConstant));
  }
  return splats;
}

}  // namespace scanlight::test
