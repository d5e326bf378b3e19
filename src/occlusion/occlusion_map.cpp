// A ray from the middle of the eye's box that crosses a surface still does when its start moves within the box, unless
// on the way it meets the surface's outline. So a patch hides the cells that it covers from the middle, less a band
// along its outline that is as wide as the box looks there. Between neighbours that are both seen from one side there
// is no outline, which is what fuses walls at their corners.

#include "occlusion/occlusion_map.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "math/axes.h"

namespace scanlight {
namespace {

/// A patch as the view sees it.
struct Seen {
  int occluder = 0, patch = 0;
  double size = 0;  ///< About its solid angle.
  Vec3d normal;     ///< Away from the eye.
  double far_offset_m = 0, deepest_m = 0;
  bool from_front = true;
  Rect rect;

  struct Cell {
    int winding = 0;    ///< How often the ray through its centre crosses the patch, the way that most do.
    float depth_m = 0;  ///< Beyond which no ray of the cell crosses it; 0 if none does.
  };
  std::vector<Cell> cells;
  std::vector<std::pair<Rect, int>> band;  ///< Each piece with the patch beyond that part of the outline.

  std::size_t index(int x, int y) const { return (y - rect.y0) * rect.width() + x - rect.x0; }
};

double distance_to(const Box3d& box) { return length(max(max(box.low, -box.high), Vec3d{})); }

std::vector<Seen> choose(std::span<const Occluder> occluders, const MapView& view, int most) {
  const double least_size = square(2.0 * (1 << view.cell_bits) / view.lens.focal.x);
  std::vector<Seen> chosen;
  for (int i = 0; i < std::ssize(occluders); ++i) {
    const Affine3d camera_from_grid = view.camera_from(occluders[i].world_from_grid);
    const Box3d all_m = camera_from_grid * occluders[i].box;
    if (view.cells_of(all_m).empty()) continue;
    const Mat3d for_normals = normal_matrix(camera_from_grid.linear);
    const double unit_m2 = square(largest_stretch(camera_from_grid.linear)), closest_m = distance_to(all_m);
    for (const Patch& patch : *occluders[i].patches) {
      if (patch.area * unit_m2 < least_size * square(closest_m)) break;
      const Vec3d gradient = for_normals * patch.normal;
      const double shift = dot(gradient, camera_from_grid.translation), per_m = length(gradient);
      const bool from_front = patch.high + shift < 0;
      if (!from_front && !patch.two_sided && occluders[i].is_drawn) continue;
      const Vec3d normal = gradient / (from_front ? -per_m : per_m);
      const double near_offset_m = (from_front ? -(patch.high + shift) : patch.low + shift) / per_m;
      if (!(near_offset_m > dot(abs(normal), view.spread_m) + view.clearance_m)) continue;
      const Box3d box_m = camera_from_grid * patch.box;
      const double distance_m = max(distance_to(box_m), near_offset_m);
      const double size = patch.area * unit_m2 * near_offset_m / (distance_m * distance_m * distance_m);
      const Rect rect = view.cells_of(box_m);
      if (size < least_size || rect.empty()) continue;
      chosen.push_back({i, static_cast<int>(&patch - occluders[i].patches->data()), size, normal,
                        near_offset_m + (patch.high - patch.low) / per_m,
                        box_m.high.z + view.margin * length(max(abs(box_m.low), abs(box_m.high))), from_front, rect});
    }
  }
  std::ranges::stable_sort(chosen, std::greater(), &Seen::size);
  chosen.resize(min<std::size_t>(chosen.size(), most));
  return chosen;
}

/// Calls visit(rect) for pieces that hold all that an edge looks like from within `spread_m` of the eye.
template <class Visit>
void sweep_edge(const MapView& view, const Vec3d& a_m, const Vec3d& b_m, const Vec3d& spread_m, const Visit& visit) {
  const Box3d box_m{min(a_m, b_m), max(a_m, b_m)};
  const Rect rect = view.cells_of(box_m, spread_m);
  if (rect.empty()) return;
  // Its box is loose by its two shorter sides, and by its length as well where it leads away from the eye.
  const double cell_m = max(distance_to(box_m), view.clearance_m) * (1 << view.cell_bits) / view.lens.focal.x;
  if (length(b_m - a_m) <= max(cell_m, 0.3 * max_component(spread_m))) return visit(rect);
  const Vec3d middle_m = (a_m + b_m) / 2.0;
  sweep_edge(view, a_m, middle_m, spread_m, visit);
  sweep_edge(view, middle_m, b_m, spread_m, visit);
}

/// Adds `turn` to the cell after each place where a row's centre crosses the edge downwards. A row has a spare cell.
void add_crossings(const MapView& view, const Vec3d& a_m, const Vec3d& b_m, int turn, const Rect& rect,
                   std::span<int> steps) {
  const auto [first, last] = view.span_of({min(a_m, b_m), max(a_m, b_m)}, 1);
  for (int y = max(first - 1, rect.y0); y <= min(last + 1, rect.y1); ++y) {
    const double slope = view.slope_at(1, y + 0.5), from = a_m.y - slope * a_m.z, to = b_m.y - slope * b_m.z;
    if ((from < 0) == (to < 0)) continue;
    const Vec3d at_m = a_m + (b_m - a_m) * (from / (from - to));
    if (at_m.z <= 0) continue;
    const double after = std::ceil(view.place_of(0, at_m.x / at_m.z) - 0.5) - rect.x0;
    steps[(y - rect.y0) * (rect.width() + 1) + static_cast<int>(clamp(after, 0, rect.width()))] +=
        from < 0 ? turn : -turn;
  }
}

void trace(const Occluder& occluder, const MapView& view, Seen& seen) {
  const Affine3d camera_from_grid = view.camera_from(occluder.world_from_grid);
  const Rect& rect = seen.rect;
  const int turn = seen.from_front == (determinant(camera_from_grid.linear) > 0) ? 1 : -1;
  seen.cells.resize(rect.area());
  const auto touch = [&](int x, int y) {
    float& depth_m = seen.cells[seen.index(x, y)].depth_m;
    if (depth_m > 0) return;
    const double bound_m = min(view.deepest_before(x, y, seen.normal, seen.far_offset_m), seen.deepest_m);
    depth_m = std::nextafter(static_cast<float>(bound_m), kInfinity);
  };
  std::vector<int> steps(rect.area() + rect.height());
  for (const Patch::Edge& edge : (*occluder.patches)[seen.patch].outline) {
    const Vec3d a_m = camera_from_grid * cast<double>(edge.from), b_m = camera_from_grid * cast<double>(edge.to);
    add_crossings(view, a_m, b_m, turn, rect, steps);
    sweep_edge(view, a_m, b_m, {}, [&](const Rect& piece) { for_each_cell(piece.clipped_to(rect), touch); });
    sweep_edge(view, a_m, b_m, view.spread_m,
               [&](const Rect& piece) { seen.band.emplace_back(piece, edge.neighbour); });
  }
  for (int y = rect.y0; y <= rect.y1; ++y) {
    // A patch may reach round the eye, but not to the side that its normal points away from.
    const std::span row = std::span(steps).subspan((y - rect.y0) * (rect.width() + 1), rect.width() + 1);
    int winding = seen.normal.x >= 0 ? 0 : -std::reduce(row.begin(), row.end());
    for (int x = rect.x0; x <= rect.x1; ++x) {
      winding += row[x - rect.x0];
      seen.cells[seen.index(x, y)].winding = winding;
      if (winding != 0) touch(x, y);
    }
  }
}

/// Lowers the cells, within the rectangle of the first patch, that the group covers.
void cover(std::span<const Seen* const> group, const DepthPyramid::Level& level, std::vector<Seen::Cell>& sums) {
  const Seen& first = *group.front();
  sums = first.cells;
  for (const Seen* member : group.subspan(1)) {
    for_each_cell(member->rect.clipped_to(first.rect), [&](int x, int y) {
      Seen::Cell& sum = sums[first.index(x, y)];
      const Seen::Cell& cell = member->cells[member->index(x, y)];
      sum = {sum.winding + cell.winding, max(sum.depth_m, cell.depth_m)};
    });
  }
  for (const Seen* member : group) {
    for (const auto& [piece, neighbour] : member->band) {
      if (!piece.overlaps(first.rect) || std::ranges::find(group, neighbour, &Seen::patch) != group.end()) continue;
      for_each_cell(piece.clipped_to(first.rect), [&](int x, int y) { sums[first.index(x, y)].winding = 0; });
    }
  }
  for_each_cell(first.rect, [&](int x, int y) {
    const Seen::Cell& sum = sums[first.index(x, y)];
    if (sum.winding > 0) level.at(x, y) = min(level.at(x, y), sum.depth_m);
  });
}

}  // namespace

void draw_occluders(std::span<const Occluder> occluders, const MapView& view, int most_patches,
                    const DepthPyramid::Level& level) {
  std::fill_n(level.cells.data, level.cells.size, kInfinity);
  std::vector<Seen> chosen = choose(occluders, view, most_patches);
  std::map<std::pair<int, int>, const Seen*> by_name;
  for (Seen& seen : chosen) {
    trace(occluders[seen.occluder], view, seen);
    by_name[{seen.occluder, seen.patch}] = &seen;
  }
  std::vector<Seen::Cell> sums;
  for (const Seen& seen : chosen) {
    std::vector group{&seen};
    cover(group, level, sums);
    for (const Patch::Edge& edge : (*occluders[seen.occluder].patches)[seen.patch].outline) {
      const auto found = by_name.find({seen.occluder, edge.neighbour});
      if (found != by_name.end() && found->second->from_front == seen.from_front &&
          std::ranges::count(group, found->second) == 0)
        group.push_back(found->second);
    }
    if (group.size() > 1) cover(group, level, sums);
  }
}

void close_gaps(const DepthPyramid::Level& level, double opacity) {
  const Rect all{0, 0, level.columns - 1, level.rows - 1};
  for (const int bits : {DepthPyramid::kLevelBits, 2 * DepthPyramid::kLevelBits}) {
    for_each_cell(all.tiles(bits, bits), [&](int column, int row) {
      const Rect block =
          Rect{column << bits, row << bits, ((column + 1) << bits) - 1, ((row + 1) << bits) - 1}.clipped_to(all);
      int covered = 0;
      float farthest_m = 0;
      for_each_cell(block, [&](int x, int y) {
        if (level.at(x, y) < kInfinity) ++covered, farthest_m = max(farthest_m, level.at(x, y));
      });
      if (covered > 0 && covered >= opacity * block.area())
        for_each_cell(block, [&](int x, int y) { level.at(x, y) = min(level.at(x, y), farthest_m); });
    });
  }
}

}  // namespace scanlight
