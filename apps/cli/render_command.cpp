#include <fmt/format.h>

#include <deque>
#include <future>
#include <nlohmann/json.hpp>
#include <set>
#include <thread>

#include "commands.h"
#include "terminal.h"

namespace scanlight::cli {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr std::string_view kSlot = "{}";

struct Wanted {
  fs::path path;  ///< For many cameras, it has a kSlot.
  Content content;
  Pictures Frame::* pictures;

  fs::path path_for(const std::string& name) const {
    std::string text = path;
    return name.empty() ? text : text.replace(text.rfind(kSlot), kSlot.size(), name);
  }
};

bool is_named_as_picture(const fs::path& path) {
  std::string extension = path.extension();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return std::set<std::string>{".png", ".jpg", ".jpeg", ".exr", ".npy", ".tif", ".tiff", ".bmp", ".webp"}.contains(
      extension);
}

std::vector<Wanted> wanted_outputs(const Arguments& arguments) {
  std::vector<Wanted> all{{arguments.output, Content::color, &Frame::color},
                          {arguments.depth, Content::depth, &Frame::depth},
                          {arguments.range, Content::range, &Frame::range},
                          {arguments.normals, Content::normals, &Frame::normals},
                          {arguments.labels, Content::labels, &Frame::labels},
                          {arguments.filled, Content::filled, &Frame::filled},
                          {arguments.ambient_occlusion, Content::ambient_occlusion, &Frame::ambient_occlusion}};
  std::erase_if(all, [](const Wanted& output) { return output.path.empty(); });
  if (all.empty()) throw UsageError("give -o PICTURE, or another output such as --depth FILE.");
  std::set<fs::path> taken;
  for (auto& [path, content, pictures] : all) {
    if (arguments.cameras.empty()) {
      check_folder(path);
    } else if (path.filename().string().find(kSlot) == std::string::npos) {
      if (is_named_as_picture(path))
        throw UsageError(fmt::format("{}: with --cameras, an output is a folder, or a name like views/{}.jpg.",
                                     path.string(), kSlot));
      const bool is_float = content == Content::depth || content == Content::range || content == Content::normals;
      path /= fmt::format("{}{}", kSlot, is_float ? ".npy" : ".png");
    }
    check_picture_name(path, content);
    if (!taken.insert(path).second) throw UsageError(path.string() + ": is named for two outputs.");
  }
  return all;
}

/// Each is named after its picture, with that picture's folders or its own number in front if names would repeat.
std::vector<PosedCamera> named_cameras(const Arguments& arguments) {
  const Shot shot = arguments.shot.over();
  for (const auto& [name, text] : arguments.shot.texts) {
    if (name != "near" && name != "far")
      throw UsageError(fmt::format("--cameras gives the lenses and poses, so {} cannot be set.", name));
  }
  const std::vector<PosedCamera> as_read = load_cameras(arguments.cameras);
  for (int detail = 0;; ++detail) {
    std::vector<PosedCamera> views = as_read;
    std::set<std::string> names;
    for (PosedCamera& view : views) {
      std::ranges::replace(view.name, '\\', '/');
      fs::path picture = fs::path(view.name).lexically_normal();
      if (is_named_as_picture(picture)) picture.replace_extension();
      view.name = detail == 1 ? picture.relative_path() : picture.filename();
      std::ranges::replace(view.name, '/', '_');
      if (detail == 2 || view.name.empty())
        view.name = fmt::format("{:06}{}{}", &view - views.data(), view.name.empty() ? "" : "_", view.name);
      view.camera.near = shot.near.value_or(view.camera.near), view.camera.far = shot.far.value_or(view.camera.far);
      names.insert(view.name);
    }
    if (names.size() == views.size()) return views;
  }
}

Json stats_of(const PosedCamera& view, const Frame& frame) {
  const ViewStats& drawn = frame.views.front();
  Json culled;
  for (int i = 0; i < kCullers; ++i) {
    const auto [objects, pages, clusters] = drawn.culled[i];
    culled[to_string(static_cast<Culler>(i))] = {{"objects", objects}, {"pages", pages}, {"clusters", clusters}};
  }
  return {{"ms", frame.milliseconds},
          {"drawn", {{"points", drawn.points}, {"splats", drawn.splats}, {"triangles", drawn.triangles}}},
          {"culled", culled},
          {"pixel_error", drawn.pixel_error},
          {"passes", frame.passes},
          {"pages_read", frame.pages_read},
          {"resident_bytes", frame.resident_bytes},
          {"splats_over_capacity", frame.splats_over_capacity},
          {"pose", view.pose}};
}

}  // namespace

std::optional<std::uint64_t> usual_lod_limit(const Arguments& arguments) {
  constexpr std::uint64_t kQuickToBuild = 50'000;
  if (std::ranges::any_of(arguments.inputs, is_scene_file)) return std::nullopt;
  const Settings settings = arguments.settings.over();
  if (settings.pixel_error == 0 && settings.min_size == 0) return 0;
  const auto asks_for_levels = [](const auto& given) {
    return given.first == "pixel_error" || given.first == "min_size";
  };
  return std::ranges::any_of(arguments.settings.texts, asks_for_levels) ? std::nullopt : std::optional(kQuickToBuild);
}

void run_render(const Arguments& arguments) {
  const std::vector<Wanted> wanted = wanted_outputs(arguments);
  check_folder(arguments.stats);
  if (!arguments.culled.empty()) {
    if (!arguments.cameras.empty())
      throw UsageError("--culled shows the culling of one camera, so --cameras cannot be given.");
    if (color_format_for(arguments.culled) != ColorFormat::srgb8)
      throw UsageError("--culled takes a .png or .jpg file.");
    check_folder(arguments.culled);
  }
  Outputs outputs{arguments.output.empty() ? ColorFormat::none : color_format_for(wanted.front().path),
                  !arguments.depth.empty(),
                  !arguments.normals.empty(),
                  !arguments.labels.empty(),
                  !arguments.filled.empty(),
                  !arguments.range.empty()};
  outputs.ambient_occlusion = !arguments.ambient_occlusion.empty();
  std::vector<PosedCamera> views = arguments.cameras.empty() ? std::vector<PosedCamera>() : named_cameras(arguments);
  // Before the work, unless a scene file or the scene's size may still change the lens.
  if (const Shot shot = arguments.shot.over();
      shot.projection != Projection::orthographic && !shot.far && std::ranges::none_of(arguments.inputs, is_scene_file))
    Camera::of(shot);

  const Scene scene = open_scene(arguments, usual_lod_limit(arguments));
  refuse_if_empty(scene, arguments);
  if (views.empty()) views = {scene.compose(arguments.shot.over(scene.shot()))};
  for (const Wanted& output : wanted) {
    if (output.path.has_parent_path()) fs::create_directories(output.path.parent_path());
  }

  // Pictures are encoded while the next are rendered.
  const std::size_t most_waiting =
      std::min<std::size_t>(arguments.resources.over().threads.value_or(std::thread::hardware_concurrency()), 16);
  const Progress progress = make_progress(arguments.quiet);
  std::deque<std::future<void>> saving;
  Json frames = Json::array();
  bool saw_anything = false;
  std::uint64_t over_capacity = 0;
  const LightReport light = arguments.output.empty() ? LightReport{} : scene.compute_light(progress);
  for (const PosedCamera& view : views) {
    Frame frame = scene.render(view.camera, view.pose, outputs);
    frame.milliseconds += frames.empty() ? light.milliseconds : 0;
    progress("rendering", static_cast<double>(frames.size()) / static_cast<double>(views.size()));
    frames.push_back(stats_of(view, frame));
    over_capacity = std::max(over_capacity, frame.splats_over_capacity);
    saw_anything = saw_anything || frame.views[0].points + frame.views[0].splats + frame.views[0].triangles > 0;
    for (const Wanted& output : wanted) {
      saving.push_back(std::async(std::launch::async, [pictures = (frame.*output.pictures).on_host(),
                                                       path = output.path_for(view.name)] { pictures.save(path); }));
      for (; !saving.empty() && saving.size() >= most_waiting; saving.pop_front()) saving.front().get();
    }
  }
  for (std::future<void>& saved : saving) saved.get();
  Json stats{{"device", scene.device_name()}, {"frames", frames}};
  if (light.surfels > 0) {
    stats["light"] = {{"ms", light.milliseconds},
                      {"surfels", light.surfels},
                      {"receivers", light.receivers},
                      {"surfel_size", light.surfel_size},
                      {"was_baked", light.was_baked}};
  }
  if (!arguments.culled.empty()) {
    const Shot observer = arguments.observer.over({.size = {views[0].camera.width, views[0].camera.height}});
    scene.render_culling(views[0], scene.compose(observer)).color.save(arguments.culled);
  }
  write_stats(arguments.stats, stats);

  print_notes(arguments, scene.notes());
  if (over_capacity > 0) {
    print_notes(
        arguments,
        {fmt::format("A generator counted {} more splats than its outputs hold. Those that they hold are drawn.",
                     over_capacity)});
  }
  if (saw_anything) return;
  print_notes(arguments, {arguments.cameras.empty()
                              ? "Nothing is in view. Leave out --eye and --target to frame the scene."
                              : "Nothing is in view. Check that the cameras are in the scene's coordinates."});
}

}  // namespace scanlight::cli
