// What one camera draws and leaves out, seen from another.

#include <tbb/parallel_for.h>

#include <algorithm>

#include "api/exposure.h"
#include "sensor/optics.h"

namespace scanlight {
namespace {

/// An asset in which every view selects just these clusters, which are in order.
Asset with_only(const Asset& asset, std::span<const KeptCluster> kept) {
  Asset::State state = asset.state();
  const std::shared_ptr<const PagedAsset> whole = state.paged;
  std::vector<PageInfo> pages;
  std::vector<std::vector<KeptCluster>> chosen;
  for (const KeptCluster& one : kept) {
    if (chosen.empty() || chosen.back().back().page != one.page) {
      PageBounds& bounds = pages.emplace_back(whole->pages()[one.page]).bounds;
      bounds.least_error_m = 0, bounds.coarsest_parent.error_m = kInfinity;
      chosen.emplace_back();
    }
    chosen.back().push_back(one);
  }
  state.paged = std::make_shared<const PagedAsset>(*whole, pages, [whole, chosen](std::uint32_t index) {
    const std::uint32_t source = chosen[index].front().page;
    const auto page = std::make_shared<Page>(*whole->read(source));
    const std::span clusters(reinterpret_cast<Cluster*>(page->data()), whole->pages()[source].cluster_count);
    for (Cluster& cluster : clusters) {
      cluster.own.error_m = cluster.parent.error_m = 0;
      if (whole->info().kind == Kind::points) cluster.attributes &= (1 << kSpareCountShift) - 1;
    }
    for (const KeptCluster& one : chosen[index]) clusters[one.cluster].parent.error_m = kInfinity;
    return page;
  });
  return Asset(std::make_shared<const Asset::State>(std::move(state)));
}

/// Objects that hold only what a camera draws of the scene's.
std::vector<Object> drawn_objects(const std::shared_ptr<Scene::State>& scene, const PosedCamera& view,
                                  const Settings& settings, ViewStats& stats) {
  Inquiry inquiry;
  const Affine3d pose = sensor_pose(view.pose);
  stats = expose(scene, view.camera, {{&pose, 1}}, {.color = ColorFormat::none}, settings, &inquiry).views[0];
  std::vector<KeptCluster>& kept = inquiry.kept;
  std::ranges::sort(kept);
  std::vector<Object> objects;
  for (auto first = kept.begin(), end = first; first != kept.end(); first = end) {
    end = std::ranges::upper_bound(kept, first->instance, {}, &KeptCluster::instance);
    Object::State object = scene->objects[scene->world.instances[first->instance].object].state();
    if (!object.data().live) object.asset = with_only(object.asset, {first, end});
    objects.emplace_back(std::make_shared<Object::State>(std::move(object)));
  }
  return objects;
}

/// While it lives, the scene has other objects.
class Swap {
 public:
  Swap(Scene::State& scene, std::vector<Object> objects) : scene_(scene), objects_(std::move(objects)) { swap(); }
  Swap(const Swap&) = delete;
  Swap& operator=(const Swap&) = delete;
  ~Swap() { swap(); }

 private:
  void swap() { scene_.objects.swap(objects_), ++scene_.edits->looks; }

  Scene::State& scene_;
  std::vector<Object> objects_;
};

/// From pixels to the world and back, through any lens.
class Eye {
 public:
  explicit Eye(const PosedCamera& view)
      : camera_(view.camera), pose_(to_affine(view.pose)), is_flat_(camera_.projection == Projection::orthographic) {
    if (!is_flat_) optics_ = optics_of(camera_);
  }

  Vec3d point_m(double x, double y, double range_m) const {
    return pose_ * (is_flat_ ? Vec3d{(x - camera_.cx) / camera_.fx, (y - camera_.cy) / camera_.fy, range_m}
                             : optics_.sight(x, y).direction * range_m);
  }
  bool frames(const Vec3d& point_m) const {
    const Vec3d p = transpose(pose_.linear) * (point_m - pose_.translation);
    const Vec2<double> pixel =
        is_flat_ ? Vec2<double>{p.x * camera_.fx + camera_.cx, p.y * camera_.fy + camera_.cy} : project(optics_, p);
    return pixel.x >= 0 && pixel.x <= camera_.width && pixel.y >= 0 && pixel.y <= camera_.height &&
           p.z <= camera_.far && (!is_flat_ || p.z >= camera_.near);
  }

 private:
  Camera camera_;
  Affine3d pose_;
  bool is_flat_;
  Optics<double> optics_;
};

}  // namespace

Frame Scene::render_culling(const PosedCamera& camera, const PosedCamera& observer,
                            const std::optional<Settings>& settings) const {
  const std::scoped_lock lock(*state_->mutex);
  Settings with = settings.value_or(state_->settings);
  ViewStats stats;
  std::vector<Object> drawn = drawn_objects(state_, camera, with, stats);

  with.up = state_->up(with), with.shadows = false, with.bounces = 0, with.min_size = 0;
  with.point_budget = with.splat_budget = std::nullopt;
  const Outputs outputs{.range = true};
  Frame frame = render(observer.camera, {&observer.pose, 1}, outputs, with);
  const Swap swap(*state_, std::move(drawn));
  with.occlusion = false;
  const Frame front = render(observer.camera, {&observer.pose, 1}, outputs, with);

  frame.views = {stats};
  frame.color = frame.color.on_host();
  const std::array on_host{frame.range.on_host(), front.range.on_host(), front.color.on_host()};
  const std::span all_m = on_host[0].floats(), drawn_m = on_host[1].floats();
  const Eye from(observer), culling(camera);
  auto* const pixels = static_cast<std::uint8_t*>(frame.color.data.get());
  const int width = observer.camera.width;
  state_->arena.execute([&] {
    tbb::parallel_for(0, width * observer.camera.height, [&](int i) {
      if (all_m[i] == kInfinity) return;
      std::uint8_t* const rgb = pixels + 3 * std::int64_t{i};
      const int row = i / width;
      const bool is_framed = culling.frames(from.point_m(i % width + 0.5, row + 0.5, all_m[i]));
      const Vec3d tint = is_framed ? Vec3d{0.85, 0.42, 0.4} : Vec3d{0.42, 0.45, 0.5};
      // What is drawn shows through whatever stands before it.
      const double share = drawn_m[i] == kInfinity ? 0 : drawn_m[i] <= all_m[i] * 1.01F ? 1 : 0.75;
      const double grey = 50 + 0.25 * (rgb[0] + rgb[1] + rgb[2]);
      for (int channel = 0; channel < 3; ++channel)
        rgb[channel] = static_cast<std::uint8_t>(
            std::lerp(grey * tint[channel], on_host[2].bytes()[3 * std::size_t(i) + channel], share));
    });
  });
  return frame;
}

}  // namespace scanlight
