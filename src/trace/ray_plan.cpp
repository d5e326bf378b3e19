#include "trace/ray_plan.h"

#include <algorithm>
#include <utility>

#include "math/axes.h"

namespace scanlight {
namespace {

/// The poses of a track over a sweep; none if it stands still.
std::vector<Affine3d> motion_of(const Track* track, const std::optional<double>& start_s, double duration_s) {
  if (track == nullptr || !start_s || duration_s == 0) return {};
  std::vector<Affine3d> poses(kMotionKeys);
  for (int i = 0; i < kMotionKeys; ++i) poses[i] = track->at(start_s, duration_s * i / (kMotionKeys - 1));
  if (std::ranges::count(poses, poses[0]) == kMotionKeys) poses.clear();
  return poses;
}

Box3d mapped(const Affine3d& map, const Box3d& box) {
  const Vec3d centre = map * box.centre();
  const Vec3d half = Mat3d{abs(map.linear.x), abs(map.linear.y), abs(map.linear.z)} * (box.size() / 2.0);
  return {centre - half, centre + half};
}

bool is_similarity(const Mat3d& m) { return is_rotation(m * (1 / std::cbrt(determinant(m)))); }

Box3d widened(const Box3d& box, double margin) {
  return {box.low - Vec3d{margin, margin, margin}, box.high + Vec3d{margin, margin, margin}};
}

}  // namespace

void TracedAssets::start_call() {
  constexpr std::uint64_t kMostIdleCalls = 64;
  ++clock_;
  for (auto& [source, list] : entries_)
    list.remove_if(
        [&](const Entry& entry) { return entry.source.expired() || entry.last_used + kMostIdleCalls < clock_; });
  std::erase_if(entries_, [](const auto& item) { return item.second.empty(); });
}

TracedAssets::Entry& TracedAssets::of(const Instance& instance, double range_error_m) {
  const PointSize& size = instance.appearance.point_size;
  const double stretch = largest_stretch(instance.world_from_asset.linear);
  TraceStyle style{.error_m = static_cast<float>(range_error_m / stretch)};
  if (instance.asset->info().kind != Kind::mesh) style.clip = instance.appearance.clip;
  if (instance.asset->info().kind == Kind::points)
    style.disc_scale = size.disc_scale, style.disc_radius_m = static_cast<float>(size.radius_m / stretch);
  if (const SplatLook& look = instance.appearance.splats; instance.asset->info().kind == Kind::splats) {
    style.splat_scale = look.scale, style.splat_opacity = look.opacity;
    style.reveal_phase = look.reveal_phase, style.reveal_per_m = look.reveal_per_m,
    style.reveal_centre_m = look.reveal_centre_m;
  }

  std::list<Entry>& list = entries_[instance.asset.get()];
  auto found = std::ranges::find(list, style, &Entry::style);
  if (found == list.end()) {
    found = list.insert(found,
                        {instance.asset, style, make_traced_asset(*instance.asset, style), has_coats(*instance.asset)});
    found->stamps.resize(found->traced->pages().size());
  }
  found->last_used = clock_;
  return *found;
}

void RayPlan::clear() {
  sweeps.clear();
  keys.clear();
  targets.clear();
  for (std::vector<RayUse>& list : uses) list.clear();
}

void RayPlan::add_sweep(const Launch& launch, std::span<const Subject> subjects, double duration_s, double far_m) {
  SweepRecord sweep{cast<float>(launch.world_from_sensor.linear), kStill, launch.first_ray, 0, 0, launch.seed};
  std::vector<Vec3d> path_m;
  for (Affine3d pose : motion_of(launch.track, launch.time_s, duration_s)) {
    if (path_m.empty()) sweep.first_key = static_cast<int>(keys.size());
    pose.translation = path_m.emplace_back(pose.translation - launch.world_from_sensor.translation);
    keys.push_back(cast<float>(pose));
  }
  for (const Subject& subject : subjects) add_target(launch, subject, path_m, duration_s, far_m);
  sweeps.push_back(sweep);
}

void RayPlan::add_target(const Launch& launch, const Subject& subject, std::span<const Vec3d> path_m, double duration_s,
                         double far_m) {
  const RayObject& object = *subject.object;
  const AssetInfo& info = object.instance.asset->info();
  const auto in_sweep = [&](const Affine3d& pose) {
    return Affine3d{pose.linear, pose.translation - launch.world_from_sensor.translation};
  };
  const Affine3d sweep_from_track = in_sweep(object.track == nullptr ? Affine3d{} : object.track->at(launch.time_s));
  const Affine3d sweep_from_asset = sweep_from_track * object.instance.world_from_asset;
  const Affine3d asset_from_sweep = inverse(sweep_from_asset);

  std::vector<Affine3d> now_from_start = motion_of(object.track, launch.time_s, duration_s);
  for (Affine3d& key : now_from_start) key = in_sweep(key) * inverse(sweep_from_track);
  double travel_m = 0;
  for (std::size_t i = 0; i < max(path_m.size(), now_from_start.size()); ++i) {
    const Vec3d sensor_m = path_m.empty() ? Vec3d{} : path_m[i];
    travel_m = max(travel_m, length(now_from_start.empty() ? sensor_m : inverse(now_from_start[i]) * sensor_m));
  }

  const Vec3d eye_m = asset_from_sweep.translation;
  const double radius_m = (far_m + launch.reach_m + travel_m) * largest_stretch(asset_from_sweep.linear) * 1.001;
  Box3d box_m;
  const auto in_reach = [&](const PageBounds& bounds, bool& /*settled*/) {
    box_m = widened({info.grid.position_m(bounds.box.low), info.grid.position_m(bounds.box.high)}, bounds.margin_m);
    return length(min(max(eye_m, box_m.low), box_m.high) - eye_m) <= radius_m;
  };
  std::vector<RayUse>& list = uses[static_cast<int>(info.kind)];
  const std::size_t earlier = list.size();
  const PagedAsset& traced = *subject.entry->traced;
  traced.find_pages(in_reach, [&](std::uint32_t page) {
    const Box3d at_start_m = mapped(sweep_from_asset, box_m);
    Box3d swept_m = at_start_m;
    for (const Affine3d& key : now_from_start)
      swept_m.extend(mapped(key, widened(at_start_m, length(at_start_m.size()) / 50)));
    // The rays' turn into the object's frame is rounded too.
    swept_m = widened(swept_m, max_component(max(abs(swept_m.low), abs(swept_m.high))) * kRoundingShare);
    list.push_back({{&traced, page},
                    {cast<float>(swept_m.low), cast<float>(swept_m.high)},
                    static_cast<int>(sweeps.size()),
                    static_cast<int>(targets.size()),
                    &subject.entry->stamps[page]});
  });
  if (list.size() == earlier) return;

  const Vec3l anchor = info.grid.nearest(min(max(eye_m, info.bounds_m.low), info.bounds_m.high));
  const Mat3d own_from_asset = info.kind == Kind::mesh ? inverse(diagonal(info.grid.step_m)) : Mat3d{};
  const Vec3d eye_from_anchor_m = eye_m - info.grid.origin_m - info.grid.step_m * cast<double>(anchor);
  targets.push_back(
      {anchor, cast<float>(Affine3d{own_from_asset * asset_from_sweep.linear, own_from_asset * eye_from_anchor_m}),
       cast<float>(own_from_asset * info.grid.step_m), now_from_start.empty() ? kStill : static_cast<int>(keys.size()),
       object.instance.appearance.label, subject.materials, is_similarity(own_from_asset * asset_from_sweep.linear),
       object.instance.appearance.clip.from(anchor)});
  for (const Affine3d& key : now_from_start) keys.push_back(cast<float>(inverse(key)));
}

void RayPlan::link(std::span<const RayUse> pass, std::span<const Word* const> addresses) {
  nodes.clear();
  pages.clear();
  std::vector<Box<float>> boxes;
  for (int i = 0; i < std::ssize(sweeps); ++i) {
    const int first = sweeps[i].first_page = static_cast<int>(pages.size());
    sweeps[i].first_node = static_cast<int>(nodes.size());
    boxes.clear();
    for (std::size_t use = first; use < pass.size() && pass[use].sweep == i; ++use) boxes.push_back(pass[use].box_m);
    for (const int place : build_tree(boxes, nullptr, 1, nodes))
      pages.push_back(
          {addresses.empty() ? nullptr : addresses[first + place], pass[first + place].target, first + place});
  }
}

std::vector<std::span<const RayUse>> RayPlan::split(std::span<const RayUse> list, std::uint64_t bytes) {
  constexpr std::size_t kMostUses = 1 << 20;
  std::vector<std::span<const RayUse>> passes;
  while (!list.empty()) {
    ++stamp_;
    std::size_t count = 0;
    for (std::uint64_t size = 0; count < min(list.size(), kMostUses); ++count) {
      if (std::exchange(*list[count].stamp, stamp_) != stamp_) size += list[count].info().bytes();
      if (count > 0 && size > bytes) break;
    }
    passes.push_back(list.first(count));
    list = list.subspan(count);
  }
  return passes;
}

}  // namespace scanlight
