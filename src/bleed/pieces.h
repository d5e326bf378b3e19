// Objects taken apart into what surfels are made of.
#pragma once

#include "bleed/polygon.h"
#include "bleed/spacing.h"
#include "scene/pass.h"

namespace scanlight::bleed {

/// A point, a splat, or a part of a triangle that is no larger than a cell.
struct Piece {
  Vec3f position_m, normal;
  float area_m2 = 0, radius_m = 0;
  int albedo = 0, glow = 0;  ///< Packed.
  std::uint8_t level = 0, flags = 0;
  bool is_splat = false;
};

/// A part of a shape that is still to be cut along cells.
struct Patch {
  Polygon polygon;
  int shape = 0;
  std::uint8_t level = 0, flags = 0;
};

/// Something with fine surfels, near which others should be fine too.
struct Attractor {
  Box<float> box_m;
  int level = 0;
};

struct Pieces {
  std::vector<Piece> pieces;
  std::vector<Patch> patches;
  std::vector<Attractor> attractors;
  std::vector<Box<float>> shape_boxes_m;
  std::vector<std::pair<int, std::array<Vec3f, 3>>> emissive;  ///< Shapes and their corners.
  std::vector<Table> tables;
};

/// Puts the shapes, unsorted, into `geometry`.
Pieces take_apart(std::span<const Subject> subjects, const World& world, const Quality& quality, const Spacing& spacing,
                  Geometry& geometry);

/// The shapes so far, without a tree.
Shapes shapes_of(const Geometry& geometry, const Pieces& pieces);

/// Of no area if the patch has none.
Piece piece_of(const Patch& patch, const Shapes& shapes);

/// Adds the points or splats of a cluster. `model` has their level and flags.
void add_scan_pieces(const Subject& subject, const View& view, const Vec3d& origin_m, const Cluster& cluster,
                     const Word* words, Piece model, std::vector<Piece>& pieces);

}  // namespace scanlight::bleed
