#pragma once

#include "meshops/surface.h"

namespace scanlight::meshops {

struct Placed {
  Float3 position;
  Index index;
};

/// Cuts near medians, so that every aligned run of a power of two, down to `run`, is compact.
void order_in_space(std::span<Placed> items, std::size_t run);

}  // namespace scanlight::meshops
