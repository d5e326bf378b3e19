#pragma once

#include <span>
#include <vector>

#include "math/box.h"

namespace scanlight {

struct Lattice {
  double side_m = 0;
  int count = 0;                     ///< Of the occupied cubes.
  std::vector<std::uint16_t> cubes;  ///< Of each point, numbered in the order in which they are met.
};

/// About the finest lattice, with cubes no smaller than `finest_m`, on which the points of up to seven clusters occupy
/// no more cubes than one cluster has room for. `offsets_m` lie from zero to `size_m`.
Lattice fit_lattice(std::span<const Vec3f> offsets_m, const Vec3d& size_m, double finest_m);

}  // namespace scanlight
