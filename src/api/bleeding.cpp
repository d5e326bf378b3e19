#include "api/bleeding.h"

#include <chrono>
#include <cstring>

#include "api/fingerprint.h"
#include "api/panorama.h"
#include "base/fail.h"

namespace scanlight {
namespace {

std::uint64_t geometry_key(std::span<const bleed::Subject> subjects, const World& world, const Settings& settings) {
  Fingerprint print;
  print.add(settings.max_solid_angle, settings.surfel_size.value_or(0), world.up, world.lowest_m, world.highest_m);
  for (const bleed::Subject& subject : subjects)
    print.add(fingerprint_of(subject.instance), subject.is_lit(), subject.casts, subject.seen,
              subject.instance.appearance.colorize);
  return print.value();
}

std::uint64_t light_key(const LightRequest& request) {
  Fingerprint print;
  print.add(request.bounces, request.occlusion_m);
  if (request.bounces == 0) return print.value();
  const World& world = *request.world;
  const Environment& sky = world.environment;
  print.add(request.shadows, request.sky, world.towards_sun, world.north, sky.sunlight, sky.skylight, sky.groundlight);
  if (world.panorama.light) print.add_bytes(std::as_bytes(std::span(*world.panorama.light)));
  for (const Light& lamp : world.lights) {
    print.add(lamp.type, lamp.position, lamp.direction, lamp.color, lamp.intensity, lamp.range.value_or(0),
              lamp.inner_angle, lamp.outer_angle);
  }
  return print.value();
}

LightReport report_of(const Bleeding::Cached& cached, std::chrono::steady_clock::time_point start) {
  const bleed::Geometry& geometry = *cached.geometry;
  return {geometry.surfels.size(), geometry.receivers.size(), geometry.cell_m, cached.was_baked,
          std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count()};
}

const Bleeding::Cached* light_outside_frame(Scene::State& scene, const Progress& progress) {
  if (scene.settings.bounces == 0) return nullptr;
  return scene.arena.execute([&] {
    use_panorama(scene, scene.settings);
    scene.update_world(scene.settings);
    return bleeding_of(scene).light(scene, scene.settings, progress);
  });
}

}  // namespace

std::uint64_t Bleeding::Cached::stored_key() const {
  return Fingerprint()
      .add(geometry_key.value_or(0), light_key.value_or(0))
      .add_bytes(std::as_bytes(std::span(geometry->surfels)))
      .value();
}

const Bleeding::Cached* Bleeding::light(Scene::State& scene, const Settings& settings, const Progress& progress) {
  return update(light_, scene, settings, false, progress);
}

const Bleeding::Cached* Bleeding::occlusion(Scene::State& scene, const Settings& settings) {
  return update(occlusion_, scene, settings, true, {});
}

const Bleeding::Cached* Bleeding::update(Cached& cached, Scene::State& scene, const Settings& settings,
                                         bool for_occlusion, const Progress& progress) {
  if (cached.revision == scene.world.revision) return &cached;
  cached.revision.reset();
  std::vector<bleed::Subject> subjects = subjects_of(scene, settings);
  std::erase_if(subjects, [&](const bleed::Subject& s) {
    return !for_occlusion && !s.casts && !s.is_lit() && s.info().kind != Kind::mesh;
  });
  if (!for_occlusion && std::ranges::none_of(subjects, &bleed::Subject::is_lit)) return nullptr;

  if (const std::uint64_t key = geometry_key(subjects, scene.world, settings); key != cached.geometry_key) {
    cached.geometry_key = cached.light_key = std::nullopt;
    if (!cached.cache) cached.cache = scene.renderer().make_light_cache();
    cached.geometry = nullptr, cached.cache->forget();
    report(progress, "surfels", 0);
    cached.geometry = std::make_shared<const bleed::Geometry>(bleed::make_geometry(
        subjects, scene.world,
        {settings.max_solid_angle, settings.surfel_size, for_occlusion, cached.cache->budget_bytes()}));
    cached.cache->set_geometry(cached.geometry);
    cached.geometry_key = key, ++cached.times_made;
  }

  const auto needs_maps = [](const Instance& instance) {
    const Appearance& look = instance.appearance;
    return look.lighting == Lighting::shadows ||
           (look.lighting == Lighting::full && look.technique == Technique::splats);
  };
  cached.can_trace_sun = cached.geometry->is_exact && std::ranges::none_of(scene.world.instances, needs_maps);

  LightRequest request{&scene.world, for_occlusion ? 0 : settings.bounces, static_cast<float>(settings.sky),
                       settings.shadows, static_cast<float>(settings.occlusion_distance)};
  if (const std::uint64_t key = light_key(request); key != cached.light_key) {
    cached.light_key = key;
    const std::vector<bleed::StoredLight> stored =
        for_occlusion ? std::vector<bleed::StoredLight>() : stored_light(scene.light_file, cached);
    cached.light_key.reset();
    request.known = stored, request.progress = progress;
    cached.cache->light(request);
    cached.light_key = key, cached.was_baked = !stored.empty(), ++cached.times_lit;
  }
  cached.revision = scene.world.revision;
  return &cached;
}

std::vector<bleed::StoredLight> Bleeding::stored_light(const std::filesystem::path& path, const Cached& cached) {
  note.clear();
  if (std::error_code absent; !std::filesystem::exists(path, absent)) return {};
  std::vector<bleed::StoredLight> lights(bleed::kSides * cached.geometry->receivers.size());
  try {
    const std::optional<Bytes> bytes = read_baked_file(path, kLightFormat, cached.stored_key());
    if (bytes && bytes->size() == std::span(lights).size_bytes()) {
      std::ranges::copy(*bytes, std::as_writable_bytes(std::span(lights)).begin());
      return lights;
    }
    note = path.string() + ": Was baked for other objects, lights or settings, so the light was worked out anew.";
  } catch (const Error& error) {
    note = fmt::format("{} The light was worked out anew.", error.what());
  }
  return {};
}

Bleeding& bleeding_of(Scene::State& scene) {
  if (!scene.bleeding) scene.bleeding = std::make_shared<Bleeding>();
  return *scene.bleeding;
}

std::vector<bleed::Subject> subjects_of(const Scene::State& scene, const Settings& settings) {
  const Axis up = scene.up(settings);
  std::vector<bleed::Subject> subjects;
  for (const Object& object : scene.objects) {
    const Visibility& visible = object.state().settings.visible_to;
    if (!visible.shadow && !visible.camera) continue;
    bleed::Subject subject{scene.lidar_instance(object.state(), settings, up), visible.shadow, visible.camera};
    subject.instance.appearance.shows_levels = false;
    if (subject.info().count > 0) subjects.push_back(std::move(subject));
  }
  return subjects;
}

const Bleeding::Cached& require_light(Scene::State& scene, const Progress& progress) {
  if (scene.settings.bounces == 0) fail_usage("with bounces at 0 there is no bounce light. Set bounces to 1 or more.");
  const Bleeding::Cached* const cached = light_outside_frame(scene, progress);
  if (cached == nullptr)
    fail_usage("nothing in the scene takes light. Give a mesh, or points with lighting set to full.");
  return *cached;
}

LightReport Scene::compute_light(const Progress& progress) const {
  const std::scoped_lock lock(*state_->mutex);
  const auto start = std::chrono::steady_clock::now();
  const Bleeding::Cached* const cached = light_outside_frame(*state_, progress);
  return cached == nullptr ? LightReport{} : report_of(*cached, start);
}

LightReport Scene::bake_light(const std::optional<std::filesystem::path>& path, const Progress& progress) {
  const std::scoped_lock lock(*state_->mutex);
  if (!path && state_->light_file.empty())
    fail_usage("this scene came from no file, so give a name for its baked light.");
  const auto start = std::chrono::steady_clock::now();
  const Bleeding::Cached& cached = require_light(*state_, progress);
  const std::vector<bleed::StoredLight> lights = state_->arena.execute([&] { return cached.cache->lights(); });
  write_baked_file(path.value_or(state_->light_file), kLightFormat, cached.stored_key(),
                   std::as_bytes(std::span(lights)));
  if (path) state_->light_file = std::filesystem::absolute(*path);
  state_->bleeding->note.clear();
  return report_of(cached, start);
}

std::filesystem::path Scene::light_file() const {
  const std::scoped_lock lock(*state_->mutex);
  return state_->light_file;
}

void Scene::set_light_file(const std::filesystem::path& path) {
  const std::scoped_lock lock(*state_->mutex);
  state_->light_file = path.empty() ? path : std::filesystem::absolute(path);
}

}  // namespace scanlight
