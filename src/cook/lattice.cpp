#include "cook/lattice.h"

#include "format/cluster.h"

namespace scanlight {
namespace {

constexpr int kCoordinateBits = 20;

/// Numbers the occupied cubes in the order in which they are met, and returns how many there are.
int number_cubes(std::span<const Vec3f> offsets_m, double side_m, std::vector<std::uint16_t>& cubes) {
  constexpr int kTableBits = 12;
  std::array<std::uint16_t, 1 << kTableBits> table{};
  std::array<std::uint64_t, 1 << (kTableBits - 1)> keys;  // NOLINT(*-member-init): written before it is read.
  const auto scale = static_cast<float>(1 / side_m);
  int count = 0;
  cubes.resize(offsets_m.size());
  for (std::size_t i = 0; i < offsets_m.size(); ++i) {
    const Vec3<std::uint64_t> cube = cast<std::uint64_t>(cast<int>(offsets_m[i] * scale));
    const std::uint64_t key = cube.x | cube.y << (kCoordinateBits + 1) | cube.z << (2 * kCoordinateBits + 2);
    std::size_t slot = key * 0x9E3779B97F4A7C15 >> (64 - kTableBits);
    // Entry 0 stands for an empty slot; giving it this key ends the search there with the same test.
    for (keys[0] = key; keys[table[slot]] != key;) slot = (slot + 1) % table.size();
    const int fresh = table[slot] == 0 ? 1 : 0;
    keys[count + 1] = key;
    count += fresh;
    table[slot] += fresh * count;
    cubes[i] = table[slot] - 1;
  }
  return count;
}

}  // namespace

Lattice fit_lattice(std::span<const Vec3f> offsets_m, const Vec3d& size_m, double finest_m) {
  // On a surface the count goes as 1 / side^2, which usually leads to a nearly full cluster in two tries.
  constexpr double kAim = 232;
  constexpr int kFullEnough = 200, kTries = 6;
  finest_m = max(finest_m, std::ldexp(max_component(size_m), -kCoordinateBits));
  double side_m = std::sqrt(length(Vec3d{size_m.x * size_m.y, size_m.y * size_m.z, size_m.z * size_m.x}) / kAim);
  Lattice best{kInfinity};
  std::vector<std::uint16_t> trial;
  for (int tries = 0; best.count == 0 || (tries < kTries && best.count < kFullEnough && best.side_m > finest_m);
       ++tries) {
    side_m = max(side_m, finest_m);
    const int occupied = number_cubes(offsets_m, side_m, trial);
    if (occupied <= kMaxClusterSize && side_m < best.side_m) {
      best.side_m = side_m;
      best.count = occupied;
      best.cubes.swap(trial);
    }
    side_m *= std::sqrt(occupied / kAim);
  }
  return best;
}

}  // namespace scanlight
