// A plain lens is drawn straight into the outputs. Any other is drawn as facets, and a rolling shutter as strips of
// facets, each at its own time.

#include "api/exposure.h"

#include <chrono>

#include "api/bleeding.h"
#include "api/output_set.h"
#include "api/panorama.h"
#include "api/recent.h"
#include "base/fail.h"
#include "pipeline/sensors.h"
#include "sensor/facets.h"

namespace scanlight {

struct FacetPlan {
  struct Key {
    Camera camera;
    int strips = 1, supersample = 1;

    friend bool operator==(const Key&, const Key&) = default;
  } key;
  Optics<float> optics;
  std::vector<Facet> facets;
};

namespace {

constexpr int kMostMarginPx = 64;

FacetPlan plan_facets(const FacetPlan::Key& key) {
  const Camera& camera = key.camera;
  const Optics<double> optics = optics_of(camera);
  FacetPlan plan{key, narrowed(optics)};
  for (int i = 0; i < key.strips; ++i) {
    const Rect strip{0, camera.height * i / key.strips, camera.width - 1, camera.height * (i + 1) / key.strips - 1};
    cover_with_facets(optics, strip, Camera::kLargestSide / key.supersample - 2 * kMostMarginPx, plan.facets);
  }
  return plan;
}

/// The most that a map moves a unit vector, roughly: for a rotation, its angle.
double turn_of(const Mat3d& m) {
  const Mat3d unit;
  return max(length(m.x - unit.x), max(length(m.y - unit.y), length(m.z - unit.z)));
}

class Exposure {
 public:
  Exposure(Scene::State& scene, const Camera& camera, const Settings& settings, bool wait_for_pages, Inquiry* inquiry,
           Frame& frame)
      : scene_(scene),
        camera_(camera),
        settings_(settings),
        wait_for_pages_(wait_for_pages),
        inquiry_(inquiry),
        frame_(frame),
        lens_(to_lens(camera, settings.supersample)) {}
  Exposure(const Exposure&) = delete;
  Exposure& operator=(const Exposure&) = delete;
  ~Exposure() {
    for (const Object& object : scene_.movers()) object.state().move_to({});
  }

  void take(const Stations& stations, const PicturePlanes& out) {
    if (stations.track == nullptr || (scene_.movers().empty() && camera_.readout == 0)) {
      describe({}, 0);
      take_instant(stations.world_from_cameras, 0, out);
    } else {
      for (int view = 0; view < std::ssize(stations.times_s); ++view) {
        const double time_s = stations.times_s[view];
        if (const int strips = strips_for(*stations.track, time_s); strips > 0) {
          take_rolling(*stations.track, time_s, strips, view, out.layers(view, 1));
        } else {
          describe(time_s, 0);
          take_instant(stations.world_from_cameras.subspan(view, 1), view, out.layers(view, 1));
        }
      }
    }
    if (unfinished_) sensors().finish();
  }

 private:
  Sensors& sensors() const { return scene_.renderer().sensors(); }

  void describe(const std::optional<double>& time_s, double later_s) {
    for (const Object& object : scene_.movers()) object.state().move_to(time_s, later_s);
    scene_.update_world(settings_);
  }

  /// For the world as it was last described. Unless that holds for the whole picture, rays would meet things in the
  /// wrong place, so shadow maps give the sun.
  void find_light(const PicturePlanes& out, bool is_instant) {
    const auto cache_of = [](const Bleeding::Cached* cached) {
      return cached == nullptr ? nullptr : cached->cache.get();
    };
    if (out.openness != nullptr) occlusion_ = cache_of(bleeding_of(scene_).occlusion(scene_, settings_));
    if (settings_.bounces == 0 || out.film.pixels == nullptr) return;
    const Bleeding::Cached* const cached = bleeding_of(scene_).light(scene_, settings_);
    light_ = cache_of(cached);
    if (light_ != nullptr) light_->traces_sun = is_instant && cached->can_trace_sun;
  }

  /// `parts` pictures share the budgets. Depth and labels are of the nearest surface, even if colour shows through it.
  void draw(const Lens& lens, std::span<const Affine3d> poses, int first_view, PicturePlanes out, std::size_t parts) {
    if (light_ == nullptr || !light_->glazes()) return draw_once(lens, poses, first_view, out, parts, false);
    draw_once(lens, poses, first_view, {out.film}, parts, true);
    if (out.depth_m == nullptr && out.normals == nullptr && out.labels == nullptr && out.filled == nullptr &&
        out.openness == nullptr)
      return;
    const std::vector<ViewStats> counted = frame_.views;
    out.film.pixels = nullptr;
    draw_once(lens, poses, first_view, out, parts, false);
    frame_.views = counted;
  }

  void draw_once(const Lens& lens, std::span<const Affine3d> poses, int first_view, const PicturePlanes& out,
                 std::size_t parts, bool glazed) {
    const bool has_sun = light_ != nullptr && light_->traces_sun;
    const RenderResult result = scene_.renderer().render(
        {.world = &scene_.world,
         .casters = scene_.has_shadows && !has_sun ? &scene_.casters : nullptr,
         .shadow_texel_px = static_cast<float>(settings_.shadow_texel),
         .light = light_,
         .occlusion = occlusion_,
         .lens = lens,
         .world_from_cameras = poses,
         .pixel_error = static_cast<float>(settings_.pixel_error),
         .refinement = {static_cast<float>(settings_.min_size), settings_.selection == Selection::distance, glazed},
         .point_budget = settings_.point_budget ? std::optional(*settings_.point_budget / parts) : std::nullopt,
         .splat_budget = settings_.splat_budget ? std::optional(*settings_.splat_budget / parts) : std::nullopt,
         .supersample = settings_.supersample,
         .pictures = out,
         .wait_for_pages = wait_for_pages_,
         .inquiry = inquiry_});
    frame_.passes += result.passes;
    frame_.pages_read += result.pages_read;
    frame_.pages_pending += result.pages_pending;
    frame_.resident_bytes = result.resident_bytes;
    frame_.splats_over_capacity = max(frame_.splats_over_capacity, result.splats_over_capacity);
    for (const ViewReport& report : result.views) {
      const auto [triangles, dots, discs, splats] = report.drawn;
      ViewStats& stats = frame_.views[first_view++];
      stats = {stats.points + dots + discs, stats.splats + splats, stats.triangles + triangles,
               max<double>(stats.pixel_error, report.pixel_error), stats.culled += report.culled};
    }
  }

  void take_instant(std::span<const Affine3d> poses, int first_view, PicturePlanes out) {
    const int count = static_cast<int>(poses.size());
    find_light(out, true);
    if (!lens_.perspective ||
        (camera_.projection == Projection::pinhole && camera_.distortion == Camera{}.distortion)) {
      if (out.depth_m == nullptr) out.depth_m = out.range_m;
      draw(lens_, poses, first_view, out, 1);
      if (out.range_m == nullptr) return;
      unfinished_ = true;
      return sensors().measure_range({lens_, out.depth_m, out.range_m}, count);
    }
    constexpr int kPixelsAtOnce = 1 << 22;
    const auto plan = recent(scene_.facet_plans, {camera_, 1, settings_.supersample}, plan_facets);
    const int most = max(kPixelsAtOnce / (camera_.width * camera_.height), 1);
    for (int first = 0; first < count; first += most) {
      const std::span<const Affine3d> some = poses.subspan(first, min(most, count - first));
      for (const Facet& facet : plan->facets) {
        const Affine3f turn{cast<float>(transpose(facet.camera_from_facet))};
        take_facet(*plan, facet, some, first_view + first,
                   {plan->optics,
                    facet.window,
                    facet.lens,
                    {turn, turn},
                    false,
                    {},
                    out.layers(first, static_cast<int>(some.size()))});
      }
    }
  }

  /// So many that within one an object moves by 2 cm at most. The camera may move further, since resampling follows it
  /// row by row. 0 if nothing moves at all.
  int strips_for(const Track& track, double time_s) const {
    constexpr double kTravelM = 0.05, kStepM = 0.02, kStepPx = 16;
    constexpr int kLeastRows = 8, kMostStrips = 64;
    double steps = 0;
    for (int i = 0; i < 2 && camera_.readout > 0; ++i) {
      const auto change = [&](const Track& of) {
        const Affine3d a = of.at(time_s, camera_.readout * i / 2), b = of.at(time_s, camera_.readout * (i + 1) / 2);
        return std::pair(length(b.translation - a.translation),
                         a.linear == b.linear ? 0 : turn_of(transpose(a.linear) * b.linear));
      };
      const auto [travel_m, turn] = change(track);
      double most = max(travel_m / kTravelM, turn * max(camera_.fx, camera_.fy) / kStepPx);
      for (const Object& object : scene_.movers()) {
        const Object::State& state = object.state();
        if (!state.trajectory || !state.visible_to().camera) continue;
        const Box3d box_m =
            Affine3d{state.trajectory_from_object * state.data().scale} * state.data().paged->info().bounds_m;
        const auto [moved_m, turned] = change(state.trajectory->state());
        if (!box_m.empty())
          most = max(most, (moved_m + turned * length(max(abs(box_m.low), abs(box_m.high)))) / kStepM);
      }
      steps += most;
    }
    return static_cast<int>(min<double>(std::ceil(steps), clamp(camera_.height / kLeastRows, 1, kMostStrips)));
  }

  void take_rolling(const Track& track, double time_s, int strips, int view, const PicturePlanes& out) {
    constexpr double kNearestM = 1;  // Beyond this distance, the margin holds all that a row's parallax uncovers.
    const auto plan = recent(scene_.facet_plans, {camera_, strips, settings_.supersample}, plan_facets);
    describe(time_s, camera_.readout / 2);
    find_light(out, scene_.movers().empty());
    for (const Facet& facet : plan->facets) {
      const std::array later_s{camera_.readout * facet.window.y0 / camera_.height,
                               camera_.readout * (facet.window.y1 + 1) / camera_.height};
      const Affine3d middle = track.at(time_s, (later_s[0] + later_s[1]) / 2);
      Resample resample{plan->optics, facet.window, facet.lens, {}, false, {}, out};
      double shift = 0;
      for (int edge = 0; edge < 2; ++edge) {
        const Affine3d pose = track.at(time_s, later_s[edge]);
        const Affine3d change =
            Affine3d{transpose(middle.linear)} * Affine3d{pose.linear, pose.translation - middle.translation};
        resample.facet_from_camera[edge] = cast<float>(Affine3d{transpose(facet.camera_from_facet)} * change);
        resample.has_parallax = resample.has_parallax || change.translation != Vec3d{};
        shift = max(shift, 2 * turn_of(change.linear) + length(change.translation) / kNearestM);
      }
      resample.lens =
          facet.lens.widened(static_cast<int>(min<double>(std::ceil(shift * facet.lens.focal.x), kMostMarginPx)));
      describe(time_s, (later_s[0] + later_s[1]) / 2);
      take_facet(*plan, facet, {&middle, 1}, view, resample);
    }
  }

  /// Draws what `resample` reads, and runs it.
  void take_facet(const FacetPlan& plan, const Facet& facet, std::span<const Affine3d> poses, int first_view,
                  Resample resample) {
    Lens& lens = resample.lens;
    lens.near_m = lens_.near_m, lens.far_m = lens_.far_m;
    const Extent extent{lens.width, lens.height, static_cast<int>(poses.size())};
    const PicturePlanes& to = resample.to;
    const bool with_color = to.film.pixels != nullptr, with_normals = to.normals != nullptr;
    const bool with_tags = to.labels != nullptr || to.filled != nullptr || to.openness != nullptr;
    const bool with_depth =
        resample.has_parallax || to.depth_m != nullptr || to.range_m != nullptr || with_normals || with_tags;
    const std::int64_t planes =
        (with_color ? 3 : 0) + (with_normals ? 3 : 0) + (with_tags ? 3 : 0) + (with_depth ? 1 : 0);
    auto* next = reinterpret_cast<float*>(sensors().scratch(planes * extent.count() * sizeof(float)));
    const auto take = [&](bool wanted, int count) {
      return wanted ? std::exchange(next, next + count * extent.count()) : nullptr;
    };
    resample.from = {{extent, Film::Encoding::linear, take(with_color, 3)},
                     take(with_depth, 1),
                     nullptr,
                     take(with_normals, 3),
                     reinterpret_cast<std::uint16_t*>(take(to.labels != nullptr, 1)),
                     reinterpret_cast<std::uint8_t*>(take(to.filled != nullptr, 1)),
                     take(to.openness != nullptr, 1)};

    std::vector<Affine3d> turned(poses.begin(), poses.end());
    for (Affine3d& pose : turned) pose.linear = pose.linear * facet.camera_from_facet;
    draw(lens, turned, first_view, resample.from, plan.facets.size());
    sensors().resample(resample, extent.layers);
    unfinished_ = true;
  }

  Scene::State& scene_;
  const Camera& camera_;
  const Settings& settings_;
  bool wait_for_pages_;
  Inquiry* inquiry_;
  Frame& frame_;
  Lens lens_;
  LightCache *light_ = nullptr, *occlusion_ = nullptr;
  bool unfinished_ = false;
};

}  // namespace

Frame expose(const std::shared_ptr<Scene::State>& scene, const Camera& camera, const Stations& stations,
             const Outputs& outputs, const Settings& settings, Inquiry* inquiry) {
  check(settings);
  const int count = static_cast<int>(stations.world_from_cameras.size());
  if (count == 0) fail_usage("a batch needs at least one pose.");
  const bool with_color = outputs.color != ColorFormat::none, linear = outputs.color == ColorFormat::linear;
  if (!with_color && !outputs.depth && !outputs.range && !outputs.normals && !outputs.labels && !outputs.filled &&
      !outputs.ambient_occlusion)
    fail_usage("no output was asked for.");
  const std::scoped_lock lock(*scene->mutex);
  OutputSet set(scene, outputs.into);
  const auto start = std::chrono::steady_clock::now();

  scene->camera = camera;
  use_panorama(*scene, settings);
  Frame frame{.views = std::vector<ViewStats>(count)};
  Exposure exposure(*scene, camera, settings, outputs.wait_for_pages, inquiry, frame);
  const auto place = [&]<class T>(bool wanted, Pictures& pictures, Content content, int channels, T /*sample*/) -> T* {
    if (!wanted) return nullptr;
    pictures = {count, camera.height, camera.width, channels, content, static_cast<SampleType>(sizeof(T) / 2)};
    return set.place<T>(pictures);
  };
  void* const color = linear ? static_cast<void*>(place(true, frame.color, Content::color, 3, float()))
                             : place(with_color, frame.color, Content::color, 3, std::uint8_t());
  const PicturePlanes planes{
      {{camera.width, camera.height, count}, linear ? Film::Encoding::linear : Film::Encoding::srgb8, color},
      place(outputs.depth, frame.depth, Content::depth, 1, float()),
      place(outputs.range, frame.range, Content::range, 1, float()),
      place(outputs.normals, frame.normals, Content::normals, 3, float()),
      place(outputs.labels, frame.labels, Content::labels, 1, std::uint16_t()),
      place(outputs.filled, frame.filled, Content::filled, 1, std::uint8_t()),
      place(outputs.ambient_occlusion, frame.ambient_occlusion, Content::ambient_occlusion, 1, float())};
  set.check_all_placed();
  scene->arena.execute([&] { exposure.take(stations, planes); });
  set.deliver();
  frame.milliseconds = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  return frame;
}

}  // namespace scanlight
