#include "io/meshes/obj.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "io/common/sibling.h"
#include "io/meshes/model_tools.h"
#include "io/meshes/mtl.h"
#include "io/meshes/obj_parser.h"
#include "io/meshes/statement_reader.h"
#include "math/color.h"

namespace scanlight::io {
namespace {

using Corner = ObjContents::Corner;
constexpr std::uint32_t kNone = ObjContents::kNone;

void split_polygons(const std::vector<Double3>& positions, ObjContents::Part& part) {
  if (part.corners.size() == 3 * part.faces.size()) return;
  ObjContents::Part split;
  std::vector<Double3> outline;
  PolygonSplitter splitter;
  const Corner* corners = part.corners.data();
  for (const auto& [count, smoothing_group] : part.faces) {
    outline.resize(count);
    for (std::uint32_t i = 0; i < count; ++i) outline[i] = positions[corners[i].position];
    for (const Triangle& t : splitter.split(outline)) {
      split.faces.push_back({3, smoothing_group});
      split.corners.insert(split.corners.end(), {corners[t[0]], corners[t[1]], corners[t[2]]});
    }
    corners += count;
  }
  part.faces = std::move(split.faces);
  part.corners = std::move(split.corners);
}

/// A triangle's normal times its angle at `at`, a weight that does not depend on how polygons were split.
Vec3d normal_by_angle(const Double3& at, const Double3& next, const Double3& last) {
  const Vec3d normal = area_normal(at, next, last);
  return normalize(normal) * std::atan2(length(normal), dot(to_vec(next) - to_vec(at), to_vec(last) - to_vec(at)));
}

/// Gives normals to the corners that lack them, in each part that is not wholly flat. The faces of a smoothing group
/// share theirs, across texture seams, materials and groups.
void add_missing_normals(ObjContents& obj) {
  std::unordered_map<std::uint64_t, std::uint32_t> shared;  // By smoothing group and position.
  for (ObjContents::Part& part : obj.parts) {
    if (std::ranges::none_of(part.faces, &ObjContents::Face::smoothing_group) &&
        std::ranges::all_of(part.corners, [](const Corner& corner) { return corner.normal == kNone; })) {
      continue;
    }
    for (std::size_t i = 0; i < part.corners.size(); ++i) {
      Corner& corner = part.corners[i];
      if (corner.normal != kNone) continue;
      const std::uint64_t group = part.faces[i / 3].smoothing_group;
      corner.normal = obj.normals.size();
      if (group != 0) corner.normal = shared.try_emplace(group << 32 | corner.position, corner.normal).first->second;
      if (corner.normal == obj.normals.size()) obj.normals.emplace_back();
      const auto position = [&](int step) { return obj.positions[part.corners[i - i % 3 + (i + step) % 3].position]; };
      Float3& sum = obj.normals[corner.normal];
      sum = to_floats(to_doubles(sum) + normal_by_angle(position(0), position(1), position(2)));
    }
  }
}

Mesh make_mesh(const ObjContents& obj, const ObjContents::Part& part, const MtlMaterial& look) {
  Mesh mesh{.material = look.material};
  const std::vector<Corner> vertices = weld(part.corners, mesh.triangles);
  const bool has_uvs = std::ranges::any_of(vertices, [](const Corner& corner) { return corner.uv != kNone; });
  // Photogrammetry tools write the same colours to the vertices and to the texture, and the product would be dark.
  const bool has_colors = !obj.colors.empty() && !(has_uvs && look.material.base_color_texture.image);
  for (const Corner& vertex : vertices) {
    mesh.positions.push_back(obj.positions[vertex.position]);
    if (vertex.normal != kNone) mesh.normals.push_back(obj.normals[vertex.normal]);
    if (has_uvs) {
      const auto [u, v] = vertex.uv == kNone ? Float2{} : obj.uvs[vertex.uv];
      mesh.uvs.push_back({u * look.uv_scale[0] + look.uv_offset[0], 1 - (v * look.uv_scale[1] + look.uv_offset[1])});
    }
    if (has_colors) {
      mesh.colors.push_back({0, 0, 0, 1});
      std::ranges::transform(obj.colors[vertex.position], mesh.colors.back().begin(), exact_linear_from_srgb);
    }
  }
  return mesh;
}

/// The arguments of `mtllib` are several names, or one name with spaces in it.
std::vector<std::filesystem::path> find_libraries(const std::filesystem::path& obj, std::string_view arguments) {
  if (const auto whole = find_sibling(obj, unquoted(arguments))) return {*whole};
  std::vector<std::filesystem::path> paths;
  while (!arguments.empty()) {
    if (const auto path = find_sibling(obj, unquoted(take_word(arguments)))) paths.push_back(*path);
  }
  return paths;
}

/// Holds an entry for the material of every part.
MaterialLibrary read_materials(const InputFile& file, const ObjContents& obj, TextureLoader& textures,
                               std::vector<std::string>& notes) {
  MaterialLibrary library;
  std::set<std::filesystem::path> seen;
  for (const std::string& arguments : obj.libraries) {
    const std::vector<std::filesystem::path> paths = find_libraries(file.path(), arguments);
    if (paths.empty())
      notes.push_back(fmt::format("The material library {:?} is not in the model's folder.", arguments));
    for (const std::filesystem::path& path : paths) {
      if (seen.insert(path).second) read_mtl(InputFile(path), library, textures, notes);
    }
  }
  std::vector<std::string_view> undefined;
  for (const ObjContents::Part& part : obj.parts) {
    const auto [entry, is_new] = library.try_emplace(part.material);
    if (!is_new) continue;
    entry->second.material.name = part.material;
    if (!obj.colors.empty()) entry->second.material.base_color = {1, 1, 1, 1};
    if (!part.material.empty()) undefined.push_back(part.material);
  }
  if (!undefined.empty()) {
    notes.push_back(fmt::format("Materials that no library defines were left plain: {}, the first being {}.",
                                undefined.size(), excerpt(undefined[0])));
  }
  return library;
}

Model make_model(const InputFile& file, ObjContents obj, std::vector<std::string>& notes) {
  TextureLoader textures;
  const MaterialLibrary library = read_materials(file, obj, textures, notes);
  const std::size_t count = obj.parts.size();
  tbb::parallel_for(std::size_t{0}, count, [&](std::size_t i) { split_polygons(obj.positions, obj.parts[i]); });
  add_missing_normals(obj);
  Model model{std::vector<Mesh>(count), std::move(obj.nodes)};
  tbb::parallel_for(std::size_t{0}, count, [&](std::size_t i) {
    model.meshes[i] = make_mesh(obj, obj.parts[i], library.at(obj.parts[i].material));
  });
  for (std::size_t i = 0; i < count; ++i) model.nodes[obj.parts[i].node].meshes.push_back(static_cast<int>(i));
  textures.finish(model, notes);
  return model;
}

void deliver_points(const ObjContents& obj, double metres_per_unit, Sink& sink) {
  const std::size_t count = obj.positions.size();
  for (std::size_t first = 0; first < count; first += kBatchPoints) {
    Points points;
    for (std::size_t i = first; i < min(count, first + kBatchPoints); ++i) {
      points.positions.push_back(to_array(to_vec(obj.positions[i]) * metres_per_unit));
      if (obj.normals.size() == count) points.normals.push_back(to_floats(normalize(to_doubles(obj.normals[i]))));
      if (!obj.colors.empty()) std::ranges::transform(obj.colors[i], points.colors.emplace_back().begin(), to_byte);
    }
    sink.add(std::move(points));
  }
}

}  // namespace

FileFacts read_obj(const InputFile& file, const ReadOptions& options, Sink& sink) {
  FileFacts facts = facts_with_unit(options);
  ObjContents obj = parse_obj(file, sink, facts.notes);
  if (obj.positions.empty()) {
    fail_in(file.path(), "is empty: no line gives a vertex. Check that it is a Wavefront OBJ file in ASCII or UTF-8.");
  }
  if (obj.parts.empty()) {
    facts.notes.emplace_back("There are no faces, so the vertices were read as points.");
    deliver_points(obj, facts.georeference.metres_per_unit[0], sink);
  } else {
    deliver(make_model(file, std::move(obj), facts.notes), file, facts, sink);
  }
  return facts;
}

}  // namespace scanlight::io
