#include "cook/discs.h"

#include <algorithm>

namespace scanlight {
namespace {

std::vector<Cell> clusters_in(std::span<const Cell> cells) {
  std::vector<Cell> clusters;
  for (const Cell& cell : cells) std::ranges::copy(runs_of(cell, kMaxClusterSize), std::back_inserter(clusters));
  return clusters;
}

/// A scanner's lines are often much denser along than across, and then a point's nearest neighbours all lie on its own
/// line. Such points take their disc from a thinned copy of the cloud, if that shows a plane. Wires and twigs do not.
std::vector<Disc> fit_at_scales(std::span<const PointRecord> points, std::span<const Cell> cells, VectorTarget target,
                                int coarser_scales) {
  constexpr std::size_t kThinning = 8;
  std::vector<Disc> discs = SL_VECTOR_ENTRY(target, fit_discs)(points, clusters_in(cells));
  const auto lines = static_cast<std::size_t>(std::ranges::count(discs, Patch::line, &Disc::patch));
  if (coarser_scales == 0 || lines <= points.size() / 1000) return discs;

  std::vector<PointRecord> thinned;
  std::vector<Cell> thinned_cells;
  for (const Cell& cell : cells) {
    thinned_cells.push_back({thinned.size(), ceil_div(cell.count, kThinning)});
    for (std::size_t i = 0; i < cell.count; i += kThinning)
      thinned.push_back(points[cell.first + min(i + kThinning / 2, cell.count - 1)]);
  }
  const std::vector<Disc> coarse = fit_at_scales(thinned, thinned_cells, target, coarser_scales - 1);
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    for (std::size_t i = 0; i < cells[cell].count; ++i) {
      Disc& disc = discs[cells[cell].first + i];
      const Disc& other = coarse[thinned_cells[cell].first + i / kThinning];
      if (disc.patch == Patch::line && other.patch == Patch::plane)
        disc = {other.radius_m, 0, other.normal, Patch::plane};
    }
  }
  return discs;
}

float median_radius_m(std::span<const Disc> discs) {
  constexpr std::size_t kSamples = 15;
  std::array<float, kSamples> radii_m{};
  for (std::size_t i = 0; i < kSamples; ++i) radii_m[i] = discs[(2 * i + 1) * discs.size() / (2 * kSamples)].radius_m;
  std::ranges::nth_element(radii_m, radii_m.begin() + kSamples / 2);
  return radii_m[kSamples / 2];
}

}  // namespace

std::vector<Disc> find_discs(std::span<const PointRecord> points, std::span<const Leaf<Cell>> cells,
                             VectorTarget target) {
  std::vector<Cell> ranges;
  ranges.reserve(cells.size());
  for (const Leaf<Cell>& cell : cells) ranges.push_back(cell.content);
  std::vector<Disc> discs = fit_at_scales(points, ranges, target, 2);

  // A stray point has distant neighbours, but it is no large surface.
  const float stray_limit_m = 4 * median_radius_m(discs);
  for (const Cell& cluster : clusters_in(ranges)) {
    const std::span mine = std::span(discs).subspan(cluster.first, cluster.count);
    const float usual_m = median_radius_m(mine);
    // Among leaves and twigs, a few points lie in a plane by chance.
    const bool is_foliage = 2 * std::ranges::count(mine, Patch::volume, &Disc::patch) > std::ssize(mine);
    for (Disc& disc : mine) {
      const bool on_plane = disc.patch == Patch::plane && !is_foliage;
      disc.radius_m = min(disc.radius_m, on_plane ? 8 * usual_m : min(2 * usual_m, stray_limit_m));
    }
  }
  return discs;
}

}  // namespace scanlight
