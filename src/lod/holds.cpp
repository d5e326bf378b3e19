#include "lod/holds.h"

#include <algorithm>

#include "lod/page_walk.h"

namespace scanlight {

void hold_back(Residency& residency, const Instance& instance, const Selector& selector, std::vector<Detail>& holds) {
  const Lens& lens = selector.lens;
  const Placement& placement = selector.placement;
  const Refinement all_round{selector.refinement.min_size_px, true};
  // A level coarser: that is a quarter of the reading, and hardly shows while the camera turns.
  const Selector turned{lens, all_round, placement, 2 * max(selector.pixel_error, 1.0F)};

  bool needed = false;
  const auto wanted = [&](const PageBounds& bounds, bool& /*settled*/) {
    const CameraBox box = box_of(placement, bounds);
    needed = !selector.accepts(bounds.coarsest_parent) && !footprint_of(lens, instance.appearance, box).rect.empty();
    return needed || (lens.perspective && !turned.accepts(bounds.coarsest_parent));
  };
  std::vector<Detail> missing;
  instance.asset->find_pages(wanted, [&](std::uint32_t page) {
    const Detail& parent = instance.asset->pages()[page].bounds.coarsest_parent;
    const float distance_m =
        length(placement.camera_from_asset * parent.sphere.centre) - parent.sphere.radius * placement.stretch;
    const float error_px = parent.error_m * placement.stretch / lens.metres_per_pixel(distance_m);
    const bool present = residency.wish({{instance.asset.get(), page}, needed, error_px});
    if (needed && !present && parent.error_m < kInfinity) missing.push_back(parent);
  });

  // Every cluster is tested against each hold, so those within another are left out.
  std::ranges::stable_sort(missing, std::greater(), &Detail::error_m);
  const auto first = std::ssize(holds);
  for (const Detail& parent : missing) {
    if (std::none_of(holds.begin() + first, holds.end(), [&](const Detail& hold) { return lies_under(parent, hold); }))
      holds.push_back(parent);
  }
}

}  // namespace scanlight
