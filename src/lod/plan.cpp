#include "lod/plan.h"

#include <algorithm>

#include "base/fail.h"
#include "lod/holds.h"
#include "scene/place.h"

namespace scanlight {
namespace {

CameraBox box_of(const Placement& placement, const PageBounds& bounds) {
  return placement.box_in_camera(bounds.box.low, cast<float>(bounds.box.size()), bounds.margin_m);
}

/// Whether some cluster within the bounds may be in the cut.
bool may_be_in_cut(const Selector& selector, const PageBounds& bounds, const CameraBox& box) {
  if (selector.accepts(bounds.coarsest_parent)) return false;
  if (bounds.least_error_m == 0 || selector.placement.hold_count > 0) return true;
  const float reach_m = length(box.half_axes_m.x) + length(box.half_axes_m.y) + length(box.half_axes_m.z);
  return selector.accepts(bounds.least_error_m, bounds.least_radius_m,
                          (selector.depth_m(box.centre_m) + reach_m) * 1.001F);
}

/// A page of splats, with the projections and tile lists that drawing it takes.
std::uint64_t bytes_to_draw_splats(const PageInfo& page) {
  constexpr std::uint64_t kPerSplat = 80;
  return page.bytes() + kPerSplat * kMaxClusterSize * page.cluster_count;
}

}  // namespace

void Plan::clear() {
  splat_bytes_ = 0;
  views.clear();
  holds.clear();
  placements.clear();
  lamps.clear();
  for (std::vector<PageUse>& list : uses) list.clear();
  surroundings.clear();
}

void Plan::add_view(const World& world, const Lens& camera, const Refinement& refinement, const Viewpoint& viewpoint) {
  for (int object = 0; object < std::ssize(world.instances); ++object) {
    const Instance& instance = world.instances[object];
    if (instance.asset->pages().empty()) continue;
    const Technique technique = instance.appearance.technique;
    const Lens lens = lens_for(technique, world, camera);
    Placement placement = place(instance, viewpoint.world_from_camera);
    placement.view = static_cast<int>(views.size());
    placement.object = object;
    Selector selector{lens, refinement, placement, instance.appearance.pixel_error_in_view(viewpoint.pixel_error)};
    if (residency != nullptr && !residency->waits() && !instance.live) {
      placement.first_hold = static_cast<int>(holds.size());
      hold_back(*residency, instance, selector, holds);
      placement.hold_count = static_cast<int>(holds.size()) - placement.first_hold;
      selector.holds = {holds.data(), std::ssize(holds)};
    }

    std::vector<PageUse>& list = uses[static_cast<int>(technique)];
    const std::size_t earlier = list.size();
    Rect rect;
    const bool full_detail = selector.pixel_error == 0 && refinement.min_size_px == 0 && placement.hold_count == 0;
    const auto wanted = [&](const PageBounds& bounds, bool& wholly_in_view) {
      if (full_detail && (wholly_in_view || bounds.least_error_m > 0)) return bounds.least_error_m == 0;
      const CameraBox box = box_of(placement, bounds);
      if (!may_be_in_cut(selector, bounds, box)) return false;
      if (wholly_in_view) return true;
      const Footprint footprint = footprint_of(lens, instance.appearance, box);
      rect = footprint.rect;
      wholly_in_view = lens.sees_all_of(footprint, lens.picture());
      return !rect.empty() || refinement.by_distance;
    };
    instance.asset->find_pages(wanted, [&](std::uint32_t page) {
      if (technique == Technique::splats) splat_bytes_ += bytes_to_draw_splats(instance.asset->pages()[page]);
      (rect.empty() ? surroundings : list)
          .push_back({{instance.asset.get(), page}, static_cast<std::uint32_t>(placements.size()), rect});
    });
    if (list.size() > earlier) placements.push_back(placement);
  }
  for (const Light& light : world.lights) lamps.push_back(make_lamp(light, viewpoint.world_from_camera));
  views.push_back(make_view(world, viewpoint.world_from_camera, viewpoint.pixel_error));
}

void Plan::bound_splat_pages(const World& world, const Lens& lens) {
  for (PageUse& use : uses[static_cast<int>(Technique::splats)]) {
    const Placement& placement = placements[use.placement];
    use.rect =
        footprint_of(lens, world.instances[placement.object].appearance, box_of(placement, use.info().bounds)).rect;
  }
}

void split_by_pages(std::span<const PageUse> uses, const Rect& picture, std::uint64_t bytes,
                    std::vector<PassPlan>& passes) {
  while (!uses.empty()) {
    std::size_t count = 0;
    for (std::uint64_t size = 0, candidates = 0; count < uses.size(); ++count) {
      size += uses[count].info().bytes();
      candidates += uses[count].info().cluster_count;
      if (count > 0 && (size > bytes || candidates > kMaxCandidates)) break;
    }
    passes.push_back({picture, uses.first(count)});
    uses = uses.subspan(count);
  }
}

void split_by_window(std::span<const PageUse> uses, const Rect& window, std::uint64_t bytes,
                     std::vector<PassPlan>& passes, std::vector<std::vector<PageUse>>& storage) {
  std::uint64_t size = 0, candidates = 0;
  for (const PageUse& use : uses) {
    size += bytes_to_draw_splats(use.info());
    candidates += use.info().cluster_count;
  }
  if (size <= bytes && candidates <= kMaxCandidates) return passes.push_back({window, uses});
  if (max(window.width(), window.height()) <= kSplatWindowStep) {
    fail("about {} splats fall on one spot of the picture, more than fit in memory at once. Raise --memory to {}M.",
         candidates * kMaxClusterSize, ceil_div(2 * size, 1 << 20));
  }

  for (const Rect& half : halves_of(window, kSplatWindowStep)) {
    std::vector<PageUse> inside;
    std::ranges::copy_if(uses, std::back_inserter(inside), [&](const PageUse& use) { return use.rect.overlaps(half); });
    const std::size_t earlier = passes.size();
    split_by_window(inside, half, bytes, passes, storage);
    if (passes.size() == earlier + 1) storage.push_back(std::move(inside));
  }
}

}  // namespace scanlight
