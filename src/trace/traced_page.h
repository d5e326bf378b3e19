// A page as rays need it: a tree, and its primitives unpacked in the tree's order. It is made when the page is read and
// is cached in its place.
#pragma once

#include "scene/world.h"
#include "trace/tree.h"

namespace scanlight {

/// The nodes follow it.
struct alignas(16) TracedHeader {
  Vec3l origin;  ///< On the asset's grid. Triangles are in grid steps from it, and the rest in metres.
  int first_record = 0, first_coat = 0;  ///< In words from the start of the page.
};

/// Reflectances are stored as square roots, in a byte.
struct alignas(16) TracedTriangle {
  Vec3i corners[3];
  int normal;
  int reflectances;  ///< Of the corners.
};

/// What a triangle has besides, if its asset has textures or alpha masks.
struct alignas(16) TriangleCoat {
  Vec2f uvs[3];
  int alphas;
  int material;
};

struct alignas(16) TracedDisc {
  Vec3f centre_m;
  float per_radius_squared;
  Vec3f normal;  ///< Zero for a lone point, which faces every ray.
  float reflectance;
};

struct alignas(16) TracedSplat {
  Vec3f centre_m;
  float log2_opacity;
  /// The inverse of the covariance's lower Cholesky factor, scaled so that alpha halves at a length of 1.
  float xx, yx, yy, zx, zy, zz;
  float reflectance;
  float most_halvings;  ///< Where it ends.
};

/// Everything that decides what an asset's traced pages hold. Lengths are the asset's own.
struct TraceStyle {
  float error_m = 0;
  float disc_scale = 1, disc_radius_m = 0;
  float splat_scale = 1, splat_opacity = 1;
  Clip clip;  ///< For points and splats; triangles are cut as rays meet them.
  float reveal_phase = SplatLook::kRevealSpan + 1, reveal_per_m = 0;  ///< As in SplatLook.
  Vec3f reveal_centre_m;

  friend bool operator==(const TraceStyle&, const TraceStyle&) = default;
};

bool has_coats(const PagedAsset& asset);

/// An asset whose pages are the traced ones of the cut through `source` at the style's error. Their stated sizes are
/// estimates. It must not be read once `source` is gone.
std::shared_ptr<const PagedAsset> make_traced_asset(const PagedAsset& source, const TraceStyle& style);

}  // namespace scanlight
