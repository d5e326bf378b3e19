#include "cook/splitter.h"

#include <algorithm>

#include "math/box.h"

namespace scanlight {

Splitter::Splitter(std::vector<Vec3d> samples_m, int depth) : planes_(std::size_t{1} << depth) { fit(1, samples_m); }

void Splitter::fit(std::size_t node, std::span<Vec3d> samples_m) {
  if (node >= planes_.size() || samples_m.empty()) return;
  Box3d box;
  for (const Vec3d& sample : samples_m) box.extend(sample);
  const int axis = largest_axis(box.size());
  const std::size_t half = samples_m.size() / 2;
  std::ranges::nth_element(samples_m, samples_m.begin() + half, {}, [&](const Vec3d& p) { return p[axis]; });
  planes_[node] = {samples_m[half][axis], coordinate(axis)};
  fit(2 * node, samples_m.first(half));
  fit(2 * node + 1, samples_m.subspan(half));
}

}  // namespace scanlight
