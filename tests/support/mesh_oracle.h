// Distances and rays by Embree, which shares no code with the product.
#pragma once

#include <scanlight/data.h>

#include <span>

#include "math/box.h"

namespace scanlight::test {

class MeshOracle {
 public:
  explicit MeshOracle(std::span<const Mesh> meshes);

  double distance_m(const Vec3d& point_m) const { return largest_distance_m({&point_m, 1}); }
  double largest_distance_m(std::span<const Vec3d> points_m) const;
  /// Infinite if it hits nothing.
  double range_m(const Vec3d& origin_m, const Vec3d& direction) const;

 private:
  Vec3d centre_m_;
  std::vector<std::array<Vec3d, 3>> triangles_m_;  ///< From the centre.
  std::shared_ptr<void> scene_;
};

/// Every corner, the middles of edges and faces, and about `count` more points spread by area, half of them on edges.
std::vector<Vec3d> sample_densely(std::span<const Mesh> meshes, std::size_t count);

/// The largest distance from a sample of either to the other.
double sampled_deviation_m(std::span<const Mesh> a, std::span<const Mesh> b, std::size_t count);

}  // namespace scanlight::test
