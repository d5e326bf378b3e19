#include <fmt/format.h>
#include <fmt/ranges.h>

#include "commands.h"
#include "terminal.h"

namespace scanlight::cli {
namespace {

void bake_light(Scene& scene, const Arguments& arguments, bool store) {
  constexpr int kUsualBounces = 3;
  const Progress progress = make_progress(arguments.quiet);
  std::vector<std::string> notes;
  if (Settings settings = scene.settings(); settings.bounces == 0) {
    settings.bounces = kUsualBounces;
    scene.set_settings(settings);
    notes.push_back(
        fmt::format("The scene has no bounces, so {0} were baked. Render it with --bounces {0}.", kUsualBounces));
  }
  const LightReport report = store ? scene.bake_light({}, progress) : LightReport{};
  if (!arguments.surfels.empty()) scene.export_surfels(arguments.surfels, progress);
  if (!arguments.output.empty())
    print_notes(arguments, scene.export_lit(arguments.output, progress), arguments.output.string() + ": ");
  print_notes(arguments, notes);
  if (store && !arguments.quiet) {
    fmt::print("{}: {} surfels, the finest {:.3g} m apart, in {:.1f} s\n",
               printable(scene.light_file().filename().string()), report.surfels, report.surfel_size,
               report.milliseconds / 1000);
  }
}

void bake_visibility(Scene& scene, const Arguments& arguments) {
  const VisibilityReport report =
      scene.bake_visibility({}, arguments.view_cells.over(), make_progress(arguments.quiet));
  if (arguments.quiet) return;
  fmt::print("{}: {} view cells of {:.3g} m, which see {:.1f}% of {} pages on average; {} bytes\n",
             printable(report.file.filename().string()), fmt::join(report.cells, " x "),
             fmt::join(report.cell_size, " x "), 100 * report.mean_visible_share, report.pages, report.bytes);
}

}  // namespace

void run_bake(const Arguments& arguments) {
  const bool exports = !arguments.surfels.empty() || !arguments.output.empty();
  if (!arguments.light && !arguments.visibility && !exports)
    throw UsageError("say what to bake: --light, --visibility or both.");
  check_folder(arguments.surfels), check_folder(arguments.output);
  if (!arguments.output.empty()) check_export_name(arguments.output);
  if (exports && arguments.output == arguments.surfels)
    throw UsageError(arguments.output.string() + ": is named for two outputs.");
  Scene scene = open_scene(arguments, usual_lod_limit(arguments));
  refuse_if_empty(scene, arguments);
  if (arguments.visibility) bake_visibility(scene, arguments);
  if (arguments.light || exports) bake_light(scene, arguments, arguments.light);
  print_notes(arguments, scene.notes());
}

}  // namespace scanlight::cli
