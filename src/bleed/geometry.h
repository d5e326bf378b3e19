// Everything about a world's light that no lamp changes: its surfels, their tree, and the triangles that rays meet.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "bleed/field.h"
#include "scene/world.h"

namespace scanlight::bleed {

/// An object as light meets it.
struct Subject {
  Instance instance;  ///< Not live. A point's size is that of its disc.
  bool casts = true, seen = true;

  const AssetInfo& info() const { return instance.asset->info(); }
  /// Otherwise it is a capture, and gives off its colour.
  bool is_lit() const { return instance.appearance.lighting == Lighting::full && info().kind != Kind::splats; }
};

struct Quality {
  double solid_angle = 0;
  std::optional<double> surfel_size_m;
  bool all_receive = false;  ///< Captures too, for ambient occlusion.
  std::uint64_t bytes = 0;   ///< For the geometry and the work of making it.

  bool receives(const Subject& subject) const { return all_receive || subject.is_lit(); }
};

struct Geometry {
  Vec3d origin_m;  ///< Of the field, in the world.
  float cell_m = 0;
  int depth = 0;
  CubeMap map;

  std::vector<Surfel> surfels;
  std::vector<Branch> branches;
  std::vector<int> receivers;
  /// The branches that kernels sum up, the deepest first, and where each level starts.
  std::vector<int> summed, level_starts;
  int harmonics = 0;

  std::vector<Node> nodes;
  std::vector<Shape> shapes;
  std::vector<Coat> coats;
  std::vector<std::shared_ptr<const Page>> tables;

  std::vector<float> emitters;  ///< As Emitters has them.
  int emitter_samples = 0;
  float samples_per_power = 0;

  bool is_exact = true;       ///< Everything that casts a shadow is there as its own triangles.
  bool has_all_glass = true;  ///< So is everything that is blended.
  bool has_glass = false, has_smooth = false;

  bool has_discs() const { return !branches.empty() && (branches[0].flags & is_disc) != 0; }
  std::uint64_t bytes() const;
};

/// `world` gives the heights and the up axis by which points may be coloured.
Geometry make_geometry(std::span<const Subject> subjects, const World& world, const Quality& quality);

}  // namespace scanlight::bleed
