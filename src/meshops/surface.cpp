#include "meshops/surface.h"

#include <meshoptimizer.h>

#include <algorithm>

#include "base/fail.h"

namespace scanlight::meshops {
namespace {

Attributes attributes_at(const Mesh& mesh, Index vertex) {
  const Float2 uv = mesh.uvs.empty() ? Float2{} : mesh.uvs[vertex];
  return {mesh.normals.empty() ? Vec3f{} : to_vec(mesh.normals[vertex]), std::isfinite(uv[0] + uv[1]) ? uv : Float2{},
          mesh.colors.empty() ? Float4{} : mesh.colors[vertex]};
}

bool has_attributes(const Mesh* mesh) { return !mesh->normals.empty() || !mesh->uvs.empty() || !mesh->colors.empty(); }

}  // namespace

Box3d Surface::bounds_m() const {
  Box3d box;
  for (const Face& face : faces) {
    for (const Index vertex : face.vertices) box.extend(positions_m[vertex]);
  }
  return box;
}

std::vector<Index> number_distinct(const void* records, std::size_t count, std::size_t record_bytes) {
  std::vector<Index> numbers(count);
  if (count > 0) meshopt_generateVertexRemap(numbers.data(), nullptr, count, records, count, record_bytes);
  return numbers;
}

Surface join_meshes(std::span<const Mesh* const> meshes, const Affine3d& surface_from_mesh) {
  constexpr std::size_t kMostTriangles = 1'000'000'000;
  std::vector<Vec3d> all_m;
  std::size_t count = 0;
  for (const Mesh* mesh : meshes) {
    // Adding zero turns -0 into +0, since bits are compared.
    for (const Double3& position : mesh->positions) all_m.push_back(surface_from_mesh * to_vec(position) + Vec3d{});
    count += mesh->triangles.size();
  }
  if (count > kMostTriangles) fail("a mesh of {} triangles is too large. Split it into parts.", count);
  const std::vector<Index> numbers = number_distinct(all_m);
  Surface surface;
  for (std::size_t i = 0; i < all_m.size(); ++i) {
    if (numbers[i] == surface.positions_m.size()) surface.positions_m.push_back(all_m[i]);
  }

  const bool with_attributes = std::ranges::any_of(meshes, has_attributes);
  surface.faces.reserve(count);
  surface.attributes.reserve(with_attributes ? count : 0);
  const Index* number = numbers.data();
  for (Index part = 0; part < meshes.size(); number += meshes[part++]->positions.size()) {
    const Mesh& mesh = *meshes[part];
    for (const auto& [a, b, c] : mesh.triangles) {
      const Face face{{number[a], number[b], number[c]}, part};
      if (!std::ranges::all_of(surface.corners(face), is_finite<double>)) continue;
      surface.faces.push_back(face);
      if (with_attributes)
        surface.attributes.push_back({attributes_at(mesh, a), attributes_at(mesh, b), attributes_at(mesh, c)});
    }
  }
  return surface;
}

std::vector<Mesh> split_into_meshes(const Surface& surface, std::span<const Mesh* const> originals,
                                    const Affine3d& mesh_from_surface) {
  struct Corner {
    Index vertex;
    Attributes attributes;
  };
  std::vector<std::vector<Corner>> corners(originals.size());
  for (std::size_t face = 0; face < surface.faces.size(); ++face) {
    for (int i = 0; i < 3; ++i) {
      corners[surface.faces[face].part].push_back(
          {surface.faces[face].vertices[i], surface.attributes.empty() ? Attributes{} : surface.attributes[face][i]});
    }
  }
  std::vector<Mesh> meshes(originals.size());
  for (std::size_t part = 0; part < meshes.size(); ++part) {
    const Mesh& original = *originals[part];
    Mesh& mesh = meshes[part];
    const std::vector<Index> numbers = number_distinct(corners[part]);
    mesh.material = original.material;
    mesh.triangles.resize(numbers.size() / 3);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      mesh.triangles[i / 3][i % 3] = numbers[i];
      if (numbers[i] < mesh.positions.size()) continue;
      const auto& [vertex, attributes] = corners[part][i];
      mesh.positions.push_back(to_array(mesh_from_surface * surface.positions_m[vertex]));
      if (!original.normals.empty()) mesh.normals.push_back(to_array(attributes.normal));
      if (!original.uvs.empty()) mesh.uvs.push_back(attributes.uv);
      if (!original.colors.empty()) mesh.colors.push_back(attributes.color);
    }
  }
  return meshes;
}

}  // namespace scanlight::meshops
