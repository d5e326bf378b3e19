// A normal and a radius for every point, such that the discs close the surface and overlap little.
#pragma once

#include <span>
#include <vector>

#include "base/vector_target.h"
#include "cook/arrange.h"
#include "cook/point_record.h"

namespace scanlight {

/// What a point's nearest neighbours look like.
enum class Patch : std::uint8_t { plane, line, volume };

struct Disc {
  float radius_m = 0;
  float lift_m = 0;  ///< Along the normal, to the surface that the neighbours suggest.
  std::uint16_t normal = 0;
  Patch patch = Patch::volume;
};

/// For points that arrange() has put into `cells`.
std::vector<Disc> find_discs(std::span<const PointRecord> points, std::span<const Leaf<Cell>> cells,
                             VectorTarget target = usable_vector_targets().front());

/// One scale of that: each disc from the point's 16 nearest neighbours alone.
SL_DECLARE_VECTOR_ENTRY(std::vector<Disc> fit_discs(std::span<const PointRecord> points,
                                                    std::span<const Cell> clusters))

}  // namespace scanlight
