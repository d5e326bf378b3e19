#pragma once

#include <span>
#include <vector>

#include "math/vec.h"

namespace scanlight {

/// A complete k-d tree of median planes, fitted to a sample, that divides space into 2^depth parts of about equal
/// count.
class Splitter {
 public:
  Splitter(std::vector<Vec3d> samples_m, int depth);

  /// Parts are numbered in the tree's order.
  std::uint32_t part_of(const Vec3d& position_m) const {
    const std::array<double, 3> p = to_array(position_m);
    std::uint32_t node = 1;
    while (node < planes_.size()) node = 2 * node + (p[planes_[node].axis] >= planes_[node].at_m ? 1 : 0);
    return node - planes_.size();
  }

 private:
  struct Plane {
    double at_m = 0;
    int axis = 0;
  };

  void fit(std::size_t node, std::span<Vec3d> samples_m);

  std::vector<Plane> planes_;  ///< A heap from index 1.
};

}  // namespace scanlight
