#pragma once

#include <span>
#include <vector>

#include "math/vec.h"

namespace scanlight {

/// Reads a coordinate without a branch on the axis.
inline double Vec3d::* coordinate(int axis) { return axis == 0 ? &Vec3d::x : axis == 1 ? &Vec3d::y : &Vec3d::z; }

/// A complete k-d tree of median planes, fitted to a sample, that divides space into 2^depth parts of about equal
/// count.
class Splitter {
 public:
  Splitter(std::vector<Vec3d> samples_m, int depth);

  /// The part of each record, numbered in the tree's order. All go down a level together, so that their loads overlap.
  template <class Record>
  std::vector<std::uint16_t> parts_of(std::span<const Record> records) const {
    constexpr std::size_t kTogether = 256;
    std::vector<std::uint16_t> nodes(records.size(), 1);
    for (std::size_t first = 0; first < records.size(); first += kTogether) {
      for (std::size_t width = 1; width < planes_.size(); width *= 2) {
        for (std::size_t i = first; i < min(first + kTogether, records.size()); ++i) {
          const Plane& plane = planes_[nodes[i]];
          nodes[i] = 2 * nodes[i] + (records[i].position_m.*plane.axis >= plane.at_m ? 1 : 0);
        }
      }
    }
    for (std::uint16_t& node : nodes) node -= planes_.size();
    return nodes;
  }

 private:
  struct Plane {
    double at_m = 0;
    double Vec3d::* axis = &Vec3d::x;
  };

  void fit(std::size_t node, std::span<Vec3d> samples_m);

  std::vector<Plane> planes_;  ///< A heap from index 1.
};

}  // namespace scanlight
