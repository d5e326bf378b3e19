// Chains of levels of detail, and their files.

#include <fmt/ranges.h>

#include "api/lod_plan.h"
#include "api/machine.h"
#include "api/mesh_source.h"
#include "api/model_reducer.h"
#include "api/scene_state.h"
#include "api/skin_weights.h"
#include "base/fail.h"
#include "io/meshes/glb_writer.h"
#include "io/meshes/obj_writer.h"

namespace scanlight {
namespace {

namespace fs = std::filesystem;

constexpr double kLeastSaving = 0.2;
constexpr std::uint64_t kFewestTriangles = 1000;

struct Level {
  LodLevel summary;
  io::Model model;
  io::Influences influences;
};

/// Beyond this share of its diameter, a model is no likeness of itself, whatever count was asked for.
constexpr double kMostDeviation = 0.1;

Level describe_level(ReducedModel reduced, const LodChain& chain, std::optional<double> limit_m, double diameter_m) {
  LodLevel level{.set = chain.set, .max_deviation_m = limit_m};
  const double pixel_angle = chain.settings.pixel_m(1);
  for (std::size_t i = 0; i < reduced.model.nodes.size(); ++i) {
    const io::Model::Node& node = reduced.model.nodes[i];
    if (node.meshes.empty()) continue;
    LodPart& part = level.parts.emplace_back(node.name.empty() ? fmt::format("node {}", i) : node.name);
    for (const int mesh : node.meshes) {
      part.triangles += reduced.model.meshes[mesh].triangles.size();
      part.deviation_m = max(part.deviation_m, reduced.deviations_m[mesh]);
    }
    part.switch_distance_m = part.deviation_m / pixel_angle;
    level.triangles += part.triangles;
    level.deviation_m = max(level.deviation_m, part.deviation_m);
  }
  if (const double pixel_m = limit_m.value_or(level.deviation_m); pixel_m > 0) {
    level.switch_distance_m = pixel_m / pixel_angle;
    level.screen_size = screen_size_of(diameter_m, pixel_m);
    level.texture_size = texture_size_for(level.screen_size);
  }
  return {std::move(level), std::move(reduced.model)};
}

/// The original comes first.
std::vector<Level> make_levels(const io::Model& model, const LodChain& chain, const std::vector<double>& rounding,
                               LodReport& report, const Progress& progress) {
  const auto note = [&](const std::string& text) {
    report.notes.push_back(chain.set.empty() ? text : fmt::format("{}: {}", chain.set, text));
  };
  ModelReducer reducer(model, rounding, chain.settings.lock_borders, progress);
  std::vector<Level> levels{describe_level(reducer.result(), chain, {}, report.diameter_m)};
  for (const LodGoal& goal : chain.goals) {
    const std::uint64_t before = levels.back().summary.triangles;
    if (levels.size() > 1 && before < kFewestTriangles) {
      note(fmt::format("The chain stops before {}: the last level has {} triangles, which is below {}.", goal.label,
                       before, kFewestTriangles));
      break;
    }
    const std::uint64_t wanted = goal.triangles_from(levels[0].summary.triangles);
    goal.limit_m ? reducer.reduce_within(*goal.limit_m) : reducer.reduce_to(wanted, kMostDeviation * report.diameter_m);
    if (!goal.limit_m && reducer.triangles() > wanted) {
      note(fmt::format("For {}, no fewer than {} triangles keep its pieces and stay within a tenth of its size.",
                       goal.label, reducer.triangles()));
    }
    if (goal.limit_m && *goal.limit_m < reducer.rounding_m())
      note(fmt::format("GLB rounds positions by up to {:.2g} m, which is more than {} allows. OBJ does not.",
                       reducer.rounding_m(), goal.label));
    const double saving = 1 - static_cast<double>(reducer.triangles()) / static_cast<double>(before);
    if (chain.goals.size() > 1 && saving < kLeastSaving) {
      note(fmt::format(
          "Skipped the level for {}: it saves only {:.0f}% of the triangles, and a level must save {:.0f}%.",
          goal.label, 100 * saving, 100 * kLeastSaving));
      continue;
    }
    levels.push_back(describe_level(reducer.result(), chain, goal.limit_m, report.diameter_m));
  }
  for (int i = 0; i < std::ssize(levels); ++i)
    levels[i].summary.level = i, levels[i].summary.name = fmt::format("lod{}", i);
  return levels;
}

fs::path with_suffix(const fs::path& path, const std::string& suffix) {
  return suffix.empty() ? path : fs::path(path).replace_extension(suffix + path.extension().string());
}

void write_as_one(const fs::path& path, std::span<Level> levels, const LodSettings& screen, double diameter_m,
                  const MeshSource& source) {
  std::vector<io::GlbLevel> all;
  for (auto& [summary, model, influences] : levels) {
    summary.file = path;
    // The share of a 16:9 screen that its bounding sphere covers.
    const double across = diameter_m / screen.pixel_m(summary.switch_distance_m) / screen.width;
    if (!all.empty()) all.back().least_coverage = min(std::numbers::pi / 4 * square(across) * 16 / 9, 1.0);
    all.push_back({&model, &influences, summary.name});
  }
  io::write_glb(path, all, source.accessories, source.up);
}

/// What the input has and the files will not.
std::vector<std::string> list_losses(const MeshSource& source, bool is_glb) {
  using Node = io::Accessories::Node;
  std::vector<std::string> losses = source.accessories.left_out;
  const auto add = [&](const char* name, const auto& nodes, const auto& has_it) {
    if (!is_glb && std::ranges::any_of(nodes, has_it)) losses.emplace_back(name);
  };
  add("skins", source.accessories.nodes, [](const Node& node) { return node.skin.has_value(); });
  add("animations", source.accessories.nodes, [](const Node& node) { return !node.channels.empty(); });
  add("cameras", source.accessories.nodes, [](const Node& node) { return !node.camera.empty(); });
  add("lights", source.model.nodes, [](const io::Model::Node& node) { return node.light.has_value(); });
  return losses;
}

LodReport write_chains(MeshSource source, const std::vector<LodChain>& chains, const fs::path& output,
                       const Paths& inputs, const Progress& progress) {
  const bool is_glb = lower_extension(output) == ".glb";
  const auto is_one_file = [&](const LodChain& chain) {
    return chain.goals.size() == 1 || (is_glb && !chain.settings.separate);
  };
  const auto file_of = [&](const LodChain& chain, std::size_t level) {
    return with_suffix(with_suffix(output, chain.set), is_one_file(chain) ? "" : fmt::format("lod{}", level));
  };
  for (const LodChain& chain : chains) {
    for (std::size_t level = 0; level <= chain.goals.size(); ++level) check_mesh_name(file_of(chain, level), inputs);
  }
  LodReport report{.diameter_m = extent_of(source.model).diameter_m, .notes = source.notes};
  const std::vector<double> rounding = is_glb ? io::glb_rounding(source.model) : std::vector<double>();
  if (const std::vector<std::string> losses = list_losses(source, is_glb); !losses.empty())
    report.notes.push_back(fmt::format("Not kept in {}: {}.", output.string(), fmt::join(losses, "; ")));
  const SkinWeights weights(source.model, std::move(source.influences));
  std::vector<std::vector<Level>> made;
  made.reserve(chains.size());
  for (const LodChain& chain : chains) {
    for (Level& level : made.emplace_back(make_levels(source.model, chain, rounding, report, progress)))
      level.influences = weights.transfer_to(level.model);
  }

  scanlight::report(progress, "writing", 0);
  std::vector<io::ObjFile> objs;
  for (std::size_t i = 0; i < chains.size(); ++i) {
    std::vector<Level>& levels = made[i];
    const std::span written = std::span(levels).subspan(chains[i].goals.size() > 1 ? 0 : 1);
    const std::size_t together = is_one_file(chains[i]) ? written.size() : 1;
    for (std::size_t k = 0; k < written.size(); k += together) {
      const fs::path file = written[k].summary.file = file_of(chains[i], written[k].summary.level);
      is_glb ? write_as_one(file, written.subspan(k, together), chains[i].settings, report.diameter_m, source)
             : objs.push_back({file, &written[k].model});
    }
    for (const Level& level : levels) report.levels.push_back(level.summary);
  }
  if (!is_glb) io::write_objs(objs, fs::path(output).replace_extension(".mtl"));
  return report;
}

}  // namespace

LodReport write_lods(const fs::path& input, const fs::path& output, const LodSettings& settings,
                     const LoadSettings& reading, const Resources& resources, const Progress& progress) {
  check_mesh_name(output, {input});
  const std::vector<LodChain> chains = plan_chains(settings);
  return make_arena(resources).execute([&] {
    return write_chains(read_mesh_source(input, reading, resources, progress), chains, output, {input}, progress);
  });
}

LodReport write_lods(const Scene& scene, const fs::path& output, const LodSettings& settings,
                     const Progress& progress) {
  Paths inputs;
  for (const Object& object : scene.objects()) inputs.emplace_back(object.asset().name());
  check_mesh_name(output, inputs);
  const std::vector<LodChain> chains = plan_chains(settings);
  MeshSource source = mesh_source_of(scene);
  return scene.state().arena.execute([&] { return write_chains(std::move(source), chains, output, inputs, progress); });
}

ReducedMesh reduce(const Mesh& mesh, const LodSettings& settings, const Resources& resources,
                   const Progress& progress) {
  const std::vector<LodChain> chains = plan_chains(settings);
  if (chains.size() > 1 || chains[0].goals.size() > 1) fail_usage("reduce makes one level. Give one value.");
  check_mesh(mesh);
  const io::Model model{{mesh}, {{.meshes = {0}}}};
  return make_arena(resources).execute([&] {
    const LodGoal& goal = chains[0].goals[0];
    ModelReducer reducer(model, {}, chains[0].settings.lock_borders, progress);
    goal.limit_m
        ? reducer.reduce_within(*goal.limit_m)
        : reducer.reduce_to(goal.triangles_from(reducer.triangles()), kMostDeviation * extent_of(model).diameter_m);
    ReducedModel reduced = reducer.result();
    return ReducedMesh{std::move(reduced.model.meshes[0]), reduced.deviations_m[0]};
  });
}

}  // namespace scanlight
