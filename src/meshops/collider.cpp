#include "meshops/collider.h"

#include <algorithm>
#include <unordered_set>

namespace scanlight::meshops {
namespace {

constexpr int kBias = 1 << 20;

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

}  // namespace

std::uint64_t Occupancy::key_of(const Vec3i& cell) {
  const Vec3<std::uint64_t> c = cast<std::uint64_t>(cell + Vec3i{kBias, kBias, kBias});
  return c.x << 42 | c.y << 21 | c.z;
}

void Occupancy::add(const Vec3d& point, float weight) {
  const Vec3i cell = cell_at(point);
  Sum& sum = sums_[key_of(cell)];
  sum = {fma(cast<float>(point - cast<double>(cell)), weight, sum.offsets), sum.weight + weight};
}

void Occupancy::add(const SurfaceDisc& disc) {
  // A disc bridges the gaps to its neighbours, but never reaches far from its point, and counts for little beside one.
  constexpr double kMostReach = 1.3, kRingStep = 0.65, kShareOfRadius = 0.8;
  constexpr float kRingWeight = 0.02F;
  if (!(max_component(abs(disc.centre)) < kReach)) return;
  add(disc.centre, 1);
  const double reach = min(kShareOfRadius * disc.radius, kMostReach);
  if (reach < kRingStep / 2) return;
  const Vec3d u = normalize(cross(disc.normal, abs(disc.normal.x) < 0.7 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0}));
  const Vec3d v = cross(disc.normal, u);
  const int rings = reach > kRingStep ? 2 : 1;
  for (int ring = 1; ring <= rings; ++ring) {
    for (int i = 0; i < 6 * ring; ++i) {
      const double angle = radians(60.0 * i / ring);
      add(disc.centre + (u * std::cos(angle) + v * std::sin(angle)) * (reach * ring / rings), kRingWeight);
    }
  }
}

void Occupancy::add(const Occupancy& other) {
  for (const auto& [key, more] : other.sums_) {
    Sum& sum = sums_[key];
    sum = {sum.offsets + more.offsets, sum.weight + more.weight};
  }
}

const Occupancy::Sum* Occupancy::find(const Vec3i& cell) const {
  const auto found = sums_.find(key_of(cell));
  return found == sums_.end() ? nullptr : &found->second;
}

std::vector<Vec3i> Occupancy::cells() const {
  std::vector<std::uint64_t> keys;
  keys.reserve(sums_.size());
  for (const auto& entry : sums_) keys.push_back(entry.first);
  std::ranges::sort(keys);
  std::vector<Vec3i> all(keys.size());
  std::ranges::transform(keys, all.begin(), [](std::uint64_t key) {
    const auto field = [&](int shift) { return static_cast<int>(key >> shift & (2 * kBias - 1)) - kBias; };
    return Vec3i{field(42), field(21), field(0)};
  });
  return all;
}

void clean_up(Occupancy& occupancy, const ColliderOptions& options) {
  for (int pass = 0; pass < options.erosion; ++pass) {
    std::vector<Vec3i> rim = occupancy.cells();
    std::erase_if(rim, [&](const Vec3i& cell) { return !is_on_rim(occupancy, cell); });
    for (const Vec3i& cell : rim) occupancy.remove(cell);
  }
  if (options.least_island <= 1) return;
  std::unordered_set<const Occupancy::Sum*> seen;
  std::vector<Vec3i> island, unwanted;
  for (const Vec3i& start : occupancy.cells()) {
    if (!seen.insert(occupancy.find(start)).second) continue;
    island.assign(1, start);
    for (std::size_t i = 0; i < island.size(); ++i) {
      for_each_neighbour(Vec3i(island[i]), [&](const Vec3i& near) {
        if (const Occupancy::Sum* sum = occupancy.find(near); sum != nullptr && seen.insert(sum).second)
          island.push_back(near);
      });
    }
    if (static_cast<double>(island.size()) < options.least_island)
      unwanted.insert(unwanted.end(), island.begin(), island.end());
  }
  for (const Vec3i& cell : unwanted) occupancy.remove(cell);
}

Surface wrap_occupancy(const Occupancy& occupancy) {
  // Drawn wholly onto the data, the two sides of a sheet would coincide.
  constexpr double kLooseness = 0.15;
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
