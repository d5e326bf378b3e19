#include "support/shapes.h"

#include <algorithm>
#include <map>

namespace scanlight::test {

Mesh grid_mesh(int columns, int rows, const Surface& surface) {
  Mesh mesh;
  for (int row = 0; row <= rows; ++row) {
    for (int column = 0; column <= columns; ++column) {
      const double u = static_cast<double>(column) / columns, v = static_cast<double>(row) / rows;
      mesh.positions.push_back(to_array(surface(u, v)));
      mesh.uvs.push_back({static_cast<float>(u), static_cast<float>(v)});
      if (row == rows || column == columns) continue;
      const std::uint32_t here = row * (columns + 1) + column, above = here + columns + 1;
      mesh.triangles.push_back({here, here + 1, above + 1});
      mesh.triangles.push_back({here, above + 1, above});
    }
  }
  return mesh;
}

void add_smooth_normals(Mesh& mesh) {
  std::vector<Vec3d> sums(mesh.positions.size());
  for (const auto& [a, b, c] : mesh.triangles) {
    const Vec3d first = to_vec(mesh.positions[a]);
    const Vec3d normal = cross(to_vec(mesh.positions[b]) - first, to_vec(mesh.positions[c]) - first);
    for (const std::uint32_t corner : {a, b, c}) sums[corner] = sums[corner] + normal;
  }
  for (const Vec3d& sum : sums) mesh.normals.push_back(to_array(cast<float>(normalize(sum))));
}

Surface sphere(const Vec3d& centre_m, double radius_m) {
  return [=](double u, double v) {
    const double longitude = radians(360 * (u - std::floor(u))), z = 2 * v - 1, across = std::sqrt(1 - z * z);
    return centre_m + Vec3d{across * std::cos(longitude), across * std::sin(longitude), z} * radius_m;
  };
}

Surface rectangle(const Vec3d& corner_m, const Vec3d& side_u_m, const Vec3d& side_v_m) {
  return [=](double u, double v) { return corner_m + side_u_m * u + side_v_m * v; };
}

void append(Mesh& mesh, const Mesh& more) {
  const auto first = static_cast<std::uint32_t>(mesh.positions.size());
  mesh.positions.insert(mesh.positions.end(), more.positions.begin(), more.positions.end());
  for (const auto& [a, b, c] : more.triangles) mesh.triangles.push_back({first + a, first + b, first + c});
}

int count_open_edges(const Mesh& mesh) {
  std::map<std::pair<Double3, Double3>, int> balance;
  for (const auto& triangle : mesh.triangles) {
    for (int i = 0; i < 3; ++i) {
      const Double3 &a = mesh.positions[triangle[i]], &b = mesh.positions[triangle[(i + 1) % 3]];
      balance[std::minmax(a, b)] += a < b ? 1 : b < a ? -1 : 0;
    }
  }
  return static_cast<int>(std::ranges::count_if(balance, [](const auto& edge) { return edge.second != 0; }));
}

Mesh ring(int columns, int rows) {
  return grid_mesh(columns, rows, [](double u, double v) {
    const double a = radians(360 * std::fmod(u, 1.0)), b = radians(360 * std::fmod(v, 1.0));
    return Vec3d{(1 + 0.4 * std::cos(b)) * std::cos(a), (1 + 0.4 * std::cos(b)) * std::sin(a), 0.4 * std::sin(b)};
  });
}

Points scatter_points(int count, const Surface& surface, std::uint64_t seed) {
  Random random(seed);
  Points points;
  for (int i = 0; i < count; ++i) {
    const double u = random.uniform();
    points.positions.push_back(to_array(surface(u, random.uniform())));
    points.colors.push_back(random.color());
  }
  return points;
}

Splats scatter_splats(int count, double half_side_m, double least_m, double most_m, int sh_degree, std::uint64_t seed) {
  Random random(seed);
  Splats splats{.sh_degree = sh_degree};
  const auto scale_m = [&] { return static_cast<float>(least_m * std::pow(most_m / least_m, random.uniform())); };
  for (int i = 0; i < count; ++i) {
    splats.positions.push_back(to_array(random.in_cube(half_side_m)));
    splats.scales.push_back({scale_m(), scale_m(), scale_m()});
    splats.rotations.push_back(
        {random.single(-1, 1), random.single(-1, 1), random.single(-1, 1), random.single(-1, 1)});
    splats.opacities.push_back(random.single());
    for (int k = 0; k < square(sh_degree + 1); ++k)
      splats.sh.push_back(to_array(cast<float>(random.in_cube(k == 0 ? 1.5 : 0.2))));
  }
  return splats;
}

}  // namespace scanlight::test
