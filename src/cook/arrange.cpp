#include "cook/arrange.h"

#include <hwy/contrib/sort/vqsort.h>

#include <numeric>

namespace scanlight {
namespace {

constexpr int kIndexBits = std::countr_zero(kMostInCell);
constexpr std::uint32_t kIndexMask = kMostInCell - 1;

/// For each axis, a coordinate above the position's index. A vector sort of such keys is several times quicker than a
/// selection that branches.
using Keys = std::array<std::uint32_t, 3>;

void split(std::span<const Keys> keys, std::span<std::uint32_t> order, std::size_t cluster) {
  constexpr std::size_t kSmallestRun = 16, kSamples = 16;
  if (order.size() <= kSmallestRun) return;
  Box<std::int32_t> box;
  for (std::size_t i = 0; i < kSamples; ++i) {
    box.extend(cast<std::int32_t>(to_vec(keys[order[i * (order.size() - 1) / (kSamples - 1)] & kIndexMask])));
  }
  const int axis = largest_axis(box.size());
  for (std::uint32_t& key : order) key = keys[key & kIndexMask][axis];
  hwy::VQSort(order.data(), order.size(), hwy::SortAscending());

  const std::size_t left = left_share(order.size(), order.size() > cluster ? cluster : kSmallestRun);
  split(keys, order.first(left), cluster);
  split(keys, order.subspan(left), cluster);
}

}  // namespace

std::vector<std::uint32_t> order_by_medians(std::span<const Vec3f> positions, std::size_t cluster) {
  Box<float> box;
  for (const Vec3f& position : positions) box.extend(position);
  const float scale = ((1 << (31 - kIndexBits)) - 1) / max(max_component(box.size()), 1e-30F);
  std::vector<Keys> keys(positions.size());
  for (int i = 0; i < std::ssize(positions); ++i) {
    keys[i] =
        to_array(cast<std::uint32_t>(cast<int>((positions[i] - box.low) * scale) * (1 << kIndexBits) + Vec3i{i, i, i}));
  }
  std::vector<std::uint32_t> order(positions.size());
  std::iota(order.begin(), order.end(), 0);
  split(keys, order, cluster);
  for (std::uint32_t& key : order) key &= kIndexMask;
  return order;
}

}  // namespace scanlight
