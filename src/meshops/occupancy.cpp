#include "meshops/occupancy.h"

#include <algorithm>

#include "meshops/triangle.h"

namespace scanlight::meshops {
namespace {

constexpr int kBias = 1 << 20;

}  // namespace

std::uint64_t Occupancy::key_of(const Vec3i& cell) {
  const Vec3<std::uint64_t> c = cast<std::uint64_t>(cell + Vec3i{kBias, kBias, kBias});
  return c.x << 42 | c.y << 21 | c.z;
}

void Occupancy::add(const Vec3d& point, double gap) {
  const float weight = gap == 0 ? 1 : 0.02F;  // A disc's outskirts count for little beside a point.
  const Vec3i cell = cell_at(point);
  Sum& sum = sums_[key_of(cell)];
  sum = {fma(cast<float>(point - cast<double>(cell)), weight, sum.offsets), sum.weight + weight,
         min(sum.gap, static_cast<float>(gap))};
}

void Occupancy::add(const SurfaceDisc& disc) {
  // A disc bridges the gaps to its neighbours, but never reaches far from its point.
  constexpr double kMostReach = 2.4, kRingStep = 0.65, kShareOfRadius = 0.8;
  if (!(max_component(abs(disc.centre)) < kReach)) return;
  add(disc.centre, 0);
  const double reach = min(kShareOfRadius * disc.radius, kMostReach);
  if (reach < kRingStep / 2) return;
  const Vec3d u = perpendicular_to(disc.normal), v = cross(disc.normal, u);
  const int rings = static_cast<int>(std::ceil(reach / kRingStep));
  for (int ring = 1; ring <= rings; ++ring) {
    const double gap = reach * ring / rings;
    for (int i = 0; i < 6 * ring; ++i) {
      const double angle = radians(60.0 * i / ring);
      add(disc.centre + (u * std::cos(angle) + v * std::sin(angle)) * gap, gap);
    }
  }
}

void Occupancy::add(const Occupancy& other) {
  for (const auto& [key, more] : other.sums_) {
    Sum& sum = sums_[key];
    sum = {sum.offsets + more.offsets, sum.weight + more.weight, min(sum.gap, more.gap)};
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

}  // namespace scanlight::meshops
