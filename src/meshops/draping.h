// A quick proof that a fine surface and a coarse one are near each other, where both are smooth sheets.
//
// Each fine vertex is laid on a coarse face, and each fine edge on a path of faces. If the paths around a fine face
// enclose at most one coarse vertex, they cut it into pieces that each map linearly into one coarse face. No point then
// moves farther than the corners of those pieces do.
//
// A coarse face on which every path is the edge of two draped faces is covered equally often all over. That is as often
// as one of its corners is enclosed, so if the number is odd, all of it is near the fine surface too.
#pragma once

#include "meshops/triangle.h"
#include "meshops/triangle_tree.h"

namespace scanlight::meshops {

class Draping {
 public:
  /// The coarse faces that a fine one lies on. Some may repeat.
  struct Under {
    std::array<Index, 32> faces;
    int count = 0;
  };

  /// `tree` is that of the coarse surface.
  Draping(const Surface& fine, const Surface& coarse, const TriangleTree& tree, double within_m);

  /// Whether a fine face can be draped with no point moving over `limit_m`. At most once for each, from any thread.
  bool drape(Index face, double limit_m, Under& under);
  /// Whether the faces that were draped cover a coarse one. It is then within the largest of their limits.
  bool covers(Index coarse_face) const { return unpaired_[coarse_face] == 0 && odd_corners_[coarse_face] != 0; }

 private:
  struct Image {
    Vec3d position_m;
    Index face = kNone;
  };
  /// Over a coarse edge. Its two sides are each numbered 3 * face + the corner that it starts from.
  struct Step {
    Index from, to;
  };
  struct Loop;

  bool follow(Index start, Index end, double limit_m, Loop& loop) const;
  /// The vertex that all the steps go round, or kNone.
  Index pivot_of(std::span<const Step> steps) const;
  Index vertex_at(Index side, int later = 0) const { return coarse_.faces[side / 3].vertices[(side + later) % 3]; }

  const Surface &fine_, &coarse_;
  std::vector<Image> images_;   ///< Of each fine vertex.
  std::vector<Vec3d> normals_;  ///< Of each coarse face.
  std::vector<Index> across_;   ///< For each coarse side, the other of its edge, or kNone.
  /// For each coarse face, a sum of the hashes of the fine edges on it, with their directions as signs.
  std::vector<std::uint64_t> unpaired_;
  std::vector<std::uint8_t> odd_corners_;
};

}  // namespace scanlight::meshops
