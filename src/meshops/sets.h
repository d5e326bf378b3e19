#pragma once

#include <numeric>

#include "meshops/surface.h"

namespace scanlight::meshops {

/// Disjoint sets of numbers, each known by its least member.
class Sets {
 public:
  explicit Sets(std::size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

  Index find(Index i) {
    while (parents_[i] != i) i = parents_[i] = parents_[parents_[i]];
    return i;
  }
  void join(Index a, Index b) {
    a = find(a), b = find(b);
    parents_[max(a, b)] = min(a, b);
  }

 private:
  std::vector<Index> parents_;
};

}  // namespace scanlight::meshops
