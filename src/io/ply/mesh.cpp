#include <algorithm>
#include <map>

#include "io/meshes/model_tools.h"
#include "io/meshes/texture_loader.h"
#include "io/ply/contents.h"
#include "io/ply/rows.h"
#include "math/color.h"

namespace scanlight::io::ply {
namespace {

/// Vertex indices of this value end a triangle strip.
constexpr double kStripEnd = -1;

/// PLY's v runs upwards.
Float2 uv_from(double u, double v) { return {static_cast<float>(u), static_cast<float>(1 - v)}; }

std::vector<Float4> linear_colors(const std::vector<Rgb8>& colors) {
  std::array<float, 256> linear{};
  for (int i = 0; i < 256; ++i) linear[i] = static_cast<float>(exact_linear_from_srgb(i / 255.0));
  std::vector<Float4> result(colors.size());
  std::ranges::transform(colors, result.begin(),
                         [&](Rgb8 c) { return Float4{linear[c[0]], linear[c[1]], linear[c[2]], 1}; });
  return result;
}

std::vector<Float2> read_vertex_uvs(Source& source, const Element& vertices) {
  const Property* u = vertices.scalar({"s", "u", "texture_u", "texture_s"});
  const Property* v = vertices.scalar({"t", "v", "texture_v", "texture_t"});
  std::vector<Float2> uvs;
  if (u == nullptr || v == nullptr) return uvs;
  RowReader reader(source, vertices);
  while (const Rows* rows = reader.next()) {
    for (std::size_t row = 0; row < rows->size(); ++row)
      uvs.push_back(uv_from(rows->value(row, *u), rows->value(row, *v)));
  }
  return uvs;
}

/// Turns each face into triangles, whose corners are places in the face's list of vertices.
class FaceCutter {
 public:
  FaceCutter(const Source& source, const Element& faces, std::span<const Double3> positions)
      : path_(source.file.path()), positions_(positions), is_strip_(faces.name == "tristrips") {}

  std::span<const Triangle> cut(std::span<const double> vertices, std::uint64_t face) {
    for (const double vertex : vertices) {
      const bool exists = vertex >= 0 && vertex < static_cast<double>(positions_.size());
      if (!exists && !(is_strip_ && vertex == kStripEnd)) {
        fail_in(path_, "face {} uses vertex {}, but there are {}, numbered from 0. Export it again.", face + 1, vertex,
                positions_.size());
      }
    }
    triangles_.clear();
    is_strip_ ? cut_strips(vertices) : cut_polygon(vertices);
    return triangles_;
  }

 private:
  void cut_strips(std::span<const double> vertices) {
    for (std::uint32_t i = 0, length = 0; i < vertices.size(); ++i) {
      length = vertices[i] == kStripEnd ? 0 : length + 1;
      if (length >= 3) triangles_.push_back(length % 2 == 1 ? Triangle{i - 2, i - 1, i} : Triangle{i - 1, i - 2, i});
    }
  }

  void cut_polygon(std::span<const double> vertices) {
    outline_.clear();
    places_.clear();
    for (const double vertex : vertices) {
      places_.push_back(static_cast<std::uint32_t>(outline_.size()));
      outline_.push_back(positions_[static_cast<std::size_t>(vertex)]);
    }
    triangulate(outline_, places_, triangles_);
  }

  std::filesystem::path path_;
  std::span<const Double3> positions_;
  bool is_strip_;
  std::vector<Double3> outline_;
  std::vector<std::uint32_t> places_;
  std::vector<Triangle> triangles_;
};

/// A vertex with the values that a face gives it.
struct Corner {
  std::uint32_t vertex = 0;
  Float2 uv{};
  Float4 color{};
};

Mesh mesh_of(const std::vector<Corner>& corners, const Mesh& vertices, bool has_face_uvs, bool has_face_colors) {
  Mesh mesh;
  for (const auto& [vertex, uv, color] : weld(corners, mesh.triangles)) {
    mesh.positions.push_back(vertices.positions[vertex]);
    if (!vertices.normals.empty()) mesh.normals.push_back(vertices.normals[vertex]);
    if (has_face_uvs || !vertices.uvs.empty()) mesh.uvs.push_back(has_face_uvs ? uv : vertices.uvs[vertex]);
    if (has_face_colors || !vertices.colors.empty())
      mesh.colors.push_back(has_face_colors ? color : vertices.colors[vertex]);
  }
  return mesh;
}

/// One mesh for each texture number. Vertices are split where faces give them different values.
std::map<int, Mesh> read_faces(Source& source, const Element& faces, const ReadOptions& options, Mesh vertices) {
  const Property* indices = faces.list({"vertex_indices", "vertex_index"});
  if (indices == nullptr) fail_in(source.file.path(), "its faces have no list named vertex_indices. Export it again.");
  const Property* uvs = faces.list({"texcoord"});
  const Property* texture = faces.scalar({"texnumber"});
  const auto colors =
      vertices.colors.empty() ? linear_colors(read_colors(source, faces, options)) : std::vector<Float4>{};
  const bool splits = uvs != nullptr || texture != nullptr || !colors.empty();

  std::map<int, std::vector<Corner>> corners_by_texture;
  FaceCutter cutter(source, faces, vertices.positions);
  std::uint64_t empty_faces = 0;
  RowReader reader(source, faces);
  while (const Rows* rows = reader.next()) {
    for (std::size_t row = 0; row < rows->size(); ++row) {
      const std::uint64_t face = rows->first() + row;
      const std::span<const double> listed = rows->items(row, *indices);
      const auto vertex_at = [&](std::uint32_t place) { return static_cast<std::uint32_t>(listed[place]); };
      const std::span<const Triangle> triangles = cutter.cut(listed, face);
      empty_faces += triangles.empty() ? 1 : 0;
      if (!splits) {
        for (const auto& [a, b, c] : triangles)
          vertices.triangles.push_back({vertex_at(a), vertex_at(b), vertex_at(c)});
        continue;
      }
      const auto uv = uvs != nullptr ? rows->items(row, *uvs) : std::span<const double>{};
      if (!uv.empty() && uv.size() != 2 * listed.size()) {
        fail_in(source.file.path(), "face {} has {} texture coordinates for {} vertices. Export it again.", face + 1,
                uv.size(), listed.size());
      }
      const int number = texture != nullptr ? static_cast<int>(clamp(rows->value(row, *texture), -1.0, 1e6)) : 0;
      for (const Triangle& triangle : triangles) {
        for (const std::uint32_t place : triangle) {
          corners_by_texture[uvs != nullptr && uv.empty() ? -1 : number].push_back(
              {vertex_at(place), uv.empty() ? Float2{} : uv_from(uv[2 * place], uv[2 * place + 1]),
               colors.empty() ? Float4{} : colors[face]});
        }
      }
    }
  }
  if (empty_faces > 0) source.note(fmt::format("Dropped {} faces of under three vertices.", empty_faces));

  std::map<int, Mesh> meshes;
  for (const auto& [number, corners] : corners_by_texture) {
    meshes[number] = mesh_of(corners, vertices, uvs != nullptr, !colors.empty());
  }
  if (!splits) meshes[0] = std::move(vertices);
  return meshes;
}

std::vector<std::string> texture_names(const Header& header) {
  std::vector<std::string> names;
  for (std::string_view comment : header.comments) {
    if (to_lower(take_word(comment)) == "texturefile") names.emplace_back(trim(comment));
  }
  return names;
}

}  // namespace

FileFacts read_mesh(Source& source, const Element& vertices, const Element& faces, const ReadOptions& options,
                    Sink& sink) {
  if (vertices.count > UINT32_MAX) fail_in(source.file.path(), "has over 2^32 vertices. Split it into parts.");
  Points points = read_vertices(source, vertices, options);
  Mesh whole{.positions = std::move(points.positions),
             .normals = std::move(points.normals),
             .uvs = read_vertex_uvs(source, vertices),
             .colors = linear_colors(points.colors)};

  const std::vector<std::string> names = texture_names(source.header);
  TextureLoader textures;
  Model model{.nodes = {{.name = source.file.path().stem().string()}}};
  for (auto& [number, mesh] : read_faces(source, faces, options, std::move(whole))) {
    if (number >= 0 && std::cmp_less(number, names.size())) {
      const auto load = [&source, name = names[number]] { return read_sibling_image(source.file.path(), name); };
      mesh.material.base_color_texture.image = textures.request_file(names[number], load);
    }
    model.nodes[0].meshes.push_back(static_cast<int>(model.meshes.size()));
    model.meshes.push_back(std::move(mesh));
  }
  textures.finish(model, source.notes);

  for (Mesh& mesh : model.meshes) {
    const bool is_textured = mesh.material.base_color_texture.image != nullptr;
    if (is_textured || !mesh.colors.empty()) mesh.material.base_color = {1, 1, 1, 1};
    if (is_textured && !mesh.colors.empty()) {
      // Scanners write the same colours both ways, and their product would be too dark.
      mesh.colors.clear();
      source.note("Vertex colours are left out where there is a texture.");
    }
  }
  FileFacts facts = facts_with_unit(options);
  deliver(std::move(model), source.file, facts, sink);
  return facts;
}

}  // namespace scanlight::io::ply
