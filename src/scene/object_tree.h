// A tree of boxes over the objects of one technique, so that a view need not look at each.
#pragma once

#include <span>
#include <vector>

#include "math/box.h"

namespace scanlight {

class ObjectTree {
 public:
  struct Bounds {
    Box3d box_m;                      ///< Of the positions, in the world.
    float reach_m = 0, reach_px = 0;  ///< Of the primitives beyond them.
    std::uint64_t clusters = 0;       ///< At full detail.
  };
  struct Member {
    Bounds bounds;
    int instance = 0;
  };
  struct Node {
    Bounds bounds;
    int first = 0, count = 0;  ///< Of instances().
    int second_child = 0;      ///< 0 for a leaf. The first child follows its parent.
  };

  ObjectTree() = default;
  explicit ObjectTree(std::span<const Member> members);

  /// The root comes first. There are none if there are no members.
  std::span<const Node> nodes() const { return nodes_; }
  std::span<const int> instances(const Node& node) const {
    return std::span(instances_).subspan(node.first, node.count);
  }

 private:
  Bounds grow(std::span<const Member> members, std::span<const std::uint64_t> keys, int first);

  std::vector<Node> nodes_;
  std::vector<int> instances_;
};

}  // namespace scanlight
