// Seeded mazes, in which most is hidden and the rest is seen through doors, slits and leaves.
#pragma once

#include "render/backends.h"

namespace scanlight::test {

struct Maze {
  static constexpr int kRooms = 5;  ///< Each way.
  static constexpr double kRoomM = 3, kHeightM = 2.5;

  Vec3d origin_m;
  std::vector<Mesh> walls;     ///< With the floor and the roof.
  std::vector<Mesh> contents;  ///< One thing in each room.

  /// Walls are whole, or have a door or a slit; some are single-sided, and some are cut out by a texture.
  Maze(std::uint64_t seed, const Vec3d& origin_m);

  Vec3d place_in(Random& random) const;
  /// From a place in the maze, which may lie in a wall, in any direction.
  Pose pose_in(Random& random) const;
};

/// Closed, with its fronts outside.
Mesh box_mesh(const Box3d& box_m, int cuts = 1);

}  // namespace scanlight::test
