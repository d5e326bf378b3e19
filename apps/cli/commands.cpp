#include "commands.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "terminal.h"

namespace scanlight::cli {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace); }

Json to_json(const Info& info) {
  const auto corner = [&](const Double3& position) { return info.count > 0 ? Json(position) : Json(); };
  return {{"kind", to_string(info.kind)},
          {"count", info.count},
          {"min", corner(info.min)},
          {"max", corner(info.max)},
          {"up", to_string(info.up)},
          {"up_is_stated", info.up_is_stated},
          {"crs", info.crs.empty() ? Json() : Json(info.crs)},
          {"attributes", info.attributes},
          {"notes", info.notes}};
}

void print_info(const Info& info) {
  fmt::print("kind        {}\ncount       {}{}\n", to_string(info.kind), info.count,
             info.kind == Kind::mesh ? " triangles" : "");
  if (info.count > 0) {
    fmt::print("min         {} m\nmax         {} m\n", fmt::join(info.min, ", "), fmt::join(info.max, ", "));
    fmt::print("size        {:.6g} x {:.6g} x {:.6g} m\n", info.max[0] - info.min[0], info.max[1] - info.min[1],
               info.max[2] - info.min[2]);
  }
  fmt::print("up          {}{}\n", to_string(info.up), info.up_is_stated ? "" : " (a guess)");
  if (!info.crs.empty()) fmt::print("crs         {}\n", printable(info.crs));
  if (!info.attributes.empty()) fmt::print("attributes  {}\n", fmt::join(info.attributes, ", "));
  for (const std::string& note : info.notes) fmt::print("note        {}\n", printable(note));
}

void print_scene_info(const Arguments& arguments) {
  const Scene scene = open_scene(arguments, 0);
  clear_progress();
  Json objects = Json::array();
  for (const Object& object : scene.objects()) {
    Json& entry = objects.emplace_back(Json{{"file", object.asset().name()}});
    entry.update(to_json(object.asset().info()));
    entry["pose"] = object.pose();
    if (arguments.json) continue;
    fmt::print("file        {}\n", printable(object.asset().name()));
    print_info(object.asset().info());
    fmt::print("\n");
  }
  if (!arguments.json) return fmt::print("scene       {} objects, {} up\n", objects.size(), to_string(scene.up()));
  fmt::print("{}\n",
             dump({{"kind", "scene"}, {"up", to_string(scene.up())}, {"notes", scene.notes()}, {"objects", objects}}));
}

}  // namespace

void print_notes(const Arguments& arguments, const std::vector<std::string>& notes, const std::string& prefix) {
  clear_progress();
  if (arguments.quiet) return;
  for (const std::string& note : notes) fmt::print(stderr, "note: {}\n", printable(prefix + note));
}

void check_folder(const fs::path& output) {
  if (std::error_code absent; output.has_parent_path() && !fs::is_directory(output.parent_path(), absent)) {
    throw Error(fmt::format("{}: cannot be written, because there is no folder {}.", output.string(),
                            output.parent_path().string()));
  }
}

Scene open_scene(const Arguments& arguments, std::optional<std::uint64_t> lod_limit) {
  Scene scene(arguments.resources.over());
  const Progress progress = make_progress(arguments.quiet);
  for (const fs::path& input : arguments.inputs)
    scene.add_input(input, arguments.load.over({.lod_limit = lod_limit}), progress);
  scene.set_settings(arguments.settings.over(scene.settings()));
  return scene;
}

void refuse_if_empty(const Scene& scene, const Arguments& arguments) {
  if (std::ranges::all_of(scene.objects(), [](const Object& object) { return object.asset().count() == 0; })) {
    throw Error(fmt::format("{}: is empty: it has no points, splats or triangles.", arguments.inputs.front().string()));
  }
}

void write_stats(const fs::path& path, const Json& stats) {
  if (!path.empty() && !(std::ofstream(path) << dump(stats) << '\n' << std::flush))
    throw Error(path.string() + ": cannot be written.");
}

void run_info(const Arguments& arguments) {
  if (is_scene_file(arguments.inputs.front())) return print_scene_info(arguments);
  const Info info = inspect(arguments.inputs.front(), arguments.load.over(), arguments.resources.over(),
                            make_progress(arguments.quiet));
  clear_progress();
  arguments.json ? fmt::print("{}\n", dump(to_json(info))) : print_info(info);
}

void run_import(const Arguments& arguments) {
  if (!arguments.with_collider && !arguments.collider.texts.empty())
    throw UsageError(arguments.collider.texts[0].first + " is for a collider. Add --collider.");
  const Asset asset =
      arguments.with_collider
          ? import_with_collider(arguments.inputs, arguments.output, arguments.collider.over(), arguments.load.over(),
                                 arguments.resources.over(), make_progress(arguments.quiet))
          : import_asset(arguments.inputs, arguments.output, arguments.load.over(), arguments.resources.over(),
                         make_progress(arguments.quiet));
  const Info info = asset.info();
  print_notes(arguments, info.notes);
  if (arguments.quiet) return;
  fmt::print("{}: {} {}, {:.1f} MB\n", printable(asset.name()), info.count,
             info.kind == Kind::mesh ? "triangles" : to_string(info.kind),
             static_cast<double>(fs::file_size(arguments.output)) / 1e6);
}

void run_export(const Arguments& arguments) {
  check_folder(arguments.output);
  check_export_name(arguments.output);
  const Scene scene = open_scene(arguments, 0);
  refuse_if_empty(scene, arguments);
  const std::vector<std::string> losses = scene.export_to(arguments.output, make_progress(arguments.quiet));
  print_notes(arguments, scene.notes());
  print_notes(arguments, losses, arguments.output.string() + ": ");
}

}  // namespace scanlight::cli
