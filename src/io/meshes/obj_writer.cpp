#include "io/meshes/obj_writer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "io/meshes/model_tools.h"
#include "io/meshes/texture_loader.h"
#include "math/color.h"

namespace scanlight::io {
namespace {

namespace fs = std::filesystem;

/// A name is one word of a statement.
std::string as_word(std::string name) {
  std::ranges::replace_if(name, [](unsigned char c) { return c <= ' ' || c == '#' || c == '\\'; }, '_');
  return name;
}

class Library {
 public:
  explicit Library(fs::path path) : path_(std::move(path)) {}

  /// The name under which it is defined.
  const std::string& add(const Material& material) {
    const auto [red, green, blue, alpha] = material.base_color;
    std::string text =
        fmt::format("Kd {} {} {}\nKe {}\nd {}\nPm {}\nPr {}\n", red, green, blue, fmt::join(material.emission, " "),
                    material.alpha_mode == AlphaMode::blend ? alpha : 1, material.metallic, material.roughness);
    text += map("map_Kd", material.base_color_texture) + map("map_Ke", material.emission_texture) +
            map("norm", material.normal_texture);
    if (material.alpha_mode != AlphaMode::opaque) text += map("map_d", material.base_color_texture);
    const auto [entry, is_new] = names_.try_emplace({material.name, text});
    if (!is_new) return entry->second;
    std::string& name = entry->second = material.name.empty() ? "material" : as_word(material.name);
    while (!taken_.insert(name).second) name += fmt::format("_{}", names_.size());
    text_ += fmt::format("newmtl {}\n{}\n", name, text);
    return name;
  }

  void write() const {
    for (const auto& [image, name] : images_) write_file(path_.parent_path() / name, file_of(image).bytes);
    write_file(path_, std::as_bytes(std::span(text_)));
  }

 private:
  std::string map(std::string_view statement, const Texture& texture) {
    if (!texture.image) return "";
    const std::string name = fmt::format("{}.texture{}.{}", as_word(path_.stem().string()), images_.size(),
                                         came_as_jpeg(texture.image) ? "jpg" : "png");
    return fmt::format("{} {}{}\n", statement, texture.wrap_u == Wrap::clamp ? "-clamp on " : "",
                       images_.try_emplace(texture.image, name).first->second);
  }

  fs::path path_;
  std::string text_;
  std::map<std::pair<std::string, std::string>, std::string> names_;
  std::set<std::string> taken_;
  std::map<std::shared_ptr<const Image>, std::string> images_;
};

/// The numbers that the next position, texture coordinate and normal will have.
struct Next {
  std::size_t position = 1, uv = 1, normal = 1;
};

/// Vertices that differ only in their normals or texture coordinates share a position, so that the surface stays
/// joined.
void append_mesh(const Mesh& mesh, Next& next, OutputFile& file) {
  struct Point {
    Double3 position;
    Float4 color;
  };
  std::vector<Point> points(mesh.positions.size());
  for (std::size_t i = 0; i < points.size(); ++i)
    points[i] = {mesh.positions[i], mesh.colors.empty() ? Float4{} : mesh.colors[i]};
  const std::vector<std::uint32_t> numbers = number_distinct(std::as_bytes(std::span(points)), sizeof(Point));

  fmt::memory_buffer text;
  const auto out = std::back_inserter(text);
  std::size_t distinct = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (numbers[i] < distinct) continue;
    ++distinct;
    fmt::format_to(out, "v {}", fmt::join(points[i].position, " "));
    for (int k = 0; k < 3 && !mesh.colors.empty(); ++k)
      fmt::format_to(out, " {:.6f}", exact_srgb_from_linear(clamp(points[i].color[k], 0, 1)));
    text.push_back('\n');
  }
  for (const auto& [u, v] : mesh.uvs) fmt::format_to(out, "vt {} {}\n", u, 1 - v);
  for (const Float3& normal : mesh.normals) fmt::format_to(out, "vn {}\n", fmt::join(normal, " "));
  for (const Triangle& triangle : mesh.triangles) {
    text.push_back('f');
    for (const std::uint32_t i : triangle) {
      fmt::format_to(out, " {}", next.position + numbers[i]);
      if (!mesh.uvs.empty()) fmt::format_to(out, "/{}", next.uv + i);
      if (!mesh.normals.empty()) fmt::format_to(out, "{}/{}", mesh.uvs.empty() ? "/" : "", next.normal + i);
    }
    text.push_back('\n');
  }
  file.append(std::string_view(text.data(), text.size()));
  next = {next.position + distinct, next.uv + mesh.uvs.size(), next.normal + mesh.normals.size()};
}

}  // namespace

void write_objs(std::span<const ObjFile> files, const fs::path& library) {
  Library materials(library);
  std::vector<std::unique_ptr<OutputFile>> outputs;
  for (const auto& [path, model] : files) {
    OutputFile& file = *outputs.emplace_back(std::make_unique<OutputFile>(path));
    file.append(fmt::format("mtllib {}\n", library.filename().string()));
    const std::vector<Affine3d> poses = world_from_nodes(*model);
    Next next;
    for (std::size_t i = 0; i < poses.size(); ++i) {
      const Model::Node& node = model->nodes[i];
      if (!node.meshes.empty())
        file.append(fmt::format("o {}\n", node.name.empty() ? fmt::format("node{}", i) : as_word(node.name)));
      for (const int index : node.meshes) {
        file.append(fmt::format("usemtl {}\n", materials.add(model->meshes[index].material)));
        append_mesh(transformed(model->meshes[index], poses[i]), next, file);
      }
    }
  }
  materials.write();
  for (const std::unique_ptr<OutputFile>& file : outputs) file->commit();
}

}  // namespace scanlight::io
