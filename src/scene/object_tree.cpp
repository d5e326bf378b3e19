// Objects are sorted along a Morton curve and divided at its highest differing bit, which is quick enough to do anew
// whenever one moves.

#include "scene/object_tree.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>

namespace scanlight {
namespace {

constexpr int kAxisBits = 12, kMemberBits = 64 - 3 * kAxisBits;

/// Puts two zeros before each bit.
std::uint64_t spread(std::uint64_t bits) {
  bits = (bits | bits << 16) & 0x00FF0000FF;
  bits = (bits | bits << 8) & 0x0F00F00F00F;
  bits = (bits | bits << 4) & 0x0C30C30C30C3;
  return (bits | bits << 2) & 0x249249249249;
}

void extend(ObjectTree::Bounds& all, const ObjectTree::Bounds& part) {
  all.box_m.extend(part.box_m);
  all.reach_m = max(all.reach_m, part.reach_m);
  all.reach_px = max(all.reach_px, part.reach_px);
  all.clusters += part.clusters;
}

}  // namespace

ObjectTree::ObjectTree(std::span<const Member> members) {
  if (members.empty()) return;
  Box3d centres_m;
  for (const Member& member : members) centres_m.extend(member.bounds.box_m.centre());
  const double per_m = ((1 << kAxisBits) - 1) / max(max_component(centres_m.size()), 1e-9);
  std::vector<std::uint64_t> keys(members.size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    const auto cell = cast<std::uint64_t>((members[i].bounds.box_m.centre() - centres_m.low) * per_m);
    keys[i] = (spread(cell.x) | spread(cell.y) << 1 | spread(cell.z) << 2) << kMemberBits | i;
  }
  hwy::VQSort(keys.data(), keys.size(), hwy::SortAscending());
  instances_.resize(members.size());
  grow(members, keys, 0);
}

ObjectTree::Bounds ObjectTree::grow(std::span<const Member> members, std::span<const std::uint64_t> keys, int first) {
  constexpr std::size_t kMostInLeaf = 4;
  const std::size_t index = nodes_.size();
  nodes_.push_back({.first = first, .count = static_cast<int>(keys.size())});
  Bounds bounds;
  if (keys.size() <= kMostInLeaf) {
    for (const std::uint64_t key : keys) {
      const Member& member = members[key & ((std::uint64_t{1} << kMemberBits) - 1)];
      instances_[first++] = member.instance;
      extend(bounds, member.bounds);
    }
  } else {
    const std::uint64_t bit = std::bit_floor(keys.front() ^ keys.back());
    const auto half = std::ranges::partition_point(keys, [&](auto key) { return (key & bit) == 0; }) - keys.begin();
    bounds = grow(members, keys.first(half), first);
    nodes_[index].second_child = static_cast<int>(nodes_.size());
    extend(bounds, grow(members, keys.subspan(half), first + static_cast<int>(half)));
  }
  return nodes_[index].bounds = bounds;
}

}  // namespace scanlight
