#include "meshops/cells.h"

#include <tbb/parallel_for.h>

#include <mutex>

#include "meshops/reducer.h"
#include "meshops/sets.h"

namespace scanlight::meshops {
namespace {

/// Numbers the corners of the sides, joining them along edges. Where four sides meet, those that face the same empty
/// cell are joined, so that the skin stays a manifold, which the reducer needs to get far.
std::vector<Index> join_corners(std::span<const CellSide> sides, const std::vector<Vec3i>& corners) {
  const auto after = [](Index i) { return (i & ~3U) | ((i + 1) & 3); };
  const auto faced = [&](Index i) { return sides[i / 4].cell + kSides[sides[i / 4].side]; };
  std::vector<Vec3i> middles(corners.size());
  for (Index i = 0; i < corners.size(); ++i) middles[i] = corners[i] + corners[after(i)];
  const std::vector<Index> edges = number_distinct(middles);
  std::vector<Index> last(edges.size(), kNone), earlier(edges.size());
  std::vector<std::uint8_t> counts(edges.size());
  for (Index i = 0; i < edges.size(); ++i) earlier[i] = std::exchange(last[edges[i]], i), ++counts[edges[i]];

  Sets sets(corners.size());
  for (Index i = 0; i < edges.size(); ++i) {
    for (Index k = earlier[i]; k != kNone; k = earlier[k]) {
      if (counts[edges[i]] == 2 || faced(i) == faced(k)) sets.join(i, after(k)), sets.join(after(i), k);
    }
  }
  std::vector<Index> numbers(corners.size());
  for (Index i = 0, count = 0; i < numbers.size(); ++i)
    numbers[i] = sets.find(i) == i ? count++ : numbers[sets.find(i)];
  return numbers;
}

}  // namespace

Surface wrap_cells(std::span<const CellSide> sides, const std::function<Vec3d(const Vec3i&)>& place) {
  std::vector<Vec3i> corners;
  corners.reserve(4 * sides.size());
  for (const auto& [cell, side] : sides) {
    Vec3i first = cell, u, v;
    first[side / 2] += side % 2;
    u[(side / 2 + 2 - side % 2) % 3] = v[(side / 2 + 1 + side % 2) % 3] = 1;
    corners.insert(corners.end(), {first, first + u, first + u + v, first + v});
  }
  const std::vector<Index> numbers = join_corners(sides, corners);
  std::size_t count = 0;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i] == count) corners[count++] = corners[i];
  }
  Surface surface{std::vector<Vec3d>(count)};
  tbb::parallel_for(std::size_t{0}, count, [&](std::size_t i) { surface.positions_m[i] = place(corners[i]); });
  surface.faces.reserve(2 * sides.size());
  for (const Index* quad = numbers.data(); quad != numbers.data() + numbers.size(); quad += 4) {
    const auto diagonal = [&](int i) {
      return length(surface.positions_m[quad[i]] - surface.positions_m[quad[i + 2]]);
    };
    const int start = diagonal(0) <= diagonal(1) ? 0 : 1;
    surface.faces.push_back({{quad[start], quad[start + 1], quad[start + 2]}});
    surface.faces.push_back({{quad[start], quad[start + 2], quad[(start + 3) % 4]}});
  }
  return surface;
}

Surface reduce_surface(Surface surface, double limit, const Progress& progress) {
  Reducer reducer(std::move(surface), {});
  std::mutex mutex;
  reducer.reduce(limit, 0, [&](double fraction) {
    const std::scoped_lock lock(mutex);
    report(progress, "reducing", fraction);
  });
  return reducer.result();
}

}  // namespace scanlight::meshops
