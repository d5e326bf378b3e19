// The scenes of docs/benchmarks.md.
#pragma once

#include <scanlight/scanlight.h>

namespace scanlight::bench {

double terrain_height_m(double x, double y);

/// A 1,000 m square of rolling terrain, with about `count` coloured points on a jittered lattice. It is made and
/// imported a strip at a time, so that only the asset need fit in memory.
Asset terrain_points(std::uint64_t count);

/// The same points as a LAS file.
void write_terrain(const std::filesystem::path& path, std::uint64_t count);

/// Copies of a terrestrial scan side by side, with colour added, until there are `count` points.
Points tiled_scan(const std::filesystem::path& data, std::size_t count);

/// Copies of a knot of 100,000 triangles, on a wall of columns x rows.
Mesh knots(int columns, int rows);

/// Copies of the robot capture on a grid, as separate data, with the missing band of SH filled in.
Splats playbots(const std::filesystem::path& data, int columns, int rows, float scale);

/// The same copies as an asset, made one at a time.
Asset playbot_world(const std::filesystem::path& data, int columns, int rows);

Splats read_splats(const std::filesystem::path& path);

/// The inside of a room of 8 x 6 x 3 m with furniture. As in a trained capture, most splats are small and flat, a few
/// percent are needles or cover half a wall, and some float.
Splats splat_room(int count);

/// `count` poses on a circle about the up axis through `target`, starting at `first_angle` radians and `step` apart.
std::vector<Pose> orbit(const Double3& target, double radius_m, double height_m, Axis up, int count, double first_angle,
                        double step);

/// Writes points as LAS or LAZ on a grid of millimetres.
void write_las(const std::filesystem::path& path, const Points& points);

}  // namespace scanlight::bench
