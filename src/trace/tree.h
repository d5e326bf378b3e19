// A tree of boxes, and the walk of rays through it. On the CPU the lanes of a vector walk together.
#pragma once

#include <span>
#include <vector>

#include "math/box.h"
#include "math/lanes.h"

namespace scanlight {

/// The bounds of its children. A link is the index of a node, or a leaf: a run of items.
///
/// A ray that skims a slope passes through the boxes of all that lies under it. So each child is also held between two
/// planes, parallel to the surface in the node, which halves the steps of such rays.
struct alignas(16) Node {
  static constexpr int kChildren = 4, kMostDepth = 16, kCountBits = 4;

  /// Along x, y, z and the normal. `half` is negative where there is no child.
  struct Bounds {
    float centre[4], half[4];
  };

  Vec3f normal;
  alignas(16) Bounds bounds[kChildren];
  int link[kChildren];

  static int leaf(int first, int count) { return ~(first << kCountBits | count); }
};

/// What a tree needs to know of its items, if it is to have planes.
class Shapes {
 public:
  virtual ~Shapes() = default;
  /// Of any length and either sign.
  virtual Vec3f normal(int item) const = 0;
  /// The least and the most of `direction` times a point of the items.
  virtual Vec2f extent(std::span<const int> items, const Vec3f& direction) const = 0;
};

/// Appends a tree, root first, whose links count from its root, and gives the order in which its leaves list the boxes.
/// There may be no boxes, or up to 2^20, and `shapes` may be null.
std::vector<int> build_tree(std::span<const Box<float>> boxes, const Shapes* shapes, int most_in_leaf,
                            std::vector<Node>& nodes);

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
  return (abs(v.x) + abs(v.y) + abs(v.z)) * kRoundingShare;
}

/// Where a ray crosses planes that face one way. Distances are compared as integers, of which a GPU takes three at a
/// time. That orders those that are not negative, and keeps the others below them.
template <class F>
class Crossing {
 public:
  SL_HD Crossing(const F& origin, const F& direction, const F& slack)
      : inverse_(reciprocal(select(abs(direction) < 1e-18F, F(1e-18F), direction))),
        before_(fma(abs(inverse_), -slack, -origin * inverse_)),
        after_(fma(abs(inverse_), slack, -origin * inverse_)) {}

  SL_HD void narrow(const Node::Bounds& bounds, int axis, IntOf<F>& near, IntOf<F>& far) const {
    const F middle = bounds.centre[axis], reach = bounds.half[axis];
    near = max(near, as_int(fma(-abs(inverse_), reach, fma(middle, inverse_, before_))));
    far = min(far, as_int(fma(abs(inverse_), reach, fma(middle, inverse_, after_))));
  }

 private:
  F inverse_, before_, after_;
};

/// Calls visit(first, count) for the leaves that a ray meets, roughly from near to far. That may lower `far`, which is
/// finite. `near` is not negative, and `slack` is how far rounding may have moved the ray.
template <bool WithPlanes, class F, class Visit>
SL_HD void descend(const Node* nodes, const Vec3<F>& origin, const Vec3<F>& direction, const F& slack, const F& near,
                   const F& far, const Visit& visit) {
  using I = IntOf<F>;
  constexpr int kDone = std::numeric_limits<int>::min(), kMissed = std::numeric_limits<int>::max();
  const Crossing<F> x(origin.x, direction.x, slack), y(origin.y, direction.y, slack), z(origin.z, direction.z, slack);
  struct alignas(max(sizeof(I), std::size_t{8})) Waiting {
    union {
      I entry;
    };
    int link;
    SL_HD Waiting() {}  // Clearing the stack would cost as much as a short walk.
  } stack[(Node::kChildren - 1) * Node::kMostDepth + 1];
  int depth = 0;
  const auto pop = [&] {
    while (depth > 0) {
      if (any(stack[--depth].entry <= as_int(far))) return stack[depth].link;
    }
    return kDone;
  };

  for (int link = 0; link != kDone; link = pop()) {
    while (link >= 0) {
      const Node& node = read_global(nodes + link);
      const Crossing<F> plane(dot(origin, cast<F>(node.normal)), dot(direction, cast<F>(node.normal)), slack);
      const auto entry_of = [&](const Node::Bounds& bounds) {
        I from = as_int(near), to = as_int(far);
        x.narrow(bounds, 0, from, to), y.narrow(bounds, 1, from, to), z.narrow(bounds, 2, from, to);
        if constexpr (WithPlanes) plane.narrow(bounds, 3, from, to);
        return select(from <= to, from, I(kMissed));
      };
      I nearest = entry_of(node.bounds[0]);
      link = node.link[0];
      SL_UNROLL
      for (int i = 1; i < Node::kChildren; ++i) {
        const I entry = entry_of(node.bounds[i]);
        const bool is_nearer = any(entry < nearest);
        const I later = is_nearer ? nearest : entry;
        if (any(later != kMissed)) {
          stack[depth].entry = later;
          stack[depth++].link = is_nearer ? link : node.link[i];
        }
        nearest = is_nearer ? entry : nearest;
        link = is_nearer ? node.link[i] : link;
      }
      if (all(nearest == kMissed)) link = pop();
    }
    if (link == kDone) return;
    visit(~link >> Node::kCountBits, bit_field(~link, 0, Node::kCountBits));
  }
}

}  // namespace scanlight
