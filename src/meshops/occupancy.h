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
    float gap = kInfinity;  ///< The least distance of what lies in it from the middle of its disc.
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
  void add(const Vec3d& point, double gap);

  std::unordered_map<std::uint64_t, Sum> sums_;
};

}  // namespace scanlight::meshops
