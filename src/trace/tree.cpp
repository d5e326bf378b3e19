// Items are sorted along a Morton curve and split where their codes first differ (Lauterbach et al. 2009). Each level
// of the code also says whether an item is large for it (Vinkler et al. 2017), so that a wall does not widen the boxes
// of the small things in front of it.

#include "trace/tree.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>

#include "base/fail.h"

namespace scanlight {
namespace {

constexpr int kLevels = 11, kIndexBits = 20;
constexpr float kLastCell = (1 << kLevels) - 1;

/// Bit i goes to bit 4 i.
std::uint64_t spread(std::uint64_t bits) {
  bits = (bits | bits << 24) & 0x000000FF000000FF;
  bits = (bits | bits << 12) & 0x000F000F000F000F;
  bits = (bits | bits << 6) & 0x0303030303030303;
  return (bits | bits << 3) & 0x1111111111111111;
}

std::vector<std::uint64_t> sorted_keys(std::span<const Box<float>> boxes) {
  Box<float> centres;
  for (const Box<float>& box : boxes) centres.extend(box.low + box.high);
  const Vec3f size = centres.size();
  const float scale = kLastCell / max(max_component(size), 1e-30F);
  std::array axes{0, 1, 2};
  std::ranges::stable_sort(axes, {}, [&](int axis) { return size[axis]; });

  std::vector<std::uint64_t> keys(boxes.size());
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    const std::array cell = to_array((boxes[i].low + boxes[i].high - centres.low) * scale);
    const auto whole = [](float x) { return static_cast<std::uint32_t>(clamp(x, 0.0F, kLastCell)); };
    std::uint64_t code = spread(std::bit_floor(whole(max_component(boxes[i].size()) * scale / 2))) << 3;
    for (int rank = 0; rank < 3; ++rank) code |= spread(whole(cell[axes[rank]])) << rank;
    keys[i] = code << kIndexBits | i;
  }
  hwy::VQSort(keys.data(), keys.size(), hwy::SortAscending());
  return keys;
}

struct Builder {
  std::span<const Box<float>> boxes;
  const Shapes* shapes;
  std::span<const std::uint64_t> keys;
  std::span<const int> order;
  int most_in_leaf;
  std::vector<Node>& nodes;
  std::size_t root = nodes.size();

  struct Range {
    int first = 0, end = 0;

    int size() const { return end - first; }
  };

  int cut(const Range& range, bool evenly) const {
    if (evenly) return range.first + range.size() / 2;
    const std::uint64_t bit = std::bit_floor(keys[range.first] ^ keys[range.end - 1]);
    return static_cast<int>(std::partition_point(keys.begin() + range.first, keys.begin() + range.end,
                                                 [&](std::uint64_t key) { return (key & bit) == 0; }) -
                            keys.begin());
  }

  Node::Bounds bounds_of(const Range& range, const Box<float>& box, const Vec3f& normal) const {
    if (box.empty()) return {{}, {-kInfinity, -kInfinity, -kInfinity, -kInfinity}};
    const Vec2f extent = shapes == nullptr ? Vec2f{} : shapes->extent(order.subspan(range.first, range.size()), normal);
    const float slack = rounding_of(max(abs(box.low), abs(box.high)));
    const Vec3f centre = box.centre(), half = box.size() * 0.5F;
    return {{centre.x, centre.y, centre.z, (extent.x + extent.y) / 2},
            {half.x + slack, half.y + slack, half.z + slack, (extent.y - extent.x) / 2 + slack}};
  }

  /// Its children come of cutting the largest of them again and again. `normals` gets the sum of its items'.
  int add_node(const Range& all, int depth, Box<float>& bounds, Vec3f& normals) {
    // Even cuts from here on keep the tree within the depth that a walk can hold.
    const bool evenly = depth + ceil_div<int>(std::bit_width<unsigned>(all.size()), 2) >= Node::kMostDepth;
    std::array<Range, Node::kChildren> children{all};
    for (int count = 1; count < Node::kChildren; ++count) {
      Range& largest = *std::ranges::max_element(children, {}, &Range::size);
      if (largest.size() <= most_in_leaf) break;
      children[count] = {cut(largest, evenly), largest.end};
      largest.end = children[count].first;
    }

    const std::size_t index = nodes.size();
    nodes.emplace_back();
    Node node{};
    std::array<Box<float>, Node::kChildren> child_boxes;
    for (int i = 0; i < Node::kChildren; ++i) {
      const Range& child = children[i];
      Vec3f own;
      if (child.size() > most_in_leaf) {
        node.link[i] = add_node(child, depth + 1, child_boxes[i], own);
      } else {
        for (int item = child.first; item < child.end; ++item) child_boxes[i].extend(boxes[order[item]]);
        node.link[i] = Node::leaf(child.first, child.size());
        if (shapes != nullptr && child.size() > 0)
          own = normalize(shapes->normal(order[child.first])) * to_float(child.size());
      }
      bounds.extend(child_boxes[i]);
      normals = dot(normals, own) < 0 ? normals - own : normals + own;
    }
    node.normal = normalize(normals);
    for (int i = 0; i < Node::kChildren; ++i) node.bounds[i] = bounds_of(children[i], child_boxes[i], node.normal);
    nodes[index] = node;
    return static_cast<int>(index - root);
  }
};

}  // namespace

std::vector<int> build_tree(std::span<const Box<float>> boxes, const Shapes* shapes, int most_in_leaf,
                            std::vector<Node>& nodes) {
  if (boxes.size() > 1 << kIndexBits) fail("{} things are more than one tree of rays can hold.", boxes.size());
  const int count = static_cast<int>(boxes.size());
  const std::vector<std::uint64_t> keys = boxes.empty() ? std::vector<std::uint64_t>() : sorted_keys(boxes);
  std::vector<int> order(count);
  std::ranges::transform(keys, order.begin(), [](std::uint64_t key) { return key & ((1 << kIndexBits) - 1); });
  Builder builder{boxes, shapes, keys, order, most_in_leaf, nodes};
  Box<float> bounds;
  Vec3f normals;
  builder.add_node({0, count}, 0, bounds, normals);
  return order;
}

}  // namespace scanlight
