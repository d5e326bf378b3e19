// What a renderer is asked to draw, with every default already settled.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "format/asset.h"
#include "scanlight/settings.h"

namespace scanlight {

/// A point's radius on the screen is its own disc times `disc_scale`, plus `radius_m`, held between two limits.
struct PointSize {
  float disc_scale = 0, radius_m = 0;
  float least_px = 0, most_px = 0;
};

/// How one object looks.
struct Appearance {
  Lighting lighting = Lighting::unlit;
  Colorize colorize = Colorize::colors;
  PointSize point_size;
  float lowest_intensity = 0, intensity_scale = 1;
  const Word* materials = nullptr;  ///< In the executor's memory; the renderer fills this in.
};

struct Instance {
  std::shared_ptr<const PagedAsset> asset;
  Affine3d world_from_asset;
  Appearance appearance;
};

/// Light and background, the same for every view.
struct Environment {
  Vec3f sun_color;  ///< What a white surface that faces the sun gives off.
  float sky = 0;
  bool sky_as_background = true;
  Vec3f background;  ///< Display values.
};

struct World {
  std::vector<Instance> instances;
  Vec3d up{0, 0, 1};
  Vec3d towards_sun{0, 0, 1};
  Environment environment;
  double lowest_m = 0, highest_m = 1;  ///< The heights that colouring by height spans.
};

}  // namespace scanlight
