// A slow, obvious renderer in float64, straight from the arrays, that shares no code with the real one beyond vectors.
#pragma once

#include <scanlight/scanlight.h>

#include "math/affine.h"

namespace scanlight::test {

struct ReferenceScene {
  std::vector<std::pair<Points, Affine3d>> points;  ///< Unlit, one pixel each.
  std::vector<std::pair<Mesh, Affine3d>>
      meshes;  ///< Matte, under the default sun and sky with z up; textures unfiltered.
  std::vector<std::pair<Splats, Affine3d>> splats;
  Vec3d background;
};

struct ReferencePicture {
  std::vector<std::uint8_t> color;
  std::vector<float> depth_m;
  /// Where transmittance comes within half an 8-bit step of 0.5, so that either of two splats may be the median.
  std::vector<bool> on_the_edge;
};

ReferencePicture render_reference(const ReferenceScene& scene, const Camera& camera, const Pose& pose);

/// Of 8-bit samples, in decibels.
double psnr(std::span<const std::uint8_t> a, std::span<const std::uint8_t> b);

}  // namespace scanlight::test
