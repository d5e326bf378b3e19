// Collision meshes from points and splats, which arrive as discs. Lengths are in cells of the collider's spacing, from
// the middle of the data, with z up.
#pragma once

#include <unordered_map>

#include "meshops/cells.h"

namespace scanlight::meshops {

struct SurfaceDisc {
  Vec3d centre, normal;
  double radius = 0;
};

/// The cells that discs touch, each with the mean of what lies in it.
class Occupancy {
 public:
  /// Cells lie within this many of the origin; discs beyond are left out.
  static constexpr int kReach = (1 << 20) - 8;

  struct Sum {
    Vec3f offsets;  ///< From the cell's low corner, weighted.
    float weight = 0;
  };

  void add(const SurfaceDisc& disc);
  void add(const Occupancy& other);
  void remove(const Vec3i& cell) { sums_.erase(key_of(cell)); }

  std::size_t size() const { return sums_.size(); }
  const Sum* find(const Vec3i& cell) const;
  /// In order of x, then y, then z.
  std::vector<Vec3i> cells() const;

  static std::uint64_t key_of(const Vec3i& cell);

 private:
  void add(const Vec3d& point, float weight);

  std::unordered_map<std::uint64_t, Sum> sums_;
};

struct ColliderOptions {
  int erosion = 0;
  double least_island = 0;  ///< In cells.
  double step = 0;          ///< Ground only: the height from which something stands on the ground.
};

/// Takes away the rims of sheets `erosion` times, and then groups of fewer cells than `least_island`.
void clean_up(Occupancy& occupancy, const ColliderOptions& options);

/// A closed skin, drawn tight around the cells.
Surface wrap_occupancy(const Occupancy& occupancy);

/// One sheet over the lowest cells, without what stands on the ground or hangs above it.
Surface find_ground(const Occupancy& occupancy, const ColliderOptions& options);

}  // namespace scanlight::meshops
