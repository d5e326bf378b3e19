// The tables that kernels read. Everything is in the camera's frame, so that float32 is precise where it matters.
#pragma once

#include "exec/span.h"
#include "format/material_table.h"
#include "occlusion/occlusion.h"
#include "scene/world.h"
#include "sensor/lens.h"

namespace scanlight {

struct View {
  Vec3f up, north, towards_sun;
  float eye_height = 0, height_per_m = 0;  ///< On a scale where the world's heights span 0 to 1.
  float pixel_error = 0;
  float above_fill_m = 0;  ///< The eye's height over World::fill_below_m.
  Mat3f world_from_camera;
};

/// A Light as one view sees it.
struct Lamp {
  Vec3f position_m, direction, color;
  float per_range_squared = 0;
  float cone_scale = 0, cone_offset = 1;  ///< Of the cosine from the axis, which gives 0 to 1 across a spot's edge.
  bool distant = false;
};

/// One object as one view sees it.
struct Placement {
  Vec3l anchor;                ///< The grid point of the object that is nearest the eye.
  Affine3f camera_from_grid;   ///< For grid positions from which the anchor has been subtracted.
  Affine3f camera_from_asset;  ///< For metres from the grid's origin; too coarse for anything but level of detail.
  Mat3f asset_from_camera;
  float stretch = 1;  ///< The most that the object's pose lengthens anything.
  bool mirrored = false;
  int view = 0, object = 0;
  int first_hold = 0, hold_count = 0;

  template <class F>
  SL_HD Vec3<F> normal_in_camera(const Vec3<F>& normal) const {
    return normalize(cast<F>(transpose(asset_from_camera)) * normal);
  }

  SL_HD CameraBox box_in_camera(const Vec3l& low, const Vec3f& size, float margin_m) const {
    const Vec3f half = size * 0.5F;
    const Mat3f& axes = camera_from_grid.linear;
    return {camera_from_grid * (cast<float>(low - anchor) + half),
            {axes.x * half.x, axes.y * half.y, axes.z * half.z},
            margin_m * stretch};
  }
};

/// One page of one placement. Its clusters are the candidates from `first_candidate` on.
struct Visit {
  const Word* page = nullptr;
  std::uint32_t placement = 0;
  std::uint32_t first_candidate = 0;
};

/// One cluster of one placement.
struct Draw {
  const Cluster* cluster = nullptr;
  const Word* words = nullptr;
  const Placement* placement = nullptr;
  const Appearance* appearance = nullptr;

  /// Of a cluster of triangles.
  SL_HD bool shows_backs() const {
    return appearance->shows_backs || material_at(appearance->materials, cluster->material).double_sided != 0;
  }

  /// For the offsets that the cluster stores.
  SL_HD Affine3f camera_from_offset() const {
    const Affine3f& camera_from_grid = placement->camera_from_grid;
    return {camera_from_grid.linear * cluster->quantum(),
            camera_from_grid * cast<float>(cluster->origin - placement->anchor)};
  }

  /// For points and triangles, whose positions lie within the cluster's bounds.
  SL_HD ClusterClip clip() const {
    return {kept_of(appearance->clip, *cluster) == Kept::all ? nullptr : &appearance->clip, cluster};
  }
};

/// The settings that choose a level of detail, other than each view's pixel error.
struct Refinement {
  float min_size_px = 0;
  bool by_distance = false;      ///< From the eye, whichever way it looks, in place of depth.
  bool without_blended = false;  ///< Such triangles are added later, by rays.
};

/// A primitive's identity is its candidate, plus one, and its index in the cluster; 0 is nothing. Candidates are in a
/// canonical order, so ties in depth fall the same way however the work is divided.
inline constexpr std::uint32_t kMaxCandidates = (1U << (31 - kPrimitiveBits)) - 1;

SL_HD int first_identity(int candidate) { return (candidate + 1) << kPrimitiveBits; }
SL_HD int candidate_of(int identity) { return (identity >> kPrimitiveBits) - 1; }

/// The clusters of a pass that are due: those whose nearest depth lies in a range. A pass may be drawn in several
/// waves, from near to far, and gain pages with each.
struct Wave {
  int first_candidate = 0;  ///< Earlier ones lie wholly before the range.
  int first_new = 0;        ///< These and later ones were in no earlier wave, so they are due however near.
  float near_m = -kInfinity, far_m = kInfinity;

  SL_HD bool is_last() const { return far_m == kInfinity; }
  SL_HD bool is_still_to_come(float depth_m) const { return !is_last() && depth_m >= far_m; }
  SL_HD bool has_had(int candidate, float depth_m) const { return candidate < first_new && !(depth_m >= near_m); }
};

/// For each view, a count of the primitives that were drawn, and then of the clusters that each Culler left out.
inline constexpr int kCountersPerView = 1 + kCullers;

/// Pages of one technique that are in the executor's memory together, for a batch of views through one lens.
struct Pass {
  Technique technique = Technique::triangles;
  Lens lens;
  Environment environment;
  Rect window;  ///< The part of each picture that this pass draws.
  Refinement refinement;
  Span<const View> views;
  Span<const Appearance> appearances;
  Span<const Placement> placements;
  Span<const Visit> visits;
  Span<const Detail> holds;  ///< Of the placements; see Selector.
  int candidate_count = 0;
  bool has_alpha_masks = false;  ///< Whether any object's material has one, or a clip cuts it.
  Wave wave;
  Occlusion occlusion;
  Span<std::uint64_t> counters;  ///< May be empty.
  Span<std::uint8_t> kept;       ///< If there is one, the candidates that are drawn are set to 1 in it.

  /// For a second drawing of the same clusters.
  Pass uncounted() const {
    Pass again = *this;
    again.counters = {};
    return again;
  }

  SL_HD Draw draw(const Visit& visit, int candidate) const {
    const Cluster* cluster = clusters_of(visit.page) + (candidate - visit.first_candidate);
    const Placement& placement = placements[visit.placement];
    return {cluster, visit.page + cluster->first_word, &placement, &appearances[placement.object]};
  }

  SL_HD Draw draw(int candidate) const { return draw(visit_of(candidate), candidate); }

  SL_HD const Visit& visit_of(int candidate) const {
    int low = 0;
    for (int count = static_cast<int>(visits.size); count > 1;) {
      const int half = count / 2;
      if (static_cast<int>(visits[low + half].first_candidate) <= candidate) low += half;
      count -= half;
    }
    return visits[low];
  }
};

}  // namespace scanlight
