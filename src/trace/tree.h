// A tree of boxes, and the walk of rays through it. On the CPU the lanes of a vector walk together.
#pragma once

#include <span>
#include <vector>

#include "math/box.h"
#include "math/lanes.h"

namespace scanlight {

/// The boxes of its children. A link is the index of a node, or a leaf: a run of items.
struct alignas(16) Node {
  static constexpr int kChildren = 4, kMostDepth = 16, kCountBits = 4;
  Vec3f centre[kChildren];
  Vec3f half[kChildren];  ///< Negative where there is no child.
  int link[kChildren];

  static int leaf(int first, int count) { return ~(first << kCountBits | count); }
};

/// Appends a tree, root first, whose links count from its root, and gives the order in which its leaves list the boxes.
/// There may be no boxes, or up to 2^20.
std::vector<int> build_tree(std::span<const Box<float>> boxes, int most_in_leaf, std::vector<Node>& nodes);

/// A record that no running kernel writes. The GPU takes it whole, in its widest loads.
template <class T>
SL_HD decltype(auto) read_global(const T* record) {
#ifdef __CUDA_ARCH__
  std::array<uint4, sizeof(T) / sizeof(uint4)> parts;
  SL_UNROLL
  for (int i = 0; i < sizeof(T) / sizeof(uint4); ++i) parts[i] = __ldg(reinterpret_cast<const uint4*>(record) + i);
  return std::bit_cast<T>(parts);
#else
  return *record;
#endif
}

/// Boxes and rays are grown by this share of their coordinates, so that rounding never loses a hit.
inline constexpr float kRoundingShare = 0x1p-20F;

template <class F>
SL_HD F rounding_of(const Vec3<F>& v) {
  return max_component(abs(v)) * kRoundingShare;
}

/// Distances along the ray are compared as integers, of which a GPU takes three at a time. That orders those that are
/// not negative, and keeps the others below them.
template <class F>
class BoxTest {
 public:
  using I = IntOf<F>;
  static constexpr int kMissed = std::numeric_limits<int>::max();

  SL_HD BoxTest(const Vec3<F>& origin, const Vec3<F>& direction, const F& slack) {
    const auto invert = [](const F& x) { return reciprocal(select(abs(x) < 1e-18F, F(1e-18F), x)); };
    inverse_ = {invert(direction.x), invert(direction.y), invert(direction.z)};
    before_ = fma(abs(inverse_), -slack, -origin * inverse_);
    after_ = fma(abs(inverse_), slack, -origin * inverse_);
  }

  /// Where the ray enters the box, if it does between `near` and `far`.
  SL_HD I entry(const Vec3f& centre, const Vec3f& half, I near, I far) const {
    SL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const F middle = centre[axis], reach = half[axis], rate = abs(inverse_[axis]);
      near = max(near, as_int(fma(-rate, reach, fma(middle, inverse_[axis], before_[axis]))));
      far = min(far, as_int(fma(rate, reach, fma(middle, inverse_[axis], after_[axis]))));
    }
    return select(near <= far, near, I(kMissed));
  }

 private:
  Vec3<F> inverse_, before_, after_;
};

/// Calls visit(first, count) for the leaves that a ray meets, roughly from near to far. That may lower `far`, which is
/// finite. `near` is not negative.
template <class F, class Visit>
SL_HD void descend(const Node* nodes, const BoxTest<F>& test, const F& near, const F& far, const Visit& visit) {
  using I = IntOf<F>;
  constexpr int kDone = std::numeric_limits<int>::min(), kMissed = BoxTest<F>::kMissed;
  struct alignas(max(sizeof(I), std::size_t{8})) Waiting {
    union {
      I entry;
    };
    int link;
    SL_HD Waiting() {}  // Clearing the stack would cost as much as a short walk.
  } stack[(Node::kChildren - 1) * Node::kMostDepth + 1];
  Waiting* top = stack;
  const auto pop = [&] {
    while (top != stack) {
      if (any((--top)->entry <= as_int(far))) return top->link;
    }
    return kDone;
  };

  // One node and one leaf a turn: if the threads of a warp waited for all to reach a leaf, the rays that skim a surface
  // would take twice as long, and the whole sweep waits for those.
  for (int link = 0; link != kDone;) {
    if (link >= 0) {
      const Node& node = read_global(nodes + link);
      I nearest = test.entry(node.centre[0], node.half[0], as_int(near), as_int(far));
      link = node.link[0];
      SL_UNROLL
      for (int i = 1; i < Node::kChildren; ++i) {
        const I entry = test.entry(node.centre[i], node.half[i], as_int(near), as_int(far));
        const bool is_nearer = any(entry < nearest);
        const I later = is_nearer ? nearest : entry;
        if (any(later != kMissed)) {
          top->entry = later;
          top++->link = is_nearer ? link : node.link[i];
        }
        nearest = is_nearer ? entry : nearest;
        link = is_nearer ? node.link[i] : link;
      }
      if (all(nearest == kMissed)) link = pop();
    }
    if (link < 0 && link != kDone) {
      visit(~link >> Node::kCountBits, bit_field(~link, 0, Node::kCountBits));
      link = pop();
    }
  }
}

}  // namespace scanlight
