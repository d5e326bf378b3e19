#include "meshops/order.h"

#include <tbb/parallel_invoke.h>

#include <algorithm>

namespace scanlight::meshops {

void order_in_space(std::span<Placed> items, std::size_t run) {
  constexpr std::size_t kSamples = 64, kWorthATask = 8192;
  if (items.size() <= run) return;
  Box<float> box;
  for (std::size_t i = 0; i < items.size(); i += ceil_div(items.size(), kSamples))
    box.extend(to_vec(items[i].position));
  const int axis = largest_axis(box.size());
  const std::size_t left = std::bit_floor(items.size() - 1);
  std::nth_element(items.begin(), items.begin() + left, items.end(),
                   [axis](const Placed& a, const Placed& b) { return a.position[axis] < b.position[axis]; });
  const auto first = [&] { order_in_space(items.first(left), run); };
  const auto second = [&] { order_in_space(items.subspan(left), run); };
  items.size() < kWorthATask ? (first(), second()) : tbb::parallel_invoke(first, second);
}

}  // namespace scanlight::meshops
