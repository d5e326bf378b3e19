#include "bleed/spacing.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <numeric>

#include "bleed/cut.h"
#include "format/point_planes.h"

namespace scanlight::bleed {
namespace {

// At the default solid angle. Counts grow as that shrinks.
constexpr double kDefaultSolidAngle = 0.03, kUsualSpacingM = 0.05;
constexpr double kLeastSurfels = 14'000, kLeastOfAnObject = 1000, kMostReceivers = 200'000, kMostOthers = 150'000;
/// With its share of the tree, of the light, and of the pieces that it is made from.
constexpr double kBytesPerSurfel = 700;
/// No triangle takes more than one part in this of the surfels.
constexpr int kLargest = 10;

struct Measure {
  double area_m2 = 0;
  std::vector<double> largest_m2;  ///< Of its triangles, at most kLargest, falling.

  void add_candidate(double triangle_m2) {
    if (largest_m2.size() == kLargest && triangle_m2 <= largest_m2.back()) return;
    largest_m2.insert(std::ranges::upper_bound(largest_m2, triangle_m2, std::greater()), triangle_m2);
    if (largest_m2.size() > kLargest) largest_m2.pop_back();
  }
};

Measure measure_mesh(const Subject& subject, bool whole) {
  Measure measure;
  const double error_m = whole ? 0 : length(bulk_in_world(subject).size()) / 200;
  for_each_cluster(subject.instance, {error_m}, [&](const Cluster& cluster, const Word* words) {
    const MeshPlanes planes(cluster, words);
    const Mat3d axes = field_from_offset(subject.instance, cluster, {}).linear;
    for (int i = 0; i < cluster.count; ++i) {
      const Vec3i corners = planes.corners(i);
      const auto edge_m = [&](int to) { return axes * cast<double>(planes.offset(to) - planes.offset(corners.x)); };
      const double area_m2 = length(cross(edge_m(corners.y), edge_m(corners.z))) / 2;
      measure.area_m2 += area_m2;
      if (whole && area_m2 > 0) measure.add_candidate(area_m2);
    }
  });
  return measure;
}

/// Counts the cells of a coarse lattice that it touches.
Measure measure_scan(const Subject& subject) {
  const Box3d bulk_m = bulk_in_world(subject);
  const double cell_m = max(length(bulk_m.size()) / 100, 1e-6);
  std::vector<std::array<double, 3>> cells;
  for_each_cluster(subject.instance, {cell_m * 0.7}, [&](const Cluster& cluster, const Word* words) {
    const PositionPlanes<const Word> planes{words, cluster.count, PositionCode(cluster.size)};
    const Affine3d to_field = field_from_offset(subject.instance, cluster, bulk_m.centre());
    for (int i = 0; i < cluster.count; ++i) {
      const Vec3d at = to_field * cast<double>(planes.offset(i)) / cell_m;
      const std::array cell{std::floor(at.x), std::floor(at.y), std::floor(at.z)};
      if (cells.empty() || cells.back() != cell) cells.push_back(cell);
    }
  });
  std::ranges::sort(cells);
  return {static_cast<double>(cells.size() - std::ranges::unique(cells).size()) * square(cell_m)};
}

/// The area of which all triangles, each counted as no larger, make kLargest times as much.
double most_area_m2(const Measure& all) {
  double rest_m2 = all.area_m2;
  for (std::size_t i = 0; i < all.largest_m2.size(); ++i) {
    const double limit_m2 = rest_m2 / static_cast<double>(kLargest - i);
    if (all.largest_m2[i] <= limit_m2) return limit_m2;
    rest_m2 -= all.largest_m2[i];
  }
  if (all.largest_m2.empty()) return kInfinity;
  return max(all.largest_m2.back(), rest_m2 / static_cast<double>(kLargest + 1 - all.largest_m2.size()));
}

}  // namespace

Box3d bulk_in_world(const Subject& subject) {
  const AssetInfo& info = subject.info();
  return subject.instance.world_from_asset *
         (info.kind == Kind::mesh || info.outline_m.empty() ? info.bounds_m : info.bulk_m());
}

Census::Census(std::span<const Subject> subjects, const Quality& quality) : subjects_(subjects), quality_(quality) {
  std::uint64_t triangles = 0;
  for (const Subject& subject : subjects) triangles += subject.info().kind == Kind::mesh ? subject.info().count : 0;
  std::vector<Measure> measures(subjects.size());
  tbb::parallel_for(std::size_t{0}, subjects.size(), [&](std::size_t i) {
    measures[i] = subjects[i].info().kind == Kind::mesh ? measure_mesh(subjects[i], triangles <= 1 << 20)
                                                        : measure_scan(subjects[i]);
  });

  Measure all;
  for (std::size_t i = 0; i < subjects.size(); ++i) {
    if (!quality.receives(subjects[i])) continue;
    all.area_m2 += measures[i].area_m2;
    for (const double area_m2 : measures[i].largest_m2) all.add_candidate(area_m2);
  }
  if (!quality.surfel_size_m) most_area_m2_ = most_area_m2(all);
  for (Measure& measure : measures) {
    for (const double area_m2 : measure.largest_m2) measure.area_m2 -= max(area_m2 - most_area_m2_, 0.0);
    areas_m2_.push_back(max(measure.area_m2, 1e-12));
  }
}

double Census::count(std::size_t subject, double spacing_m) const {
  const AssetInfo& info = subjects_[subject].info();
  const double cells = areas_m2_[subject] / square(spacing_m);
  return info.kind == Kind::mesh ? cells : min(cells, static_cast<double>(info.count));
}

void Census::fit(bool receivers, double budget, std::vector<double>& wanted_m) const {
  std::vector<std::pair<double, std::size_t>> counts;
  for (std::size_t i = 0; i < subjects_.size(); ++i) {
    if (quality_.receives(subjects_[i]) == receivers) counts.emplace_back(count(i, wanted_m[i]), i);
  }
  std::ranges::sort(counts);
  auto left = static_cast<double>(counts.size());
  for (const auto& [wanted, i] : counts) {
    const double share = budget / left--;
    if (wanted > share) wanted_m[i] = std::sqrt(areas_m2_[i] / share);
    budget -= min(wanted, share);
  }
}

Spacing Census::spacing(double share) const {
  const double scale = kDefaultSolidAngle / quality_.solid_angle,
               room = static_cast<double>(quality_.bytes) / kBytesPerSurfel;
  const double receivers = min(kMostReceivers * scale, room / 3) * share,
               others = min(kMostOthers * scale, room / 4) * share;
  double lit_m2 = 0;
  for (std::size_t i = 0; i < subjects_.size(); ++i) lit_m2 += quality_.receives(subjects_[i]) ? areas_m2_[i] : 0;
  const double usual_m = min(kUsualSpacingM, std::sqrt(lit_m2 / kLeastSurfels)) / std::sqrt(scale);

  std::vector<double> wanted_m(subjects_.size(), quality_.surfel_size_m.value_or(2 * usual_m));
  if (!quality_.surfel_size_m) {
    for (std::size_t i = 0; i < subjects_.size(); ++i) {
      if (quality_.receives(subjects_[i]))
        wanted_m[i] = clamp(std::sqrt(areas_m2_[i] / (kLeastOfAnObject * scale)), usual_m / 4, usual_m);
    }
    fit(true, receivers, wanted_m);
    fit(false, others, wanted_m);
  }

  // The receiver with the most surfels gets the spacing that it wants, and the others the nearest level.
  std::size_t largest = 0, finest = 0;
  Box3d lit_m, all_m;
  for (std::size_t i = 0; i < subjects_.size(); ++i) {
    all_m.extend(subjects_[i].instance.world_from_asset * subjects_[i].info().bounds_m);
    if (!quality_.receives(subjects_[i])) continue;
    if (lit_m.empty() || count(i, wanted_m[i]) > count(largest, wanted_m[largest])) largest = i;
    if (lit_m.empty() || wanted_m[i] < wanted_m[finest]) finest = i;
    lit_m.extend(bulk_in_world(subjects_[i]));
  }
  // Steps, here and in the origin, keep the lattice still while an object moves.
  const double anchor_m = quality_.surfel_size_m.value_or(
      kUsualSpacingM * std::exp2(std::round(8 * std::log2(wanted_m[largest] / kUsualSpacingM)) / 8));
  const auto level_of = [&](double spacing_m) {
    return static_cast<int>(std::lround(std::log2(spacing_m / anchor_m)));
  };
  const double least_m =
      max(std::ranges::min(wanted_m), std::ldexp(max_component(lit_m.size()), 3 - Branch::kMostDepth));

  Spacing out{.cell_m = std::ldexp(anchor_m, level_of(least_m)), .most_area_m2 = most_area_m2_};
  const Vec3d steps = bulk_in_world(subjects_[finest]).centre() / (256 * out.cell_m);
  // Walls tend to stand at round numbers, and should not lie in the faces of cells.
  out.origin_m =
      (Vec3d{std::round(steps.x), std::round(steps.y), std::round(steps.z)} * 256.0 + Vec3d{0.3719, 0.4142, 0.4361}) *
      out.cell_m;
  const double reach_m = max_component(max(all_m.high - out.origin_m, out.origin_m - all_m.low)) + 2 * out.cell_m;
  out.depth = static_cast<int>(clamp(std::ceil(std::log2(reach_m / out.cell_m)) + 1, 2.0, double{Branch::kMostDepth}));
  for (const double spacing_m : wanted_m)
    out.levels.push_back(clamp(level_of(spacing_m) - level_of(least_m), 0, out.depth - 1));
  for (std::size_t i = 0; i < subjects_.size(); ++i) out.expected_surfels += count(i, wanted_m[i]);
  // Clutter and grading take more than areas foretell.
  out.most_surfels = static_cast<std::int64_t>(
      min(quality_.surfel_size_m ? room : min(room, 2 * (kMostReceivers + kMostOthers) * scale), double{1 << 26}));
  return out;
}

}  // namespace scanlight::bleed
