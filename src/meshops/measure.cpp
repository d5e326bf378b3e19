#include "meshops/measure.h"

#include <algorithm>
#include <mutex>

#include "meshops/draping.h"
#include "meshops/finder.h"
#include "meshops/runs.h"

namespace scanlight::meshops {
namespace {

/// Raises each part's bound to the distance from `from` to `to`, for every `stride`th face that is_shown(face, bound)
/// does not vouch for. With a stride, only a corner and the centre are tried.
template <class IsShown>
void raise_bounds(const Surface& from, const Surface& to, const TriangleTree& tree, const Tolerance& given,
                  std::size_t stride, std::vector<double>& bounds_m, const IsShown& is_shown) {
  const std::vector<double> start_m = bounds_m;
  std::mutex mutex;
  for_each_run(from.faces.size(), [&](std::size_t first, std::size_t end) {
    std::vector<double> own_m = start_m;
    Cover cover;
    Finder find(to, tree, 2 * given.limit_m);
    for (std::size_t i = first; i < end; i += stride) {
      const Face& face = from.faces[i];
      double& bound_m = own_m[face.part];
      if (bound_m >= given.limit_m || is_shown(i, bound_m)) continue;
      const Corners corners = from.corners(face);
      find.aim(face.part, bound_m);
      if (cover.is_within(corners, find.last().triangle, bound_m)) continue;
      Tolerance tolerance{bound_m, given.limit_m, given.margin};
      const auto probe = [&](const Vec3d& p) {
        const Triangle* near = find(p).triangle;
        return near != nullptr && tolerance.admit(sqrt(near->distance_squared(p)));
      };
      const bool shown = stride == 1 ? cover(corners, tolerance, kMostPieces, find, [](Index, double) {})
                                     : probe(corners[0]) && probe(point_at(corners, Vec3d{1, 1, 1} / 3));
      bound_m = shown ? tolerance.accept_m : given.limit_m;
    }
    const std::scoped_lock lock(mutex);
    std::ranges::transform(bounds_m, own_m, bounds_m.begin(), [](double a, double b) { return max(a, b); });
  });
}

}  // namespace

std::vector<double> measure_m(const Surface& fine, const TriangleTree& fine_tree, const Surface& coarse,
                              Index part_count, const Tolerance& tolerance) {
  std::vector<double> bounds_m(part_count, min(max(4 * fine_tree.rounding_m(), tolerance.accept_m), tolerance.limit_m));
  const TriangleTree coarse_tree(coarse.positions_m, coarse.faces);
  // Samples come first, so that few pieces are cut to a tolerance that later turns out needless.
  raise_bounds(fine, coarse, coarse_tree, tolerance, 16, bounds_m, [](Index, double) { return false; });
  if (std::ranges::min(bounds_m) >= tolerance.limit_m) return bounds_m;

  Draping draping(fine, coarse, coarse_tree, tolerance.limit_m);
  raise_bounds(fine, coarse, coarse_tree, tolerance, 1, bounds_m, [&](Index face, double bound_m) {
    Draping::Under under;
    return draping.drape(face, bound_m, under);
  });
  raise_bounds(coarse, fine, fine_tree, tolerance, 1, bounds_m,
               [&](Index face, double) { return draping.covers(face); });
  return bounds_m;
}

}  // namespace scanlight::meshops
