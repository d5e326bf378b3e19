#pragma once

#include "bleed/dice.h"

namespace scanlight::bleed {

/// Sets the geometry's surfels, receivers and branches. Its depth is known.
void build_surfel_tree(std::list<Diced> diced, Geometry& geometry);

}  // namespace scanlight::bleed
