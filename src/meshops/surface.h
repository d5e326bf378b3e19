// A mesh as the reducer sees it: vertices are joined by position alone, and attributes belong to corners.
#pragma once

#include <span>
#include <vector>

#include "math/box.h"
#include "scanlight/data.h"

namespace scanlight::meshops {

using Index = std::uint32_t;
inline constexpr Index kNone = ~Index{0};

using Corners = std::array<Vec3d, 3>;

/// What a mesh lacks is zero.
struct Attributes {
  Vec3f normal;
  Float2 uv{};
  Float4 color{};

  friend bool operator==(const Attributes&, const Attributes&) = default;
};

inline Attributes interpolate(const Attributes& a, const Attributes& b, const Attributes& c, const Vec3d& weights) {
  const Vec3f w = cast<float>(weights);
  const auto mixed = [&](float x, float y, float z) { return x + (y - x) * w.y + (z - x) * w.z; };
  Attributes result{a.normal * w.x + b.normal * w.y + c.normal * w.z};
  for (int i = 0; i < 2; ++i) result.uv[i] = mixed(a.uv[i], b.uv[i], c.uv[i]);
  for (int i = 0; i < 4; ++i) result.color[i] = mixed(a.color[i], b.color[i], c.color[i]);
  return result;
}

struct Face {
  std::array<Index, 3> vertices{};
  Index part = 0;     ///< Distances are measured within a part, so borders between materials hold their place.
  float error_m = 0;  ///< Bounds the distance to the original, and from the piece of the original that it stands for.
  float drift_m = 0;  ///< An estimate of how far its texture and shading have slid.
};

/// For storing a bound.
inline float rounded_up(double value) { return static_cast<float>(value * (1 + 1e-6)); }

struct Surface {
  std::vector<Vec3d> positions_m;
  std::vector<Face> faces;
  std::vector<std::array<Attributes, 3>> attributes;  ///< For each face, or empty.

  Corners corners(const Face& face) const {
    return {positions_m[face.vertices[0]], positions_m[face.vertices[1]], positions_m[face.vertices[2]]};
  }
  Box3d bounds_m() const;
};

/// Numbers the distinct values among records, which have no padding, in order of first appearance.
std::vector<Index> number_distinct(const void* records, std::size_t count, std::size_t record_bytes);
template <class Record>
std::vector<Index> number_distinct(const std::vector<Record>& records) {
  return number_distinct(records.data(), records.size(), sizeof(Record));
}

/// A vertex as the faces on one side of a seam have it.
struct Wedge {
  Index vertex, part;
  Attributes attributes;

  friend bool operator==(const Wedge&, const Wedge&) = default;
};

struct Wedges {
  std::vector<Wedge> distinct;  ///< In order of first appearance.
  std::vector<Index> indices;   ///< For each corner of each face.
};

Wedges wedges_of(const Surface& surface);

/// Each mesh becomes a part. Triangles with a corner that is not finite are left out. Normals are not transformed.
Surface join_meshes(std::span<const Mesh* const> meshes, const Affine3d& surface_from_mesh);

/// The reverse. Each part gets the material and the kinds of attribute of its mesh in `originals`.
std::vector<Mesh> split_into_meshes(const Surface& surface, std::span<const Mesh* const> originals,
                                    const Affine3d& mesh_from_surface);

}  // namespace scanlight::meshops
