// Clipping against the near plane and the guard band, for the few triangles that cross them.
#pragma once

#include <array>

#include "raster/edges.h"
#include "sensor/lens.h"

namespace scanlight {

struct ClippedPolygon {
  static constexpr int kMostCorners = 8;  ///< Each of five planes adds at most one.
  std::array<Vec2<int>, kMostCorners> corners;
  int count = 0;
};

/// Whether a triangle lies wholly behind the near plane or beyond one side of the picture.
SL_HD bool out_of_view(const Lens& lens, const std::array<Vec3f, 3>& corners_m) {
  int common = 31;
  for (const Vec3f& p : corners_m) {
    const float w = lens.perspective ? p.z : 1;
    const float x = fma(p.x, lens.focal.x, lens.centre.x * w), y = fma(p.y, lens.focal.y, lens.centre.y * w);
    common &= (p.z < lens.near_m ? 1 : 0) | (x < 0 ? 2 : 0) | (x > lens.width * w ? 4 : 0) | (y < 0 ? 8 : 0) |
              (y > lens.height * w ? 16 : 0);
  }
  return common != 0;
}

/// Sutherland-Hodgman. It leaves no cracks because an edge is always cut from its inner end, whichever triangle it
/// belongs to, and because corners that survive are projected just as they are for unclipped triangles.
SL_HD ClippedPolygon clip_triangle(const Lens& lens, const std::array<Vec3f, 3>& corners_m) {
  // Float64, since a ground plane kilometres across may be cut a centimetre from the eye.
  std::array<Vec3d, ClippedPolygon::kMostCorners> polygon{}, kept{};
  for (int i = 0; i < 3; ++i) polygon[i] = cast<double>(corners_m[i]);
  int count = 3;
  for (int plane = 0; plane < 5; ++plane) {
    const auto distance = [&](const Vec3d& p) {
      if (plane == 0) return p.z - lens.near_m;
      const double w = lens.perspective ? p.z : 1;
      const double pixel_w =
          plane < 3 ? p.x * lens.focal.x + lens.centre.x * w : p.y * lens.focal.y + lens.centre.y * w;
      return (kGuardBandPx + 1.0) * w + (plane % 2 == 0 ? pixel_w : -pixel_w);
    };
    int kept_count = 0;
    for (int i = 0; i < count && kept_count < ClippedPolygon::kMostCorners; ++i) {
      const Vec3d &here = polygon[i], &next = polygon[i + 1 == count ? 0 : i + 1];
      const bool inside = distance(here) >= 0;
      if (inside) kept[kept_count++] = here;
      if (inside == (distance(next) >= 0) || kept_count == ClippedPolygon::kMostCorners) continue;
      const Vec3d &inner = inside ? here : next, &outer = inside ? next : here;
      kept[kept_count++] = inner + (outer - inner) * (distance(inner) / (distance(inner) - distance(outer)));
    }
    polygon = kept;
    count = kept_count;
  }
  ClippedPolygon result{{}, count};
  for (int i = 0; i < count; ++i) result.corners[i] = snap(lens.project(cast<float>(polygon[i])));
  return result;
}

}  // namespace scanlight
