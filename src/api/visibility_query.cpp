// What may be seen from a camera or from a region.

#include "api/exposure.h"
#include "api/sight.h"
#include "base/fail.h"
#include "lod/region_view.h"

namespace scanlight {
namespace {

Box3d box_of(const Region& region) {
  const Box3d box_m{to_vec(region.min), to_vec(region.max)};
  if (!(length(box_m.size()) < 1e15) || max(box_m.low, box_m.high) != box_m.high)
    fail_usage("a box needs finite corners, with min not beyond max.");
  return box_m;
}

}  // namespace

VisibleSet Scene::visible(const Camera& camera, const Pose& pose, std::span<const Region> boxes) const {
  const std::scoped_lock lock(*state_->mutex);
  Settings with = settings();
  with.occlusion = true, with.supersample = 1;
  const World& world = state_->world;
  state_->arena.execute([&] { state_->update_world(with); });
  Inquiry inquiry;
  for (const Region& box : boxes) inquiry.boxes.push_back({box_of(box)});
  for (const Instance& instance : world.instances) inquiry.boxes.push_back(bounds_of(instance));
  inquiry.seen.resize(inquiry.boxes.size());
  const Affine3d world_from_camera = sensor_pose(pose);
  expose(state_, camera, {{&world_from_camera, 1}}, {.color = ColorFormat::none}, with, &inquiry);

  std::vector<bool> is_drawn(world.instances.size());
  for (const KeptCluster& kept : inquiry.kept) is_drawn[kept.instance] = true;
  VisibleSet set{{}, {inquiry.seen.begin(), inquiry.seen.begin() + std::ssize(boxes)}};
  for (std::size_t i = 0; i < is_drawn.size(); ++i) {
    if (is_drawn[i] && inquiry.seen[boxes.size() + i])
      set.objects.push_back(state_->objects[world.instances[i].object]);
  }
  return set;
}

VisibleSet Scene::visible_from(const Region& region, std::span<const Region> boxes) const {
  constexpr double kRounding = 1e-5;
  const std::scoped_lock lock(*state_->mutex);
  return state_->arena.execute([&] {
    state_->update_world(state_->settings);
    const RegionView view(occluders_of(*state_, state_->settings, true, false), box_of(region), kRounding,
                          Camera{}.near);
    VisibleSet set;
    for (const Region& box : boxes) set.boxes.push_back(view.sees({box_of(box)}));
    for (const Instance& instance : state_->world.instances) {
      bool is_seen = false;
      view.find_pages(instance, {}, [&](std::uint32_t /*page*/) { is_seen = true; });
      if (is_seen) set.objects.push_back(state_->objects[instance.object]);
    }
    return set;
  });
}

}  // namespace scanlight
