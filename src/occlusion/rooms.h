// Cells and portals (Luebke and Georges 1995). Each portal narrows the rectangle through which the next cell is seen,
// and within it nothing is visible beyond that cell's far walls.
#pragma once

#include <span>
#include <vector>

#include "format/zone.h"
#include "occlusion/map_view.h"

namespace scanlight {

class Rooms {
 public:
  /// How far beyond a cell's box its walls may stand, and how near a portal must come to touch it.
  static constexpr double kWallM = 0.3;

  Rooms() = default;
  /// In the world's frame. Closed portals are left out by the caller.
  explicit Rooms(std::span<const Zone> zones);

  bool empty() const { return cells_.empty(); }
  /// Fills the finest level. From outside every cell, it hides nothing.
  void draw(const MapView& view, const DepthPyramid::Level& level) const;

 private:
  struct Cell {
    Zone zone;
    Affine3d zone_from_world;
    std::vector<int> portals;

    /// How far a point lies outside, along the axis on which that is farthest; negative inside.
    double outside_m(const Vec3d& point_m) const { return max_component(abs(zone_from_world * point_m) - zone.half_m); }
  };
  struct Opening {
    Zone zone;
    std::vector<int> cells;
    bool leads_outside = false;
  };

  void add_portal(const Zone& zone);
  /// For each cell, and last for the outside, the cells of the map through which it is seen.
  std::vector<Rect> windows(const MapView& view) const;

  std::vector<Cell> cells_;
  std::vector<Opening> portals_;
};

}  // namespace scanlight
