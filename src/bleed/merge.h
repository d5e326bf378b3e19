#pragma once

#include "bleed/pieces.h"

namespace scanlight::bleed {

/// Appends a surfel for each plane among the pieces of one cell, and at most as many as a leaf holds. They are
/// reordered.
void merge_pieces(std::span<Piece> pieces, float cell_m, std::vector<Surfel>& surfels);

}  // namespace scanlight::bleed
