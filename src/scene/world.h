// What a renderer is asked to draw, with every default already settled.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "format/asset.h"
#include "format/point_planes.h"
#include "format/splat_planes.h"
#include "scanlight/settings.h"
#include "scene/clip.h"
#include "scene/object_tree.h"

namespace scanlight {

/// A point's radius on the screen is its own disc times `disc_scale`, plus `radius_m`, held between two limits.
struct PointSize {
  float disc_scale = 0, radius_m = 0;
  float least_px = 0, most_px = 0;
};

/// The ways to draw, in the order in which they run.
enum class Technique { triangles, dots, discs, splats };
inline constexpr int kTechniques = 4;

struct SplatLook {
  float scale = 1, opacity = 1;
  float filter = 0.3F;  ///< Square pixels.
  int most_degree = 3;
  bool antialiased = false;
  /// A splat has grown to smoothstep(reveal_phase - its distance from the centre * reveal_per_m) of its size, where the
  /// second term stops at kRevealSpan.
  static constexpr float kRevealSpan = 5;
  float reveal_phase = kRevealSpan + 1, reveal_per_m = 0;
  Vec3f reveal_centre_m;  ///< From the grid's origin.

  SL_HD bool revealing() const { return reveal_phase < kRevealSpan + 1; }
};

/// How one object looks.
struct Appearance {
  Technique technique = Technique::triangles;
  Lighting lighting = Lighting::unlit;
  Colorize colorize = Colorize::colors;
  bool cones = false, shows_levels = false;
  bool shows_backs = false;  ///< Even those of single-sided materials.
  PointSize point_size;
  SplatLook splats;
  Clip clip;
  float disc_bias = 0;  ///< In radii: how far discs and the depths of splats sink, away from the viewer.
  float lowest_intensity = 0, intensity_scale = 1;
  int label = 0;
  float clear_alpha = 0;            ///< Blended materials with less alpha are not drawn.
  float pixel_error = -1;           ///< Negative to take the view's.
  const Word* materials = nullptr;  ///< In the executor's memory; the renderer fills this in.

  SL_HD float pixel_error_in_view(float views) const { return pixel_error < 0 ? views : pixel_error; }

  /// How far primitives reach beyond their positions, if their clusters state `margin_m`: so many metres, and then
  /// reach_px() more.
  SL_HD float reach_m(float margin_m) const {
    if (technique == Technique::triangles) return margin_m;
    if (technique == Technique::splats) return margin_m * splats.scale;
    const float radius_m = margin_m * point_size.disc_scale + point_size.radius_m;
    const float off_plane_m = margin_m * kMostLift + radius_m * disc_bias;
    return technique == Technique::dots ? radius_m : sqrt(square(radius_m) + square(off_plane_m));
  }
  SL_HD float reach_px() const {
    if (technique == Technique::triangles) return 0;
    return technique == Technique::splats ? kMergedSplatReach * sqrt(splats.filter) : point_size.least_px;
  }
};

struct SplatArrays;

/// Where an object's splats come from in this frame.
struct LiveSource {
  std::function<SplatArrays(const Affine3d& camera_from_asset)> arrays;  ///< On the host or the renderer's device.
  bool per_view = false;
};

struct Instance {
  std::shared_ptr<const PagedAsset> asset;
  Affine3d world_from_asset;
  Appearance appearance;
  std::shared_ptr<const LiveSource> live;  ///< If set, the asset only lays out a page that the renderer fills.
  int object = 0;                          ///< Its place among the objects of its scene.
};

ObjectTree::Bounds bounds_of(const Instance& instance);

/// An equirectangular picture, in bytes of sRGB, with north in its middle.
struct Panorama {
  std::shared_ptr<const Page> texels;
  int width = 0, height = 0;
  /// The same picture for lighting: small, linear and not clamped.
  std::shared_ptr<const std::vector<Vec3f>> light;
  static constexpr int kLightWidth = 128, kLightHeight = 64;
};

/// Light and background, the same for every view. Lights are what a white matte surface that faces them gives off.
struct Environment {
  Vec3f sunlight, skylight, groundlight;
  Vec3f horizon, zenith, nadir;  ///< Display values; all alike for a plain background.
  Vec3f fog_color;               ///< Linear.
  float fog_per_m = 0;           ///< Halvings of contrast.
  bool sky_blend = false;
  /// The world's panorama, in place of the gradient, in the executor's memory; the renderer fills these in.
  const Word* panorama = nullptr;
  int panorama_width = 0, panorama_height = 0;
};

/// The filters that follow the discs of solid points.
struct SolidOptions {
  bool remove_hidden = true;
  float hole_size = 0;  ///< The widest gap to close, in radii of the discs around it.
  bool force_fill = false;
  int guard_px = 0;
  bool normals_from_depth = false;
  int smoothing_px = 0;
};

struct World {
  std::vector<Instance> instances;
  std::vector<Light> lights;
  Vec3d up{0, 0, 1};
  Vec3d towards_sun{0, 0, 1};
  Vec3d north{0, 1, 0};
  Environment environment;
  Panorama panorama;
  SolidOptions solid;
  double lowest_m = 0, highest_m = 1;  ///< The heights that colouring by height spans.
  double fill_below_m = 0;
  bool occlusion = true;
  std::shared_ptr<const struct Sightlines> sightlines;  ///< Null if nothing is known before a view is drawn.

  /// Works out what follows. Call it after any change.
  void note_change(bool only_poses = false);

  /// Two worlds with the same revision are the same; with the same looks_revision, they differ only in poses.
  std::uint64_t revision = 0, looks_revision = 0;
  Box3d bounds_m;
  std::vector<int> live;                          ///< The instances that are.
  std::array<bool, kTechniques> takes_shadows{};  ///< Whether an instance of the technique does.
  std::array<ObjectTree, kTechniques> trees;

  const ObjectTree& tree(Technique technique) const { return trees[static_cast<int>(technique)]; }
};

/// A light in another frame. As in glTF, its range and intensity do not scale with the frame.
Light transformed(Light light, const Affine3d& new_from_old);

}  // namespace scanlight
