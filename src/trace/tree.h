// A binary tree of boxes, and the walk of rays through it. On the CPU the lanes of a vector walk together.
#pragma once

#include <span>
#include <vector>

#include "math/box.h"
#include "math/lanes.h"

namespace scanlight {

/// The boxes of two children. A link is the index of a node, or a leaf: a run of items.
struct alignas(16) Node {
  static constexpr int kCountBits = 4, kMostDepth = 66;
  Vec3f low[2], high[2];
  int link[2];

  static int leaf(int first, int count) { return ~(first << kCountBits | count); }
};
static_assert(sizeof(Node) == 64);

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

template <class F>
class BoxTest {
 public:
  SL_HD BoxTest(const Vec3<F>& origin, const Vec3<F>& direction, const F& slack) {
    const auto invert = [](const F& x) { return reciprocal(select(abs(x) < 1e-18F, F(1e-18F), x)); };
    const Vec3<F> pad{slack, slack, slack};
    inverse_ = {invert(direction.x), invert(direction.y), invert(direction.z)};
    to_low_ = -(origin + pad) * inverse_;
    to_high_ = (pad - origin) * inverse_;
  }

  /// Where the ray enters the box; infinite if it does not between `near` and `far`.
  SL_HD F entry(const Vec3f& low, const Vec3f& high, F near, F far) const {
    SL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const F a = fma(F(low[axis]), inverse_[axis], to_low_[axis]),
              b = fma(F(high[axis]), inverse_[axis], to_high_[axis]);
      near = max(near, min(a, b));
      far = min(far, max(a, b));
    }
    return select(near <= far, near, F(kInfinity));
  }

 private:
  Vec3<F> inverse_, to_low_, to_high_;
};

/// Calls visit(first, count) for the leaves that a ray meets, roughly from near to far. That may lower `far`, which is
/// finite.
template <class F, class Visit>
SL_HD void descend(const Node* nodes, const BoxTest<F>& test, const F& near, const F& far, const Visit& visit) {
  constexpr int kDone = std::numeric_limits<int>::min();
  struct Waiting {
    union {
      F entry;
    };
    int link;
    SL_HD Waiting() {}  // Clearing the stack would cost as much as a short walk.
  } stack[Node::kMostDepth];
  int depth = 0;
  const auto pop = [&] {
    while (depth > 0) {
      if (any(stack[--depth].entry <= far)) return stack[depth].link;
    }
    return kDone;
  };

  for (int link = 0; link != kDone; link = pop()) {
    while (link >= 0) {
      const Node& node = read_global(nodes + link);
      const F a = test.entry(node.low[0], node.high[0], near, far),
              b = test.entry(node.low[1], node.high[1], near, far);
      const bool meets_a = any(a < kInfinity), meets_b = any(b < kInfinity);
      if (meets_a && meets_b) {
        const bool b_first = any(b < a);
        stack[depth].entry = b_first ? a : b;
        stack[depth++].link = b_first ? node.link[0] : node.link[1];
        link = b_first ? node.link[1] : node.link[0];
      } else {
        link = meets_a ? node.link[0] : meets_b ? node.link[1] : pop();
      }
    }
    if (link == kDone) return;
    visit(~link >> Node::kCountBits, bit_field(~link, 0, Node::kCountBits));
  }
}

}  // namespace scanlight
