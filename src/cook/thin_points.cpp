#include "cook/thin_points.h"

#include <algorithm>
#include <array>

#include "cook/arrange.h"
#include "cook/lattice.h"
#include "math/color.h"

namespace scanlight {
namespace {

struct Cube {
  Vec3i place;
  Vec3f offset_m, color, normal;
  float intensity = 0, count = 0, largest_radius_m = 0, spread_squared = 0;
  Word class_bits = 0;
  bool on_surface = false, spare = false;
};

/// Marks every other cube, where two of its neighbours, which are then kept, can cover for it.
void mark_spare(std::span<Cube> cubes) {
  // A cluster's surface seldom spans more cubes than this; those of one that does are not marked.
  constexpr int kSide = 64;
  if (std::ranges::any_of(cubes, [](const Cube& cube) { return max_component(cube.place) >= kSide; })) return;
  const int width = std::ranges::max(cubes, {}, [](const Cube& cube) { return cube.place.y; }).place.y + 3;
  const int height = std::ranges::max(cubes, {}, [](const Cube& cube) { return cube.place.z; }).place.z + 3;
  std::vector<std::uint64_t> rows(std::size_t{1} * width * height);
  const auto row_of = [&](const Cube& cube) { return &rows[(cube.place.z + 1) * width + cube.place.y + 1]; };
  for (const Cube& cube : cubes) *row_of(cube) |= std::uint64_t{1} << cube.place.x;
  for (Cube& cube : cubes) {
    const std::uint64_t* const row = row_of(cube);
    int neighbours = 0;
    for (const std::uint64_t bits : {row[0] << 1, row[0] >> 1, row[-1], row[1], row[-width], row[width]})
      neighbours += static_cast<int>(bits >> cube.place.x & 1);
    cube.spare = (cube.place.x + cube.place.y + cube.place.z) % 2 == 1 && neighbours >= 2;
  }
}

}  // namespace

Thinned thin_points(const Surfels& all, double finest_m) {
  const Box3d box = bounds_of(std::span(all.points));
  std::vector<Vec3f> offsets_m(all.points.size());
  std::ranges::transform(all.points, offsets_m.begin(),
                         [&](const PointRecord& p) { return cast<float>(p.position_m - box.low); });

  const auto [side_m, count, cubes] = fit_lattice(offsets_m, box.size(), finest_m);

  const std::array<float, 256>& linear = linear_of_byte();
  const auto per_m = static_cast<float>(1 / side_m);
  std::vector<Cube> sums(count);
  for (std::size_t i = 0; i < cubes.size(); ++i) {
    const PointRecord& point = all.points[i];
    Cube& cube = sums[cubes[i]];
    const Vec3f normal = PointPlanes<Word>::normal(int{point.normal});
    cube.normal = fma(normal, std::copysign(1.0F, dot(normal, cube.normal)), cube.normal);
    cube.offset_m = cube.offset_m + offsets_m[i];
    cube.color = cube.color +
                 Vec3f{linear[point.color & 0xFF], linear[point.color >> 8 & 0xFF], linear[point.color >> 16 & 0xFF]};
    cube.intensity += point.intensity;
    cube.count += 1;
    cube.largest_radius_m = max(cube.largest_radius_m, all.discs[i].radius_m);
    cube.on_surface = cube.on_surface || all.discs[i].patch != Patch::line;
    cube.class_bits = point.color & 0xFF000000;
    cube.place = cast<int>(offsets_m[i] * per_m);
  }
  for (Cube& cube : sums) cube.offset_m = cube.offset_m / cube.count;
  for (std::size_t i = 0; i < cubes.size(); ++i) {
    Cube& cube = sums[cubes[i]];
    cube.spread_squared = max(cube.spread_squared, dot(offsets_m[i] - cube.offset_m, offsets_m[i] - cube.offset_m));
  }

  mark_spare(sums);
  const auto spare = std::ranges::stable_partition(sums, std::logical_not(), &Cube::spare);

  Thinned result{.spacing_m = side_m, .spare_count = static_cast<int>(spare.size())};
  result.surfels.points.reserve(count);
  result.surfels.discs.reserve(count);
  for (const Cube& cube : sums) {
    result.surfels.points.push_back(
        {box.low + cast<double>(cube.offset_m), pack_bytes(srgb_from_linear(cube.color / cube.count)) | cube.class_bits,
         static_cast<std::uint16_t>(round_to_int(cube.intensity / cube.count)), pack_point_normal(cube.normal)});
    // Large enough to meet the neighbouring cubes' discs, and no larger than the discs that it replaces reached.
    const float reached_m = sqrt(cube.spread_squared) + cube.largest_radius_m;
    result.surfels.discs.push_back(
        {.radius_m = max(min(0.9F * static_cast<float>(side_m), reached_m), cube.largest_radius_m),
         .patch = cube.on_surface ? Patch::plane : Patch::line});
  }
  return result;
}

}  // namespace scanlight
