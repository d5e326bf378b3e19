#include "cook/arrange.h"

#include <hwy/contrib/sort/vqsort.h>

namespace scanlight {

void order_by_medians(std::span<const std::array<float, 4>> positions, std::span<std::uint32_t> order,
                      std::size_t cluster) {
  constexpr std::size_t kSmallestRun = 16;
  constexpr int kIndexBits = std::countr_zero(kMostInCell);
  if (order.size() <= kSmallestRun) return;

  std::array<float, 4> low = positions[order[0]], high = low;
  for (const std::uint32_t index : order) {
    for (int axis = 0; axis < 4; ++axis) {
      low[axis] = min(low[axis], positions[index][axis]);
      high[axis] = max(high[axis], positions[index][axis]);
    }
  }
  const int axis = largest_axis(Vec3f{high[0] - low[0], high[1] - low[1], high[2] - low[2]});

  // A vector sort of packed keys is several times quicker than a selection that branches.
  const float scale = ((1 << (31 - kIndexBits)) - 1) / max(high[axis] - low[axis], 1e-30F);
  for (std::uint32_t& index : order)
    index |= static_cast<int>((positions[index][axis] - low[axis]) * scale) << kIndexBits;
  hwy::VQSort(order.data(), order.size(), hwy::SortAscending());
  for (std::uint32_t& key : order) key &= kMostInCell - 1;

  const std::size_t left = left_share(order.size(), order.size() > cluster ? cluster : kSmallestRun);
  order_by_medians(positions, order.first(left), cluster);
  order_by_medians(positions, order.subspan(left), cluster);
}

}  // namespace scanlight
