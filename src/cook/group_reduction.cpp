#include "cook/group_reduction.h"

#include <algorithm>

#include "meshops/decimate.h"
#include "meshops/measure.h"
#include "meshops/reducer.h"

namespace scanlight {
namespace {

using meshops::Face;
using meshops::Index;
using meshops::rounded_up;
using meshops::Surface;

/// A level is drawn where its faces are a few pixels wide, and there a change of shading shows less than a shift.
constexpr double kNormalWeight = 0.4;

/// Between `least` and `most`, where `most` stands for that or more.
double distance_between(const Surface& fine, const Surface& coarse, Index part_count, double least, double most) {
  return std::ranges::max(
      meshops::measure_m(fine, {fine.positions_m, fine.faces}, coarse, part_count, {least, most, 1.1}));
}

/// Nothing if seams hold it back, or if it has lost a thin feature, which shows as a distance far above its estimate.
std::optional<Surface> decimate(const Surface& surface, std::span<const std::uint8_t> locked, Index part_count) {
  constexpr double kMostOfEstimate = 3;
  const GroupErrors earlier(surface);
  auto [reduced, estimate] = meshops::decimate(surface, locked, surface.faces.size() / 4, kNormalWeight);
  if (reduced.faces.empty() || reduced.faces.size() > surface.faces.size() / 2) return std::nullopt;
  const double most = kMostOfEstimate * max(estimate, 1.0) + earlier.distance;
  const double step = distance_between(surface, reduced, part_count, max(estimate, 1.0), most);
  if (step >= most) return std::nullopt;
  for (Face& face : reduced.faces) {
    face.error_m = rounded_up(earlier.distance + step);
    face.drift_m = static_cast<float>(std::hypot(earlier.drift, estimate));
  }
  return std::move(reduced);
}

/// Raises the limit until about half of the triangles have gone, or the easy ones have. Returns the last limit.
double reduce_far_enough(meshops::Reducer& reducer, double limit, double widest, bool exact) {
  const std::size_t count = reducer.face_count();
  for (;;) {
    const std::size_t before = reducer.face_count();
    reducer.reduce(limit, exact ? 0 : count / 4);
    const bool stalled = before - reducer.face_count() < count / 20;
    if (reducer.face_count() <= (stalled ? count * 3 / 4 : count * 3 / 5) || limit > widest) return limit;
    limit *= stalled ? 4 : 2;
  }
}

std::optional<Surface> reduce(Surface surface, std::vector<std::uint8_t> locked, Index part_count, bool exact) {
  const GroupErrors earlier(surface);
  const Surface before{surface.positions_m, surface.faces};
  // Exact proofs are against the group as it is now, so they start from nothing.
  for (Face& face : exact ? surface.faces : std::span<Face>()) face.error_m = face.drift_m = 0;
  meshops::Reducer reducer(
      std::move(surface),
      {.exact = exact, .whole_numbers = true, .normal_weight = kNormalWeight, .locked = std::move(locked)});
  const double typical = reducer.typical_cost_m();
  const double first = exact ? max(0.7 * earlier.larger(), typical) : 1.5 * earlier.larger() + 5 * typical;
  const double limit = reduce_far_enough(reducer, max(first, 2.0), length(before.bounds_m().size()) / 4, exact);
  if (reducer.face_count() > before.faces.size() * 17 / 20) return std::nullopt;

  Surface reduced = reducer.result();
  const GroupErrors now(reduced);
  // Sums overstate the distance about twice. It is measured if that may lower the group's error much.
  const double most = exact ? limit : now.distance - earlier.distance,
               least = max(now.drift - earlier.distance, most / 4);
  const bool may_gain = most - least > 0.3 * (earlier.distance + most) && most > 0;
  const double step = may_gain ? distance_between(before, reduced, part_count, least, most) : most;
  for (Face& face : reduced.faces) {
    if (exact || (may_gain && step < 0.9 * most)) face.error_m = rounded_up(earlier.distance + step);
    if (exact) face.drift_m = static_cast<float>(std::hypot(earlier.drift, face.drift_m));
  }
  return reduced;
}

}  // namespace

GroupErrors::GroupErrors(const Surface& surface) {
  for (const Face& face : surface.faces)
    distance = max<double>(distance, face.error_m), drift = max<double>(drift, face.drift_m);
}

std::optional<Surface> reduce_group_surface(Surface surface, std::vector<std::uint8_t> locked, Index part_count,
                                            Effort effort) {
  if (std::optional<Surface> quick = effort == Effort::decimate ? decimate(surface, locked, part_count) : std::nullopt)
    return quick;
  return reduce(std::move(surface), std::move(locked), part_count, effort == Effort::exact);
}

}  // namespace scanlight
