#include "meshops/surface.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <utility>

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

Wedges wedges_of(const Surface& surface) {
  constexpr int kMostTries = 16;  // At the hub of a huge fan, equal wedges may stay apart, which does no harm.
  Wedges wedges;
  wedges.indices.reserve(3 * surface.faces.size());
  std::vector<Index> last(surface.positions_m.size(), kNone), earlier;  // Lists of each vertex's wedges.
  for (std::size_t face = 0; face < surface.faces.size(); ++face) {
    for (int i = 0; i < 3; ++i) {
      const Wedge own{surface.faces[face].vertices[i], surface.faces[face].part,
                      surface.attributes.empty() ? Attributes{} : surface.attributes[face][i]};
      Index found = last[own.vertex];
      for (int tries = 1; found != kNone && wedges.distinct[found] != own; ++tries)
        found = tries < kMostTries ? earlier[found] : kNone;
      if (found == kNone) {
        earlier.push_back(std::exchange(last[own.vertex], found = wedges.distinct.size()));
        wedges.distinct.push_back(own);
      }
      wedges.indices.push_back(found);
    }
  }
  return wedges;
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
  std::vector<Mesh> meshes(originals.size());
  for (std::size_t part = 0; part < meshes.size(); ++part) meshes[part].material = originals[part]->material;
  const auto [wedges, indices] = wedges_of(surface);
  std::vector<Index> numbers;
  numbers.reserve(wedges.size());
  for (const auto& [vertex, part, attributes] : wedges) {
    const Mesh& original = *originals[part];
    Mesh& mesh = meshes[part];
    numbers.push_back(mesh.positions.size());
    mesh.positions.push_back(to_array(mesh_from_surface * surface.positions_m[vertex]));
    if (!original.normals.empty()) mesh.normals.push_back(to_array(attributes.normal));
    if (!original.uvs.empty()) mesh.uvs.push_back(attributes.uv);
    if (!original.colors.empty()) mesh.colors.push_back(attributes.color);
  }
  for (std::size_t i = 0; i < indices.size(); i += 3)
    meshes[surface.faces[i / 3].part].triangles.push_back(
        {numbers[indices[i]], numbers[indices[i + 1]], numbers[indices[i + 2]]});
  return meshes;
}

}  // namespace scanlight::meshops
