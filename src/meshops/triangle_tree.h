// Finds triangles near a point or along a ray. Every node has 16 children, which are tested side by side.
//
// The search is in float32. It only proposes a triangle: distances that prove something are taken again in float64.
#pragma once

#include "base/vector_target.h"
#include "meshops/surface.h"

namespace scanlight::meshops {

struct TreeData {
  static constexpr int kWidth = 16;
  using Vectors = std::array<std::array<float, kWidth>, 3>;

  struct Node {
    Vectors low, high;
  };
  struct Leaf {
    std::array<Vectors, 3> corners;
    std::array<Index, kWidth> parts, faces;
  };

  static void put(Vectors& vectors, std::size_t slot, const Vec3f& value) {
    vectors[0][slot] = value.x, vectors[1][slot] = value.y, vectors[2][slot] = value.z;
  }

  /// Node i of a level holds the boxes of the entries from 16 i on of the level before, or of the leaves.
  std::vector<std::vector<Node>> levels;
  std::vector<Leaf> leaves;
  std::vector<Index> leaf_of_face;
};

/// How a search may save time.
struct Haste {
  double enough_m = 0;    ///< It may end at a face this near,
  double straight_m = 0;  ///< or at one that the point lies this far straight over.
  Index likely = kNone;   ///< It starts around this face.
};

struct Found {
  Index face = kNone;
  float distance_m = 0;
};

}  // namespace scanlight::meshops

namespace scanlight {

SL_DECLARE_VECTOR_ENTRY(meshops::Found find_nearest(const meshops::TreeData& tree, const Vec3f& point_m,
                                                    meshops::Index part, float within_m, const meshops::Haste& haste))
SL_DECLARE_VECTOR_ENTRY(meshops::Found find_nearest_among(std::span<const meshops::TreeData::Leaf> leaves,
                                                          const Vec3f& point_m, meshops::Index part))
SL_DECLARE_VECTOR_ENTRY(meshops::Found find_hit(const meshops::TreeData& tree, const Vec3f& origin_m,
                                                const Vec3f& direction, float within_m, meshops::Index one_sided))

namespace meshops {

class TriangleTree {
 public:
  /// `faces` is not empty.
  TriangleTree(std::span<const Vec3d> positions_m, std::span<const Face> faces,
               VectorTarget target = usable_vector_targets().front());

  /// The nearest face of a part, or of any if `part` is kNone.
  Index nearest(const Vec3d& point_m, Index part, double within_m, const Haste& haste = {}) const {
    return SL_VECTOR_ENTRY(target_, find_nearest)(data_, cast<float>(point_m - centre_m_), part,
                                                  static_cast<float>(within_m + rounding_m_), haste)
        .face;
  }
  /// `direction` has unit length. The faces of the part `one_sided` are not hit from behind.
  Found first_hit(const Vec3d& origin_m, const Vec3d& direction, double within_m, Index one_sided = kNone) const {
    return SL_VECTOR_ENTRY(target_, find_hit)(data_, cast<float>(origin_m - centre_m_), cast<float>(direction),
                                              static_cast<float>(within_m), one_sided);
  }
  /// With kNone, searches within a part no longer find it.
  void set_part(Index face, Index part);
  /// How far float32 may misplace a point.
  double rounding_m() const { return rounding_m_; }

 private:
  TreeData data_;
  Vec3d centre_m_;
  double rounding_m_ = 0;
  VectorTarget target_;
};

}  // namespace meshops
}  // namespace scanlight
