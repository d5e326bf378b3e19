#include "lod/foresight.h"

#include <tbb/parallel_for.h>

#include "occlusion/sightlines.h"

namespace scanlight {
namespace {

/// From the eye to the farthest corner of the near plane.
double near_reach_m(const Lens& lens) {
  const Vec2f slopes = lens.slope_limit();
  return lens.near_m * length(Vec3f{slopes.x, slopes.y, 1});
}

/// In radians: how far a surface may be drawn from where it is, and `more_px` beyond that.
double margin_of(const Plan& plan, int view, double more_px) {
  const double error_px = max<double>(plan.viewpoints[view].pixel_error, plan.world->sightlines->pixel_error);
  return (error_px + 1 + more_px) / min(plan.lens.focal.x, plan.lens.focal.y);
}

}  // namespace

void Foresight::look(const Plan& plan) {
  maps = {};
  const Sightlines* const sightlines = plan.lens.perspective ? plan.world->sightlines.get() : nullptr;
  // A coarse stand-in, or a wall that is too small to be drawn, may let the view through.
  const bool surfaces_hold = sightlines != nullptr && !plan.holds_back() && plan.refinement.min_size_px == 0;
  std::shared_ptr<const VisibleSets> sets = surfaces_hold ? sightlines->sets : nullptr;
  if (std::exchange(sets_, sets) != sets) known_.clear(), wished_cell_ = -1;
  if (!surfaces_hold) return;
  draw_maps(plan);
  known_.resize(plan.views.size(), {-1, {}});
  for (std::size_t view = 0; sets && view < known_.size(); ++view) {
    const std::int64_t cell = sets->cell_at(plan.viewpoints[view].world_from_camera.translation).value_or(-1);
    if (cell != known_[view].first) known_[view] = {cell, cell < 0 ? PageSet() : sets->set_of(cell)};
  }
}

void Foresight::draw_maps(const Plan& plan) {
  constexpr int kMostCellsAcross = 128, kMostPatches = 128;
  const Sightlines& sightlines = *plan.world->sightlines;
  const Lens& lens = plan.lens;
  const int longer_px = max(lens.width, lens.height), views = static_cast<int>(plan.views.size());
  const DepthPyramid shape{
      .width = lens.width,
      .height = lens.height,
      .cell_bits = max(+DepthPyramid::kPixelCellBits, bit_width(Word(longer_px / kMostCellsAcross)))};
  const std::int64_t size = std::int64_t{views} * shape.cells_per_view();
  maps = {shape, shape};
  maps.portals.cells.size = sightlines.rooms.empty() ? 0 : size;
  maps.occluders.cells.size = sightlines.occluders.empty() ? 0 : size;
  cells.resize(maps.portals.cells.size + maps.occluders.cells.size);
  maps.portals.cells.data = cells.data();
  maps.occluders.cells.data = cells.data() + maps.portals.cells.size;
  tbb::parallel_for(0, views, [&](int index) {
    const MapView view{lens,
                       plan.viewpoints[index].world_from_camera,
                       shape.cell_bits,
                       {},
                       margin_of(plan, index, 0),
                       near_reach_m(lens)};
    if (!sightlines.rooms.empty()) {
      sightlines.rooms.draw(view, maps.portals.level(index, 0));
      coarsen(maps.portals, index);
    }
    if (sightlines.occluders.empty()) return;
    draw_occluders(sightlines.occluders, view, kMostPatches, maps.occluders.level(index, 0));
    if (sightlines.opacity < 1) close_gaps(maps.occluders.level(index, 0), sightlines.opacity);
    coarsen(maps.occluders, index);
  });
}

PageFilter Foresight::filter(const Plan& plan, Technique technique) const {
  const auto nodes = plan.world->tree(technique).nodes();
  if (!sets_ || nodes.empty() || near_reach_m(plan.lens) > VisibleSets::kClearanceM) return {};
  // Hidden discs in the guard band could still fill holes, and hidden splats alter the rounding of a whole cell.
  double more_px = nodes.front().bounds.reach_px;
  if (technique == Technique::discs) more_px += plan.world->solid.guard_px * std::numbers::sqrt2;
  if (technique == Technique::splats) more_px += (1 << DepthPyramid::kPixelCellBits) * std::numbers::sqrt2;
  std::vector<bool> holds(known_.size());
  for (int view = 0; view < std::ssize(known_); ++view)
    holds[view] = known_[view].first >= 0 && margin_of(plan, view, more_px) <= VisibleSets::kMargin;
  return [this, holds](int view, const Instance& instance, const IndexRun& pages) {
    return !holds[view] || sets_->may_see(known_[view].second, instance.object, pages);
  };
}

void Foresight::wish_ahead(const Plan& plan) {
  if (!sets_) return;
  const Viewpoint& viewpoint = plan.viewpoints.front();
  const Vec3d eye_m = viewpoint.world_from_camera.translation;
  // One picture from one place needs nothing more.
  if (std::exchange(last_eye_m_, eye_m).value_or(eye_m) == eye_m) return;
  const std::int64_t own = known_.front().first;
  if (std::exchange(wished_cell_, own) == own || own < 0) return;
  PageSet around = known_.front().second;
  for (int i = 0; i < 27; ++i) {
    const Vec3d step = cast<double>(Vec3i{i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1}) * sets_->layout.cell_m;
    if (const std::optional cell = sets_->cell_at(eye_m + step)) around.add(sets_->set_of(*cell));
  }
  const auto is_wanted = [&](int /*view*/, const Instance& instance, const IndexRun& pages) {
    return !instance.live && sets_->may_see(around, instance.object, pages);
  };
  Survey turned{.world = plan.world, .lens = plan.lens, .refinement = {.by_distance = true}, .viewpoints = {viewpoint}};
  for (int i = 0; i < kTechniques; ++i) {
    PageWalk walk(turned, static_cast<Technique>(i));
    walk.add_view(0);
    walk.finish({.filter = is_wanted});
    for (const PageUse& use : walk.uses) plan.residency->wish({use, false, 1 / max(use.near_m, 1.0F)});
  }
  for (const PageUse& use : turned.surroundings) plan.residency->wish({use});
}

}  // namespace scanlight
