// The view for which the host fills a pyramid from geometry, in float64. What it says holds for every ray of a cell,
// and not only for those through the centres of pixels.
#pragma once

#include "math/box.h"
#include "occlusion/pyramid.h"

namespace scanlight {

template <class Visit>
void for_each_cell(const Rect& rect, const Visit& visit) {
  for (int y = rect.y0; y <= rect.y1; ++y) {
    for (int x = rect.x0; x <= rect.x1; ++x) visit(x, y);
  }
}

struct MapView {
  Lens lens;  ///< A pinhole.
  Affine3d world_from_camera;
  int cell_bits = DepthPyramid::kPixelCellBits;
  Vec3d spread_m;          ///< The eye may be anywhere this near, along each of the camera's axes.
  double margin = 0;       ///< In radians: how far what is drawn may stray from the geometry.
  double clearance_m = 0;  ///< What is nearer to the eye may be cut by the near plane.

  int columns() const { return ((lens.width - 1) >> cell_bits) + 1; }
  int rows() const { return ((lens.height - 1) >> cell_bits) + 1; }
  Affine3d camera_from(const Affine3d& world_from_frame) const {
    return Affine3d{transpose(world_from_camera.linear)} *
           Affine3d{world_from_frame.linear, world_from_frame.translation - world_from_camera.translation};
  }

  /// x / z or y / z at a place that is counted in cells, and back.
  double slope_at(int axis, double place) const { return (place * (1 << cell_bits) - centre(axis)) / focal(axis); }
  double place_of(int axis, double slope) const { return (slope * focal(axis) + centre(axis)) / (1 << cell_bits); }

  /// The first and the last column or row that a box in the camera's frame may touch.
  std::pair<int, int> span_of(const Box3d& box_m, int axis) const {
    if (box_m.high.z <= 0) return {0, -1};
    const double nearest_m = max(box_m.low.z, 1e-300), low_m = box_m.low[axis], high_m = box_m.high[axis];
    const double size = axis == 0 ? columns() : rows();
    const double low = place_of(axis, low_m / (low_m < 0 ? nearest_m : box_m.high.z));
    const double high = place_of(axis, high_m / (high_m > 0 ? nearest_m : box_m.high.z));
    return {static_cast<int>(clamp(low, 0, size)), static_cast<int>(std::floor(clamp(high, -1, size - 1)))};
  }
  /// The cells that it may touch, with the margin.
  Rect cells_of(const Box3d& box_m, const Vec3d& more_m = {}) const {
    const Vec3d grown_m = more_m + Vec3d{1, 1, 1} * (margin * length(max(abs(box_m.low), abs(box_m.high)) + more_m));
    const Box3d all_m{box_m.low - grown_m, box_m.high + grown_m};
    const auto [x0, x1] = span_of(all_m, 0);
    const auto [y0, y1] = span_of(all_m, 1);
    return {x0, y0, x1, y1};
  }

  /// The greatest depth at which a ray of a cell still has normal * position <= offset_m, with the margin.
  double deepest_before(int column, int row, const Vec3d& normal, double offset_m) const {
    const double x = slope_at(0, column + (normal.x < 0 ? 1 : 0)), y = slope_at(1, row + (normal.y < 0 ? 1 : 0));
    const double cell = (1 << cell_bits) / min(focal(0), focal(1));
    const double rate = dot(normal, Vec3d{x, y, 1}) - margin * (abs(x) + abs(y) + 1 + 2 * cell);
    return rate > 0 ? max(offset_m, 0.0) / rate : kInfinity;
  }

 private:
  double focal(int axis) const { return axis == 0 ? lens.focal.x : lens.focal.y; }
  double centre(int axis) const { return axis == 0 ? lens.centre.x : lens.centre.y; }
};

}  // namespace scanlight
