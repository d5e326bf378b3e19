#include "io/meshes/gltf.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "io/common/text.h"
#include "io/meshes/gltf_content.h"
#include "io/meshes/gltf_primitive.h"
#include "io/meshes/model_tools.h"

namespace scanlight::io {
namespace gltf {
namespace {

/// Instances multiply, so a small file can describe more than any machine holds.
constexpr double kMostPlaced = 2e9;

constexpr std::string_view kApplied[] = {"EXT_mesh_gpu_instancing",
                                         "EXT_meshopt_compression",
                                         "EXT_texture_webp",
                                         "KHR_draco_mesh_compression",
                                         kSplatting,
                                         "KHR_gaussian_splatting_compression_spz_2",
                                         "KHR_lights_punctual",
                                         "KHR_materials_emissive_strength",
                                         "KHR_materials_pbrSpecularGlossiness",
                                         "KHR_materials_unlit",
                                         "KHR_mesh_quantization",
                                         "KHR_meshopt_compression",
                                         "KHR_node_visibility",
                                         "KHR_texture_transform"};

/// These only refine shading or supply images, so the geometry is right without them.
bool is_cosmetic(std::string_view extension) {
  return extension.starts_with("KHR_materials_") || extension == "KHR_texture_basisu" ||
         extension == "EXT_texture_avif" || extension == "MSFT_texture_dds";
}

void check_extensions(const Document& document, std::vector<std::string>& notes) {
  const auto is_applied = [](std::string_view name) { return std::ranges::count(kApplied, name) > 0; };
  for (const Field& required : document.root()["extensionsRequired"].items()) {
    if (is_applied(required.text()) || is_cosmetic(required.text())) continue;
    fail_in(document.path(), "requires the extension {}, which is not supported. Export it without that extension.",
            excerpt(required.text()));
  }
  std::vector<std::string_view> ignored;
  for (const Field& used : document.root()["extensionsUsed"].items()) {
    if (!is_applied(used.text())) ignored.push_back(used.text());
  }
  if (!ignored.empty()) notes.push_back(fmt::format("These extensions were ignored: {}.", fmt::join(ignored, ", ")));
}

std::string_view plural(std::optional<Kind> kind) {
  if (!kind) return "line segments";
  return kind == Kind::mesh ? "triangles" : kind == Kind::splats ? "splats" : "points";
}

/// Decides the file's kind, notes what that leaves out, and returns how much of that kind there is.
std::uint64_t choose_kind(const Document& document, const Scene& scene, FileFacts& facts) {
  std::map<std::optional<Kind>, double> counts;
  for (const Placement& placement : scene.placements) {
    for (const Field& primitive : placement.mesh["primitives"].items()) {
      counts[kind_of(primitive)] += static_cast<double>(declared_count(primitive)) * placement.instances.size();
    }
  }
  facts.kind = std::ranges::max({Kind::mesh, Kind::splats, Kind::points}, {}, [&](Kind kind) { return counts[kind]; });
  const double chosen = counts[facts.kind];
  if (chosen == 0) {
    fail_in(document.path(), "is empty: its scene holds no triangles, points or splats. Export it again with them.");
  }
  if (chosen > kMostPlaced) {
    fail_in(document.path(), "places {:.0f} {}, and the limit is {:.0f}. Export it in parts or with fewer instances.",
            chosen, plural(facts.kind), kMostPlaced);
  }
  for (const auto& [kind, count] : counts) {
    if (kind == facts.kind || count == 0) continue;
    facts.notes.push_back(
        fmt::format("Only the {} were read; {:.0f} {} were left out.", plural(facts.kind), count, plural(kind)));
  }
  return static_cast<std::uint64_t>(chosen);
}

}  // namespace

std::optional<Kind> kind_of(const Field& primitive) {
  const Mode mode = mode_of(primitive);
  if (mode == Mode::points) return primitive.extension(kSplatting) ? Kind::splats : Kind::points;
  return mode >= Mode::triangles ? std::optional(Kind::mesh) : std::nullopt;
}

std::vector<Field> primitives_of(const Field& mesh, Kind kind) {
  std::vector<Field> primitives = mesh["primitives"].items();
  std::erase_if(primitives, [&](const Field& each) { return kind_of(each) != kind || declared_count(each) == 0; });
  return primitives;
}

}  // namespace gltf

namespace {

FileFacts read(const InputFile& file, const ReadOptions& options, Sink& sink, Accessories* accessories,
               Influences* influences) {
  FileFacts facts = facts_with_unit(options);
  facts.stated_up = Axis::y;
  gltf::Document document(file);
  gltf::check_extensions(document, facts.notes);
  gltf::Scene scene = gltf::read_scene(document, facts.notes);
  const std::uint64_t count = gltf::choose_kind(document, scene, facts);
  if (facts.kind == Kind::mesh) {
    if (accessories != nullptr)
      *accessories = gltf::read_accessories(document, scene, facts.georeference.metres_per_unit[0]);
    deliver(gltf::read_model(document, std::move(scene), facts.notes, influences), file, facts, sink);
  } else {
    gltf::read_cloud(document, scene, count, facts, sink);
  }
  return facts;
}

}  // namespace

FileFacts read_gltf(const InputFile& file, const ReadOptions& options, Sink& sink) {
  return read(file, options, sink, nullptr, nullptr);
}

FileFacts read_whole_gltf(const InputFile& file, const ReadOptions& options, Sink& sink, Accessories& accessories,
                          Influences& influences) {
  return read(file, options, sink, &accessories, &influences);
}

}  // namespace scanlight::io
