// Seeded scenes for tests and benchmarks.
#pragma once

#include <scanlight/data.h>

#include <functional>
#include <random>

#include "math/vec.h"

namespace scanlight::test {

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53;
  }
  float single(double low = 0, double high = 1) { return static_cast<float>(uniform(low, high)); }
  Vec3d in_cube(double half_side) {
    return {uniform(-half_side, half_side), uniform(-half_side, half_side), uniform(-half_side, half_side)};
  }
  std::uint8_t byte() { return static_cast<std::uint8_t>(engine_()); }
  Rgb8 color() { return {byte(), byte(), byte()}; }

 private:
  std::mt19937_64 engine_;
};

/// A surface over the unit square.
using Surface = std::function<Vec3d(double u, double v)>;

/// With UVs and without normals; counter-clockwise seen from the side to which u x v points.
Mesh grid_mesh(int columns, int rows, const Surface& surface);
void add_smooth_normals(Mesh& mesh);
Surface sphere(const Vec3d& centre_m, double radius_m);
Surface rectangle(const Vec3d& corner_m, const Vec3d& side_u_m, const Vec3d& side_v_m);

/// Closed, with seams in its texture coordinates. It is 2.8 across.
Mesh ring(int columns, int rows);
/// Positions and triangles only.
void append(Mesh& mesh, const Mesh& more);
/// How many edges are not run through as often one way as the other.
int count_open_edges(const Mesh& mesh);

/// At random places, with random colours.
Points scatter_points(int count, const Surface& surface, std::uint64_t seed);

/// In a cube about the origin, turned every way, with scales of `least_m` to `most_m`.
Splats scatter_splats(int count, double half_side_m, double least_m, double most_m, int sh_degree, std::uint64_t seed);

}  // namespace scanlight::test
