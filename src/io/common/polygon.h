#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "scanlight/data.h"

namespace scanlight::io {

using Triangle = std::array<std::uint32_t, 3>;

/// Appends corners.size() - 2 triangles that cover a polygon and keep its winding; none for under three corners.
/// Every corner must be an index into `positions`. The polygon may be concave, and may reach its holes along doubled
/// edges. One that crosses itself has no right answer, but still gives that many triangles.
void triangulate(std::span<const Double3> positions, std::span<const std::uint32_t> corners,
                 std::vector<Triangle>& triangles);

}  // namespace scanlight::io
