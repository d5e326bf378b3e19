#pragma once

#include "format/cluster.h"
#include "math/packing.h"

namespace scanlight {

/// Bits of Cluster::attributes for meshes.
enum VertexAttribute : std::uint16_t { has_vertex_normals = 1, has_uvs = 2, has_vertex_colors = 4 };

inline constexpr int kMaxClusterVertices = 128;
inline constexpr int kMaxClusterTriangles = 128;

/// A cluster of triangles with one material. Planes have a word per vertex.
///
///   position   1 to 3 planes
///   normal     optional, 16 bits a coordinate
///   u, v       optional, 2 planes of float32
///   colour     optional: red, green, blue (sRGB) and alpha
///   triangles  a word per triangle, with a byte per corner
template <class W>
struct MeshPlanes : PositionPlanes<W> {
  static constexpr int kNormalBits = 16;
  int attributes;
  int triangle_count;

  SL_HD MeshPlanes(const Cluster& cluster, W* data)
      : PositionPlanes<W>{data, cluster.vertex_count, PositionCode(cluster.size)},
        attributes(cluster.attributes),
        triangle_count(cluster.count) {}

  SL_HD bool has(VertexAttribute attribute) const { return (attributes & attribute) != 0; }

  SL_HD W* normals() const { return this->plane(0); }
  SL_HD W* uvs(int axis) const { return this->plane(planes_before_uvs() + axis); }
  SL_HD W* colors() const { return this->plane(planes_before_colors()); }
  SL_HD W* triangles() const { return this->plane(plane_count()); }
  int word_count() const { return this->words_with(plane_count()) + triangle_count; }

  template <class Index>
  SL_HD Vec3<IntOf<Index>> corners(const Index& triangle) const {
    const auto word = fetch(triangles(), triangle);
    return {bit_field(word, 0, 8), bit_field(word, 8, 8), bit_field(word, 16, 8)};
  }
  template <class Index>
  SL_HD Vec3<FloatOf<Index>> normal(const Index& vertex) const {
    return normalize(unpack_direction<kNormalBits>(fetch(normals(), vertex)));
  }
  template <class Index>
  SL_HD Vec2<FloatOf<Index>> uv(const Index& vertex) const {
    return {as_float(fetch(uvs(0), vertex)), as_float(fetch(uvs(1), vertex))};
  }

 private:
  SL_HD int planes_before_uvs() const { return has(has_vertex_normals) ? 1 : 0; }
  SL_HD int planes_before_colors() const { return planes_before_uvs() + (has(has_uvs) ? 2 : 0); }
  SL_HD int plane_count() const { return planes_before_colors() + (has(has_vertex_colors) ? 1 : 0); }
};

}  // namespace scanlight
