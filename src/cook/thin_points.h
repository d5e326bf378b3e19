#pragma once

#include <span>
#include <vector>

#include "cook/discs.h"

namespace scanlight {

/// Points with their discs. The normals that count are the points'.
struct Surfels {
  std::vector<PointRecord> points;
  std::vector<Disc> discs;
};

struct Thinned {
  Surfels surfels;
  double spacing_m = 0;
  int spare_count = 0;  ///< Of the last points; see kSparseSpacing.
};

/// At most a cluster's worth of points: the means of the occupied cubes of about the finest lattice that allows it,
/// with cubes no smaller than `finest_m`. Unlike taking every fourth point, this evens out the density, so the spacing
/// is a true error.
Thinned thin_points(const Surfels& all, double finest_m);

}  // namespace scanlight
