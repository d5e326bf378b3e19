// Meshes as a camera sees them: their materials at a point, and rays that pass through cut-outs and hidden backs.
#pragma once

#include <optional>

#include "meshops/triangle.h"
#include "meshops/triangle_tree.h"

namespace scanlight::meshops {

/// Colours are linear.
struct Finish {
  Vec3d color, emission, normal;
  double metallic = 0, roughness = 1;
  bool unlit = false;
};

/// The directions in which a normal map's red, green and blue point on a face, as glTF and the renderer take them.
Mat3d tangent_frame(const Corners& corners, const std::array<Float2, 3>& uvs, const Vec3d& normal);

/// Spread evenly over the sphere, in any number.
inline Vec3d direction_number(int i) {
  const double z = 1 - 2 * std::fmod(0.5 + i * 0.7548776662466927, 1.0), angle = radians(360 * i * 0.5698402909980532);
  return {sqrt(1 - z * z) * std::cos(angle), sqrt(1 - z * z) * std::sin(angle), z};
}

class Scenery {
 public:
  struct Spot {
    Index face = kNone;
    Vec3d position;
  };

  /// The meshes have some triangles, and must outlive it. `scenery_from_mesh` may only move and scale.
  Scenery(std::span<const Mesh* const> meshes, const Affine3d& scenery_from_mesh);

  struct Summary {
    bool unlit = true;     ///< Every material is.
    double brightest = 0;  ///< Of what they give off, with unlit colour counted in.
  };
  Summary summary() const;

  const Surface& surface() const { return surface_; }
  bool is_one_sided(Index face) const { return !material_of(face).double_sided; }
  /// Whether some of the texels under a face are cut out.
  bool may_be_cut_out(Index face) const;
  bool is_cut_out(const Spot& spot) const;
  /// The normal is turned towards `side`.
  Finish finish_at(const Spot& spot, const Vec3d& side) const;

  std::optional<Spot> nearest(const Vec3d& point, double within) const;
  std::optional<Spot> first_seen(Vec3d origin, const Vec3d& direction, double within) const;

 private:
  const Material& material_of(Index face) const { return meshes_[surface_.faces[face].part]->material; }
  Attributes attributes_at(const Spot& spot) const;

  std::span<const Mesh* const> meshes_;
  Surface surface_;
  TriangleTree tree_;
};

}  // namespace scanlight::meshops
