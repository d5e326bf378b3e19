// Potentially visible sets: the pages that each cell of a grid may see.

#include <numeric>

#include "api/fingerprint.h"
#include "api/sight.h"
#include "base/fail.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "lod/region_view.h"
#include "math/axes.h"

namespace scanlight {
namespace {

bool is_still(const Scene::State& scene, const Instance& instance) {
  return !instance.live && !scene.objects[instance.object].state().trajectory;
}

/// Of all that the sets depend on.
std::uint64_t visibility_fingerprint(const Scene::State& scene) {
  Fingerprint print;
  for (const Instance& instance : scene.world.instances) {
    if (!is_still(scene, instance)) continue;
    const Appearance& look = instance.appearance;
    print.add(instance.object, fingerprint_of(instance.asset), instance.world_from_asset, look.clip.is_on(),
              look.reach_m(0), look.reach_m(1), scene.objects[instance.object].state().settings.occluder);
  }
  for (const Object& object : scene.objects) {
    const Object::State& state = object.state();
    if (state.settings.occluder == OccluderUse::unseen && !state.trajectory)
      print.add(fingerprint_of(state.data()), state.world_from_asset(scene.up(scene.settings)));
  }
  return print.value();
}

/// The old file may be damaged, which is a reason to replace it.
void update_without_sets(Scene::State& scene) {
  Settings settings = scene.settings;
  settings.occlusion = false;
  scene.update_world(settings);
}

Vec3d per(const Vec3d& v) { return {1 / v.x, 1 / v.y, 1 / v.z}; }

VisibleSets::Layout lay_out(const Scene::State& scene, const ViewCells& wanted) {
  constexpr double kUsualCells = 500;
  const Axis up = scene.up(scene.settings);
  Box3d region_m;
  if (wanted.view_region) {
    region_m = {to_vec(wanted.view_region->min), to_vec(wanted.view_region->max)};
  } else {
    for (const Vec3d& point_m : scene.outline_m(up)) region_m.extend(point_m);
  }
  if (region_m.empty()) fail_usage("the scene is empty, so there is nothing to bake.");
  const int upward = static_cast<int>(up) % 3;
  const Vec3d size_m = max(region_m.size(), Vec3d{1e-3, 1e-3, 1e-3});
  // Eyes are close above floors, and a cell that reaches through its floor sees all that lies beneath.
  const auto cells_for = [&](double side_m) {
    Vec3d cell_m{side_m, side_m, side_m};
    cell_m[upward] = wanted.cell_height.value_or(min(side_m, max(1.0, size_m[upward] / 8)));
    const Vec3d cells = size_m * per(cell_m) * (1 - 1e-9);
    return Vec3d{std::ceil(cells.x), std::ceil(cells.y), std::ceil(cells.z)};
  };
  const auto count_of = [](const Vec3d& cells) { return cells.x * cells.y * cells.z; };
  double side_m = wanted.cell_size.value_or(max_component(size_m));
  while (!wanted.cell_size && count_of(cells_for(side_m * 0.95)) <= kUsualCells && side_m > 1e-4) side_m *= 0.95;
  const Vec3d cells = cells_for(side_m);
  if (count_of(cells) > VisibleSets::kMostCells) {
    fail_usage("that makes {:.3g} view cells, and the limit is {}. Raise cell_size, or give a smaller view_region.",
               count_of(cells), VisibleSets::kMostCells);
  }
  return {region_m.low, size_m * per(cells), cast<std::int64_t>(cells)};
}

VisibilityReport bake(Scene::State& scene, const std::filesystem::path& path, const ViewCells& wanted,
                      const Progress& progress) {
  update_without_sets(scene);
  VisibleSets sets{lay_out(scene, wanted)};
  std::vector<const Instance*> instances;
  sets.first_pages.resize(scene.objects.size() + 1);
  for (const Instance& instance : scene.world.instances) {
    if (is_still(scene, instance))
      sets.first_pages[instances.emplace_back(&instance)->object + 1] = instance.asset->pages().size();
  }
  std::partial_sum(sets.first_pages.begin(), sets.first_pages.end(), sets.first_pages.begin());
  const std::uint64_t pages = sets.first_pages.back();
  const std::vector<Occluder> occluders = occluders_of(scene, scene.settings, true, true);
  std::map<const PagedAsset*, ClusterBounds> clusters;
  for (const Instance* instance : instances) {
    if (!clusters.contains(instance->asset.get()))
      clusters[instance->asset.get()] = read_cluster_bounds(*instance->asset);
  }

  std::vector<PageSet> block;
  double seen = 0, done = 0;
  const auto count = static_cast<double>(sets.cell_count());
  map_in_order(
      sets.cell_count(), 8 * tbb::this_task_arena::max_concurrency(),
      [&](std::size_t cell) {
        const RegionView view(occluders, sets.box_of(static_cast<std::int64_t>(cell)), VisibleSets::kMargin,
                              VisibleSets::kClearanceM);
        PageSet set(pages);
        for (const Instance* instance : instances)
          view.find_pages(*instance, clusters.at(instance->asset.get()),
                          [&](std::uint32_t page) { set.add(sets.first_pages[instance->object] + page); });
        return set;
      },
      [&](PageSet set) {
        seen += static_cast<double>(block.emplace_back(std::move(set)).count());
        if (++done == count || block.size() == VisibleSets::kCellsPerBlock)
          sets.blocks.push_back(VisibleSets::pack(block)), block.clear();
        report(progress, "finding visible sets", done / count);
      });
  write_baked_file(path, kVisibilityFormat, visibility_fingerprint(scene), sets.encode());
  scene.sight().use_file(path);
  scene.edits->note_look();
  return {to_array(cast<int>(sets.layout.cells)),
          to_array(sets.layout.cell_m),
          pages,
          seen / max(count * static_cast<double>(pages), 1.0),
          std::filesystem::file_size(path),
          path};
}

}  // namespace

std::shared_ptr<const VisibleSets> current_sets(Scene::State& scene) {
  SightState& sight = scene.sight();
  std::error_code absent;
  if (!sight.sets && !std::filesystem::exists(sight.sets_file, absent)) return nullptr;
  const std::uint64_t fingerprint = visibility_fingerprint(scene);
  if (const std::optional<Bytes> bytes =
          sight.sets ? std::nullopt : read_baked_file(sight.sets_file, kVisibilityFormat, fingerprint)) {
    std::optional<VisibleSets> sets = VisibleSets::decode(*bytes);
    if (!sets) fail_in(sight.sets_file, "is damaged. Bake it again.");
    sight.sets = std::make_shared<const VisibleSets>(std::move(*sets)), sight.sets_fingerprint = fingerprint;
  }
  sight.sets_are_stale = !sight.sets || sight.sets_fingerprint != fingerprint;
  return sight.sets_are_stale ? nullptr : sight.sets;
}

VisibilityReport Scene::bake_visibility(const std::filesystem::path& path, const ViewCells& cells,
                                        const Progress& progress) {
  check(cells);
  const std::scoped_lock lock(*state_->mutex);
  const std::filesystem::path file = path.empty() ? state_->sight().sets_file : path;
  if (file.empty()) fail_usage("this scene was not read from a file, so name the file for its visible sets.");
  return state_->arena.execute([&] { return bake(*state_, file, cells, progress); });
}

bool Scene::load_visibility(const std::filesystem::path& path) {
  const std::scoped_lock lock(*state_->mutex);
  return state_->arena.execute([&] {
    update_without_sets(*state_);
    // A file that is missing or damaged is refused before the scene comes to depend on it.
    const bool is_current = read_baked_file(path, kVisibilityFormat, visibility_fingerprint(*state_)).has_value();
    state_->sight().use_file(path);
    state_->edits->note_look();
    return is_current;
  });
}

}  // namespace scanlight
