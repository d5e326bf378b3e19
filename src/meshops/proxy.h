// One mesh with one material in place of many. Within these steps, lengths are in cells of a lattice, about a pixel
// each.
#pragma once

#include <algorithm>

#include "base/progress.h"
#include "meshops/scenery.h"

namespace scanlight::meshops {

struct Skin {
  Surface surface;
  bool is_open = false;  ///< The backs of one-sided walls are missing.
};

/// Over what can be seen from outside, on a lattice of whole numbers.
Skin remesh(const Scenery& scenery, const Progress& progress);

/// The part of a proxy's faces that have holes, which the alpha of their texels cuts.
inline constexpr Index kCutOut = 1;

/// That skin reduced, or the scenery's own faces if they serve better; in either case without those that are hidden.
Surface make_proxy_surface(const Scenery& scenery, const Progress& progress);

/// Where each face lies in a square texture.
struct Atlas {
  int size = 0;
  std::vector<std::array<Float2, 3>> texels;  ///< For each face: its corners, in texels.
  std::vector<Index> charts;                  ///< For each face. Those of one chart are joined in the texture.
};

/// Around each chart, this many texels belong to it alone.
inline constexpr int kChartPadding = 2;

/// The size is doubled if the charts cannot fit otherwise.
Atlas make_atlas(const Surface& surface, int size);

/// A mesh of the surface, whose textures show what lies behind each texel.
Mesh bake(const Surface& surface, const Atlas& atlas, const Scenery& scenery, const Progress& progress);

/// Calls visit(x, y) for the texels whose centres lie in a triangle, or within `margin` of its edges' lines and box.
template <class Visit>
void for_each_texel(const std::array<Float2, 3>& c, float margin, const Visit& visit) {
  const auto range = [&](int axis) {
    const auto [low, high] = std::minmax({c[0][axis], c[1][axis], c[2][axis]});
    return std::pair(std::ceil(low - margin - 0.5F), std::floor(high + margin - 0.5F));
  };
  const float turn =
      std::copysign(1.0F, (c[1][0] - c[0][0]) * (c[2][1] - c[0][1]) - (c[1][1] - c[0][1]) * (c[2][0] - c[0][0]));
  for (int y = static_cast<int>(range(1).first), last = static_cast<int>(range(1).second); y <= last; ++y) {
    auto [left, right] = range(0);
    for (int i = 0; i < 3; ++i) {
      const float dx = (c[(i + 1) % 3][0] - c[i][0]) * turn, dy = (c[(i + 1) % 3][1] - c[i][1]) * turn;
      const float room = dx * (static_cast<float>(y) + 0.5F - c[i][1]) + margin * std::hypot(dx, dy);
      if (dy > 0) right = min(right, std::floor(c[i][0] + room / dy - 0.5F));
      if (dy < 0) left = max(left, std::ceil(c[i][0] + room / dy - 0.5F));
    }
    if (left > right) continue;
    for (int x = static_cast<int>(left); x <= static_cast<int>(right); ++x) visit(x, y);
  }
}

}  // namespace scanlight::meshops
