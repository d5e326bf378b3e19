// Rooms of matte rectangles, and a path tracer to say how they should look.
#pragma once

#include <scanlight/scanlight.h>

#include "math/vec.h"

namespace scanlight::test {

struct Panel {
  Vec3d corner_m, u_m, v_m;  ///< The sides are at right angles.
  Vec3f albedo, emission;
};

struct Room {
  std::vector<Panel> panels;
  Double3 eye{}, target{};
  std::optional<Sun> sun;  ///< With it comes the sky.
  std::vector<Light> lamps;

  /// All six faces, turned about z.
  void add_block(const Vec3d& low_m, const Vec3d& high_m, const Vec3f& albedo, double turn_deg = 0);
  /// Sets the light, and adds a mesh for each material. With a `point_spacing_m`, what does not emit is points.
  void add_to(Scene& scene, double point_spacing_m = 0) const;
  Pose pose() const { return look_at(eye, target); }
};

/// A box open towards -y, with a red and a green wall, two blocks and a lamp in its ceiling.
Room lamp_box();
/// Closed, 4 x 3 x 2.5 m, furnished, and dark until it is given a light.
Room closed_room();
Room side_lit_room();
/// Its lamp lies in a trough and shines on the ceiling alone.
Room indirectly_lit_room();
Room point_lit_room();
/// The sun shines through two windows.
Room sunlit_room();

/// Linear RGB. Light meets at most `bounces` surfaces before the one that is seen. Lamps are points.
std::vector<float> trace_paths(const Room& room, const Camera& camera, int bounces, int samples);

/// Of linear pictures, over their 8-bit sRGB values.
double psnr_of_linear(std::span<const float> a, std::span<const float> b);

}  // namespace scanlight::test
