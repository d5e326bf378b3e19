#include "cook/bulk.h"

#include <algorithm>

namespace scanlight {

Box3d bulk_of(std::span<const Vec3d> samples_m) {
  Box3d box;
  std::vector<double> values(samples_m.size());
  const auto trimmed = static_cast<std::ptrdiff_t>(samples_m.size() < 10 ? 0 : ceil_div(samples_m.size(), 50));
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::transform(samples_m, values.begin(), [&](const Vec3d& p) { return p[axis]; });
    const auto ranked = [&](std::ptrdiff_t rank) {
      std::ranges::nth_element(values, values.begin() + rank);
      return values[rank];
    };
    box.low[axis] = ranked(trimmed);
    box.high[axis] = ranked(std::ssize(values) - 1 - trimmed);
  }
  const Vec3d room = Vec3d{1, 1, 1} * (max_component(box.size()) / 2);
  return {box.low - room, box.high + room};
}

std::vector<Vec3d> outline_of(std::span<const Vec3d> candidates_m, const Box3d& bulk_m) {
  std::vector<Vec3d> inside, outline;
  std::ranges::copy_if(candidates_m, std::back_inserter(inside), [&](const Vec3d& p) { return bulk_m.contains(p); });
  if (inside.empty()) return {bulk_m.centre()};
  constexpr int kDirections = 5 * 5 * 5;
  for (int i = 0; i < kDirections / 2; ++i) {  // The other half are their opposites.
    const Vec3d direction = cast<double>(Vec3i{i % 5 - 2, i / 5 % 5 - 2, i / 25 - 2});
    const Vec3d *least = inside.data(), *most = least;
    double low = 0, high = 0;
    for (const Vec3d& p : inside) {
      const double along = dot(p - inside[0], direction);
      if (along < low) low = along, least = &p;
      if (along > high) high = along, most = &p;
    }
    for (const Vec3d* extreme : {least, most}) {
      if (std::ranges::find(outline, *extreme) == outline.end()) outline.push_back(*extreme);
    }
  }
  return outline;
}

Grid fit_grid(const AssetInfo& info, double coarsest_m, double fraction, int bits) {
  const Box3d bulk = info.bulk_m();
  const double size_m = max_component(bulk.size());
  const double wanted_m = size_m > 0 ? min(coarsest_m, size_m * fraction) : coarsest_m;
  const double finest_m = max(std::ldexp(max_component(info.bounds_m.size()), 1 - bits), 1e-15);
  const double step_m = std::ldexp(1.0, std::ilogb(max(wanted_m, finest_m)));
  return {bulk.low, {step_m, step_m, step_m}};
}

}  // namespace scanlight
