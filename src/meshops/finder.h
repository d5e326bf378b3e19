#pragma once

#include <utility>

#include "meshops/cover.h"
#include "meshops/triangle_tree.h"

namespace scanlight::meshops {

/// A triangle takes a few pieces for each one that it meets; only a proof that has stalled needs this many.
inline constexpr std::size_t kMostPieces = 1 << 20;

/// Finds Targets on a whole surface.
class Finder {
 public:
  Finder(const Surface& surface, const TriangleTree& tree, double within_m)
      : surface_(surface), tree_(tree), within_m_(within_m) {}

  /// A face well within `accept_m` is as good as the nearest.
  void aim(Index part, double accept_m) {
    part_ = part, haste_.enough_m = accept_m / 8, haste_.straight_m = 0.7 * accept_m;
  }

  Target operator()(const Vec3d& point_m) {
    const Index face = tree_.nearest(point_m, part_, within_m_, haste_);
    if (face == kNone) return {};
    if (std::exchange(haste_.likely, face) != face) last_ = Triangle(surface_.corners(surface_.faces[face]));
    return {face, &last_};
  }
  /// Neighbours in a list mostly fall on one face, so that which was found last is worth a try.
  Target last() const {
    return haste_.likely != kNone && surface_.faces[haste_.likely].part == part_ ? Target{haste_.likely, &last_}
                                                                                 : Target{};
  }

 private:
  const Surface& surface_;
  const TriangleTree& tree_;
  double within_m_;
  Index part_ = kNone;
  Haste haste_;
  Triangle last_;
};

}  // namespace scanlight::meshops
