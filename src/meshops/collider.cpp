#include "meshops/collider.h"

#include <algorithm>
#include <unordered_set>

#include "meshops/ground.h"

namespace scanlight::meshops {
namespace {

/// A cell within this of a point counts as data.
constexpr float kNearGap = 0.65F;

template <class Visit>
void for_each_neighbour(const Vec3i& cell, const Visit& visit) {
  for (int i = 0; i < 27; ++i) {
    if (i != 13) visit(cell + Vec3i{i / 9 - 1, i / 3 % 3 - 1, i % 3 - 1});
  }
}

/// Within a sheet, neighbours surround a cell when they are seen along some axis.
bool is_on_rim(const Occupancy& occupancy, const Vec3i& cell) {
  std::array<unsigned, 3> seen{};
  for_each_neighbour(cell, [&](const Vec3i& near) {
    if (occupancy.find(near) == nullptr) return;
    const Vec3i step = near - cell + Vec3i{1, 1, 1};
    for (int axis = 0; axis < 3; ++axis) seen[axis] |= 1U << (3 * step[(axis + 1) % 3] + step[(axis + 2) % 3]);
  });
  return std::ranges::none_of(seen, [](unsigned bits) { return (bits | 0x10) == 0x1FF; });
}

/// Takes away the rim `passes` times, but for the cells that `stays` names.
template <class Stays>
void erode(Occupancy& occupancy, int passes, const Stays& stays) {
  std::vector<Vec3i> rest = passes > 0 ? occupancy.cells() : std::vector<Vec3i>(), rim;
  std::erase_if(rest, stays);
  for (int pass = 0; pass < passes; ++pass, rim.clear()) {
    std::erase_if(rest, [&](const Vec3i& cell) { return is_on_rim(occupancy, cell) && (rim.push_back(cell), true); });
    for (const Vec3i& cell : rim) occupancy.remove(cell);
  }
}

/// Whether it has data on two opposite sides, at about its own height.
bool lies_between_points(const Occupancy& occupancy, const Vec3i& cell) {
  constexpr int kReach = 3;
  const auto has_data = [&](const Vec3i& step) {
    for (int i = 0; i < 3 * kReach; ++i) {
      const Occupancy::Sum* sum = occupancy.find(cell + step * (1 + i / 3) + Vec3i{0, 0, i % 3 - 1});
      if (sum != nullptr && sum->gap <= kNearGap) return true;
    }
    return false;
  };
  return std::ranges::any_of(std::to_array<Vec3i>({{1, 0, 0}, {0, 1, 0}, {1, 1, 0}, {1, -1, 0}}),
                             [&](const Vec3i& step) { return has_data(step) && has_data(-step); });
}

/// The cells of the groups that have fewer than `least`.
std::vector<Vec3i> find_islands(const Occupancy& occupancy, double least) {
  if (least <= 1) return {};
  std::unordered_set<const Occupancy::Sum*> seen;
  std::vector<Vec3i> island, all;
  for (const Vec3i& start : occupancy.cells()) {
    if (!seen.insert(occupancy.find(start)).second) continue;
    island.assign(1, start);
    for (std::size_t i = 0; i < island.size(); ++i) {
      for_each_neighbour(Vec3i(island[i]), [&](const Vec3i& near) {
        if (const Occupancy::Sum* sum = occupancy.find(near); sum != nullptr && seen.insert(sum).second)
          island.push_back(near);
      });
    }
    if (static_cast<double>(island.size()) < least) all.insert(all.end(), island.begin(), island.end());
  }
  return all;
}

/// Discs bridge narrow gaps, and on the ground wide ones too. What they add beyond the data's edge goes.
void trim_bridges(Occupancy& occupancy, const Ground& ground) {
  constexpr float kWidestGap = 1;
  std::vector<Vec3i> far = occupancy.cells();
  std::erase_if(far, [&](const Vec3i& cell) {
    const float gap = occupancy.find(cell)->gap;
    return gap <= kNearGap || (ground.is_near(cell) ? lies_between_points(occupancy, cell) : gap <= kWidestGap);
  });
  for (const Vec3i& cell : far) occupancy.remove(cell);
  erode(occupancy, 2, [&](const Vec3i& cell) { return occupancy.find(cell)->gap == 0 || ground.is_near(cell); });
}

}  // namespace

Surface wrap_ground(Occupancy occupancy, const ColliderOptions& options) {
  for (const Vec3i& cell : find_islands(occupancy, options.least_island.value_or(0))) occupancy.remove(cell);
  Ground ground(occupancy, options.step);
  ground.drop(
      [&](const Vec3i& cell) { return occupancy.find(cell)->gap > kNearGap && !lies_between_points(occupancy, cell); });
  ground.clean_up(options.erosion, options.least_island.value_or(0));
  return ground.sheet();
}

Surface wrap_occupancy(Occupancy occupancy, const ColliderOptions& options) {
  constexpr double kSpeck = 3,
                   kLooseness = 0.12;  // Drawn wholly onto the data, the two sides of a sheet would coincide.
  const Ground ground(occupancy, options.step);
  erode(occupancy, options.erosion, [](const Vec3i&) { return false; });
  for (const Vec3i& cell : find_islands(occupancy, options.least_island.value_or(kSpeck))) {
    if (options.least_island || !ground.is_near(cell, 6)) occupancy.remove(cell);
  }
  trim_bridges(occupancy, ground);

  std::vector<CellSide> sides;
  for (const Vec3i& cell : occupancy.cells()) {
    for (int side = 0; side < 6; ++side) {
      if (occupancy.find(cell + kSides[side]) == nullptr) sides.push_back({cell, side});
    }
  }
  return wrap_cells(sides, [&](const Vec3i& corner) {
    Vec3d offsets;
    double weight = 0;
    for (int i = 0; i < 8; ++i) {
      const Vec3i step{-(i & 1), -(i >> 1 & 1), -(i >> 2)};
      const Occupancy::Sum* sum = occupancy.find(corner + step);
      if (sum == nullptr) continue;
      const double own = min(sum->weight, 1.0F);  // A dense cell must not pull the skin off a sparse one.
      offsets = fma(cast<double>(sum->offsets / sum->weight) + cast<double>(step), own, offsets);
      weight += own;
    }
    return fma(offsets, (1 - kLooseness) / weight, cast<double>(corner));
  });
}

}  // namespace scanlight::meshops
