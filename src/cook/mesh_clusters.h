// Triangles to clusters.
#pragma once

#include <functional>

#include "cook/pager.h"

namespace scanlight {

struct TriangleRecord {
  Vec3d position_m;  ///< Of the centroid.
  std::array<std::uint32_t, 3> corners;
  std::uint32_t number = 0;  ///< For the caller.
};

/// A vertex as it is stored.
struct ClusterVertex {
  Vec3l cell;
  Word normal = 0;
  Float2 uv{};
  Word color = 0;
};

struct ClusterKind {
  std::uint16_t material = 0, attributes = 0;

  friend auto operator<=>(const ClusterKind&, const ClusterKind&) = default;
};

/// Puts the triangles, of which there are some, in the order of a k-d tree, and makes clusters of them in that order.
std::vector<Draft> make_mesh_clusters(std::span<TriangleRecord> triangles, const Grid& grid, ClusterKind kind,
                                      const std::function<ClusterVertex(std::uint32_t)>& vertex_at);

}  // namespace scanlight
