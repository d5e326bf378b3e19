// Assets from files.

#include "api/asset_state.h"
#include "api/import_cache.h"
#include "api/intake.h"
#include "api/live.h"
#include "api/machine.h"
#include "api/setting_text.h"
#include "base/fail.h"
#include "base/parallel.h"
#include "format/scan_file.h"
#include "io/formats/formats.h"
#include "scanlight/scene.h"

namespace scanlight {
namespace {

namespace fs = std::filesystem;

bool is_scan_file(const fs::path& path) { return lower_extension(path) == ".scan"; }

bool is_generator(const fs::path& path) { return lower_extension(path) == ".onnx"; }

struct Inputs {
  Paths files;
  std::vector<std::string> notes;
  std::string name;

  Inputs(const Paths& inputs, const LoadSettings& settings) {
    check(settings);
    if (inputs.empty()) fail_usage("no input was given.");
    if (settings.as_collider)
      fail_in(inputs[0], "is not a .scan asset, so it holds no collider. Import it with --collider.");
    for (const fs::path& input : inputs) {
      if (is_scene_file(input)) fail_in(input, "is a scene, not an asset. Name the files in it instead.");
      if (is_generator(input))
        fail_in(input, "makes its splats anew each frame. Export it first, at the clock that you want.");
      if (is_scan_file(input))
        fail_in(input, "is imported already. Import the files that it was made from, or export it first.");
      std::ranges::copy(io::files_of(input, notes), std::back_inserter(files));
    }
    name =
        inputs.size() == 1 ? inputs[0].string() : fmt::format("{} and {} more", inputs[0].string(), inputs.size() - 1);
  }
};

Asset open_scan(const fs::path& path, const LoadSettings& settings) {
  check(settings);
  if (InputFile(path).size() == 0) fail_in(path, "is empty. Copy or import it again.");
  std::shared_ptr<const PagedAsset> paged = open_scan_file(path);
  const Kind kind = paged->info().kind;
  if ((kind == Kind::points && settings.crs) || (kind == Kind::mesh && !settings.exclude.empty())) {
    fail_in(path, "is imported already, and `{}` applies on import. Import it again with that setting.",
            settings.crs ? "crs" : "exclude");
  }
  const double scale = settings.units ? setting_text::metres_in(*settings.units).value_or(1) /
                                            paged->info().georeference.metres_per_unit[0]
                                      : 1;
  return make_asset(std::move(paged), path.string(), settings.up, scale, find_scan_collider(path));
}

Asset load_collider(const Asset::State& asset, const LoadSettings& settings, const Resources& resources) {
  const Mesh mesh = stored_collider(asset);
  const PlacedMesh placed{&mesh};
  const CookOptions options{.lod_limit = settings.lod_limit.value_or(CookOptions{}.lod_limit)};
  return make_arena(resources).execute([&] {
    return make_asset(
        cook_meshes({&placed, 1}, {.up = asset.up, .up_is_stated = asset.up_is_stated}, *write_to_memory(), options),
        asset.name);
  });
}

/// A damaged entry is as good as none.
std::shared_ptr<const PagedAsset> open_if_cached(const fs::path& entry) {
  std::error_code absent;
  if (!fs::exists(entry, absent)) return nullptr;
  try {
    return open_scan_file(entry);
  } catch (const Error&) {
    return nullptr;
  }
}

Asset read_asset(const Paths& inputs, const LoadSettings& settings, const Resources& resources,
                 const Progress& progress) {
  if (inputs.size() == 1 && is_generator(inputs[0])) return load_generator(inputs[0], settings, resources);
  if (inputs.size() == 1 && is_scan_file(inputs[0])) {
    const Asset asset = open_scan(inputs[0], settings);
    return settings.as_collider ? load_collider(asset.state(), settings, resources) : asset;
  }
  Inputs listed(inputs, settings);
  const fs::path entry = cache_entry(listed.files, settings);
  std::shared_ptr<const PagedAsset> paged = open_if_cached(entry);
  bool cached = paged != nullptr;
  if (!cached) {
    make_arena(resources).execute([&] {
      const std::uint64_t memory = host_memory_bytes(resources);
      Intake intake(listed.files, settings, {memory / 2, cache_folder(), progress}, std::move(listed.notes));
      cached = intake.page_bytes() > memory / 2;
      std::error_code reported_on_writing;
      if (cached) fs::create_directories(cache_folder(), reported_on_writing);
      paged = intake.finish(cached ? *write_to_scan_file(entry) : *write_to_memory());
    });
  }
  if (cached) use_cache_entry(entry);
  return make_asset(std::move(paged), listed.name);
}

Asset with_source(const Asset& asset, const fs::path& file, const LoadSettings& reading) {
  Asset::State state = asset.state();
  state.file = fs::absolute(file), state.reading = reading;
  return Asset(std::make_shared<const Asset::State>(std::move(state)));
}

}  // namespace

Asset load(const fs::path& input, const LoadSettings& settings, const Resources& resources, const Progress& progress) {
  return load_tiles({input}, settings, resources, progress);
}

Asset load_tiles(const Paths& inputs, const LoadSettings& settings, const Resources& resources,
                 const Progress& progress) {
  const Asset asset = read_asset(inputs, settings, resources, progress);
  return inputs.size() == 1 ? with_source(asset, inputs[0], settings) : asset;
}

Asset import_asset(const Paths& inputs, const fs::path& output, const LoadSettings& settings,
                   const Resources& resources, const Progress& progress) {
  // More would hardly be quicker, since the system caches the temporary file too.
  constexpr std::uint64_t kMostHeldBytes = std::uint64_t{384} << 20;
  if (!is_scan_file(output))
    fail_usage("{}: an asset's name must end in .scan. To write another format, use export.", output.string());
  Inputs listed(inputs, settings);
  return make_arena(resources).execute([&] {
    const std::unique_ptr<AssetWriter> writer = write_to_scan_file(output);
    const CookOptions options{min(host_memory_bytes(resources) / 2, kMostHeldBytes), fs::absolute(output).parent_path(),
                              progress};
    const auto paged = Intake(listed.files, settings, options, std::move(listed.notes)).finish(*writer);
    return with_source(make_asset(paged, output.string()), output, {});
  });
}

Info inspect(const fs::path& input, const LoadSettings& settings, const Resources& resources,
             const Progress& progress) {
  return make_arena(resources).execute([&] {
    if (is_generator(input)) return load_generator(input, settings, resources).info();
    if (!is_scan_file(input)) {
      Inputs listed({input}, settings);
      Intake intake(listed.files, settings, {.progress = progress, .survey_only = true}, std::move(listed.notes));
      return make_asset(intake.finish(*write_to_memory()), listed.name).info();
    }
    const Asset asset = open_scan(input, settings);
    if (settings.as_collider) return load_collider(asset.state(), settings, resources).info();
    if (asset.state().read_collider) stored_collider(asset.state());
    const PagedAsset& paged = *asset.state().paged;
    const std::size_t count = paged.pages().size();
    map_in_order(
        count, 2 * tbb::this_task_arena::max_concurrency(), [&](std::size_t page) { return paged.read(page), page; },
        [&](std::size_t page) {
          report(progress, "checking", static_cast<double>(page + 1) / static_cast<double>(count));
        });
    return asset.info();
  });
}

}  // namespace scanlight
