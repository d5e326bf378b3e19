// The commands lod, proxy and collider.

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "commands.h"
#include "terminal.h"

namespace scanlight::cli {
namespace {

using Json = nlohmann::ordered_json;

void check_outputs(const Arguments& arguments) {
  check_folder(arguments.output);
  check_folder(arguments.report);
  check_mesh_name(arguments.output, arguments.inputs);
  if (!arguments.report.empty() && arguments.report.extension() != ".json")
    throw UsageError(arguments.report.string() + ": a report's name must end in .json.");
}

/// Returns whether the plain summary is wanted.
bool give_report(const Arguments& arguments, const Json& json) {
  write_stats(arguments.report, json);
  if (arguments.json) fmt::print("{}\n", json.dump(2));
  return !arguments.json && !arguments.quiet;
}

void print_table(const LodReport& report) {
  constexpr std::size_t kMostParts = 12;
  const auto row = [](const std::string& name, const LodPart& part, std::uint64_t original, const std::string& more) {
    fmt::print("{:<28.28}{:>10}{:>7.1f}%{:>12.4g}{:>12.4g}  {}\n", printable(name), part.triangles,
               100.0 * static_cast<double>(part.triangles) / static_cast<double>(std::max<std::uint64_t>(original, 1)),
               part.deviation_m, part.switch_distance_m, printable(more));
  };
  const LodLevel& original = report.levels.front();
  std::vector<std::size_t> order(original.parts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return original.parts[i].triangles; });
  order.resize(order.size() == 1 ? 0 : std::min(order.size(), kMostParts));
  fmt::print("{:<28}{:>10}{:>8}{:>12}{:>12}\n", fmt::format("{:.4g} m across", report.diameter_m), "triangles", "kept",
             "deviation m", "switch at m");
  for (const LodLevel& level : report.levels) {
    row(level.set.empty() ? level.name : level.set + " " + level.name, level, original.triangles,
        level.file.string() + (level.texture_size == 0 ? "" : fmt::format(" ({} px on screen)", level.screen_size)));
    if (level.level == 0) continue;
    for (const std::size_t i : order) row("  " + level.parts[i].name, level.parts[i], original.parts[i].triangles, "");
    if (level.parts.size() > kMostParts)
      fmt::print("  and {} smaller parts, which --report lists\n", level.parts.size() - kMostParts);
  }
}

/// Nothing is drawn, so meshes need no levels of detail.
Scene open_plain_scene(const Arguments& arguments) {
  Scene scene = open_scene(arguments, 0);
  for (const Object& object : scene.objects()) check_mesh_name(arguments.output, {object.asset().name()});
  return scene;
}

}  // namespace

void run_lod(const Arguments& arguments) {
  check_outputs(arguments);
  const LodReport report =
      write_lods(arguments.inputs.front(), arguments.output, arguments.lod.over(), arguments.load.over(),
                 arguments.resources.over(), make_progress(arguments.quiet));
  print_notes(arguments, report.notes);
  if (give_report(arguments, Json::parse(to_json(report)))) print_table(report);
}

void run_proxy(const Arguments& arguments) {
  check_outputs(arguments);
  const Scene scene = open_plain_scene(arguments);
  const Proxy proxy = make_proxy(scene, arguments.proxy.over(), make_progress(arguments.quiet));
  save_mesh(arguments.output, proxy.mesh, scene.up());
  print_notes(arguments, scene.notes());
  const Json json{{"triangles", proxy.mesh.triangles.size()},
                  {"source_triangles", proxy.source_triangles},
                  {"diameter", proxy.diameter_m},
                  {"screen_size", proxy.screen_size},
                  {"texture_size", proxy.texture_size},
                  {"switch_distance", proxy.switch_distance_m}};
  if (!give_report(arguments, json)) return;
  fmt::print(
      "{}: {} triangles in place of {}, with {} x {} textures\n{:.4g} m across, which is {} pixels from {:.4g} m\n",
      printable(arguments.output.string()), proxy.mesh.triangles.size(), proxy.source_triangles, proxy.texture_size,
      proxy.texture_size, proxy.diameter_m, proxy.screen_size, proxy.switch_distance_m);
}

void run_collider(const Arguments& arguments) {
  check_outputs(arguments);
  const Scene scene = open_plain_scene(arguments);
  const Collider collider = make_collider(scene, arguments.collider.over(), make_progress(arguments.quiet));
  save_mesh(arguments.output, collider.mesh, scene.up());
  print_notes(arguments, scene.notes());
  const Json json{{"triangles", collider.mesh.triangles.size()}, {"spacing", collider.spacing_m}};
  if (!give_report(arguments, json)) return;
  fmt::print("{}: {} triangles, at a spacing of {:.3g} m\n", printable(arguments.output.string()),
             collider.mesh.triangles.size(), collider.spacing_m);
}

}  // namespace scanlight::cli
