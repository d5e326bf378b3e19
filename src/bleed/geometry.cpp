#include "bleed/geometry.h"

#include <algorithm>

#include "base/fail.h"
#include "bleed/emitters.h"
#include "bleed/surfel_tree.h"

namespace scanlight::bleed {
namespace {

/// Walks the emissive triangles in even steps of power, once for each set.
void sample_emitters(const Pieces& pieces, Geometry& geometry) {
  std::vector<double> sums{0};
  for (const auto& [index, corners_m] : pieces.emissive) {
    const Shape& shape = geometry.shapes[index];
    sums.push_back(sums.back() + double{shape.area_m2} * brightness(unpack_radiance(shape.emission)));
  }
  if (!(sums.back() > 0)) return;
  const int count = geometry.emitter_samples = geometry.map.pixels() / 4;
  geometry.samples_per_power = static_cast<float>(count / sums.back());
  geometry.emitters.resize(std::size_t{1} * count * Emitters::kFields * Emitters::kSets);
  const Shapes shapes = shapes_of(geometry, pieces);
  for (int i = 0; i < count * Emitters::kSets; ++i) {
    const int sample = i / Emitters::kSets, set = i % Emitters::kSets, column = set % 4, row = set / 4;
    const double at = (sample + (column + (row + 0.5) / 4) / 4) / count * sums.back();
    const std::size_t k = std::ranges::upper_bound(sums, at) - sums.begin() - 1;
    const auto& [index, corners_m] = pieces.emissive[k];
    const Shape& shape = geometry.shapes[index];
    const Vec2f w =
        spread_weights((at - sums[k]) / (sums[k + 1] - sums[k]), sample * kGolden + (row + (column + 0.5) / 4) / 4);
    const Vec3f point_m = corners_m[0] + (corners_m[1] - corners_m[0]) * w.x + (corners_m[2] - corners_m[0]) * w.y;
    const Vec3f emission = unpack_radiance(shape.emission);
    const Vec3f radiance = emission * shapes.surface(geometry.coats[index], shape.normal, w, 0.0F).alpha;
    float* value = &geometry.emitters[sample * Emitters::kFields * Emitters::kSets + set];
    for (const Vec3f& part : {point_m, shape.normal, radiance}) {
      for (int axis = 0; axis < 3; ++axis, value += Emitters::kSets) *value = part[axis];
    }
    *value = brightness(emission) * geometry.samples_per_power;
  }
}

template <class T>
void reorder(std::vector<T>& values, std::span<const int> order) {
  std::vector<T> sorted(values.size());
  std::ranges::transform(order, sorted.begin(), [&](int index) { return values[index]; });
  values = std::move(sorted);
}

[[noreturn]] void fail_for_room(const Spacing& spacing, const Quality& quality) {
  fail("bounce light needs more than {} surfels here, which is all that fit in memory. Raise {}.", spacing.most_surfels,
       quality.surfel_size_m ? "surfel_size or memory" : "memory");
}

}  // namespace

std::uint64_t Geometry::bytes() const {
  const auto of = [](const auto& values) { return std::span(values).size_bytes(); };
  return of(surfels) + of(branches) + of(receivers) + of(summed) + of(nodes) + of(shapes) + of(coats);
}

Geometry make_geometry(std::span<const Subject> subjects, const World& world, const Quality& quality) {
  if (subjects.empty())
    return {.map = CubeMap::for_solid_angle(quality.solid_angle), .branches = {{}}, .level_starts = {0}};
  const Census census(subjects, quality);
  for (double share = 1;; share /= 2) {
    const Spacing spacing = census.spacing(share);
    if (quality.surfel_size_m && spacing.expected_surfels > 2 * static_cast<double>(spacing.most_surfels))
      fail_for_room(spacing, quality);
    Geometry geometry{spacing.origin_m, static_cast<float>(spacing.cell_m), spacing.depth,
                      CubeMap::for_solid_angle(quality.solid_angle)};
    Pieces pieces = take_apart(subjects, world, quality, spacing, geometry);
    std::optional<std::list<Diced>> diced = dice(pieces, shapes_of(geometry, pieces), spacing);
    if (!diced && (quality.surfel_size_m || share < 1e-3)) fail_for_room(spacing, quality);
    if (!diced) continue;
    build_surfel_tree(std::move(*diced), geometry);
    sample_emitters(pieces, geometry);
    const std::vector<int> order = build_tree(pieces.shape_boxes_m, nullptr, 4, geometry.nodes);
    reorder(geometry.shapes, order), reorder(geometry.coats, order);
    return geometry;
  }
}

}  // namespace scanlight::bleed
