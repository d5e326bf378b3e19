// The cut through the hierarchy. Every cluster is judged alone: it is drawn when its own error is acceptable and its
// parent's is not. Errors and spheres grow towards the root, so exactly one level is drawn at each place.
#pragma once

#include "exec/atomic.h"
#include "format/material_table.h"
#include "format/normal_cone.h"
#include "format/point_planes.h"
#include "format/splat_planes.h"
#include "scene/pass.h"

namespace scanlight {

/// If a parent does, so do its children.
SL_HD bool lies_under(const Detail& detail, const Detail& hold) {
  return detail.error_m <= hold.error_m &&
         length(detail.sphere.centre - hold.sphere.centre) + detail.sphere.radius <= hold.sphere.radius;
}

/// What one view accepts of one object.
struct Selector {
  const Lens& lens;
  const Refinement& refinement;
  const Placement& placement;
  float pixel_error;
  /// What lies under one of the placement's holds is accepted too, so that its children, which are not in memory, are
  /// not needed.
  Span<const Detail> holds = {};

  SL_HD bool accepts(float error_m, float radius_m, float depth_m) const {
    const float pixel_m = lens.metres_per_pixel(depth_m);
    return error_m * placement.stretch <= pixel_error * pixel_m ||
           2 * radius_m * placement.stretch < refinement.min_size_px * pixel_m;
  }
  SL_HD float depth_m(const Vec3f& point_m) const { return refinement.by_distance ? length(point_m) : point_m.z; }

  SL_HD bool accepts(const Detail& detail) const {
    SL_NO_UNROLL
    for (int i = 0; i < placement.hold_count; ++i) {
      if (lies_under(detail, holds[placement.first_hold + i])) return true;
    }
    const float nearest_m =
        depth_m(placement.camera_from_asset * detail.sphere.centre) - detail.sphere.radius * placement.stretch;
    return accepts(detail.error_m, detail.sphere.radius, nearest_m);
  }
};

SL_HD CameraBox grown_by_reach(const Appearance& appearance, const CameraBox& box) {
  return {box.centre_m, box.half_axes_m, appearance.reach_m(box.margin_m)};
}

/// Of primitives whose positions lie in `box`.
SL_HD Footprint footprint_of(const Lens& lens, const Appearance& appearance, const CameraBox& box) {
  return lens.bound(grown_by_reach(appearance, box), appearance.reach_px());
}

SL_HD Selector selector_for(const Pass& pass, const Draw& draw) {
  return {pass.lens, pass.refinement, *draw.placement,
          draw.appearance->pixel_error_in_view(pass.views[draw.placement->view].pixel_error), pass.holds};
}

SL_HD bool is_left_clear(const Pass& pass, const Draw& draw) {
  const float clear_alpha = pass.refinement.without_blended ? kInfinity : draw.appearance->clear_alpha;
  if (pass.technique != Technique::triangles || clear_alpha == 0) return false;
  const MaterialRecord& material = material_at(draw.appearance->materials, draw.cluster->material);
  return material.alpha_mode == AlphaMode::blend && material.alpha < clear_alpha;
}

/// How many primitives of a cluster in the cut are drawn.
SL_HD int selected_count(const Pass& pass, const Draw& draw) {
  const Cluster& cluster = *draw.cluster;
  const int spare = pass.technique == Technique::discs ? cluster.attributes >> kSpareCountShift : 0;
  const bool sparse =
      spare > 0 && selector_for(pass, draw).accepts({cluster.own.sphere, cluster.own.error_m * kSparseSpacing});
  return sparse ? max(cluster.count - spare, 1) : cluster.count;
}

/// Whether a cluster of triangles shows only backs that are not drawn. This is part of what a view is, as its frustum
/// is: snapping can turn a sliver round, so the test does change a rare pixel, for the better.
SL_HD bool faces_away(const Lens& lens, const Draw& draw, const CameraBox& box) {
  if (draw.shows_backs()) return false;
  const Mat3f& asset_from_camera = draw.placement->asset_from_camera;
  const Mat3f& half = box.half_axes_m;
  const NormalCone cone{draw.cluster->normal_cone};
  return lens.perspective
             ? cone.faces_away(asset_from_camera * box.centre_m, length(asset_from_camera * (half.x + half.y + half.z)))
             : cone.faces_away(asset_from_camera.z, 0);
}

/// The footprint within the pass's window of a candidate that is in the cut, due and not culled, and otherwise an empty
/// one.
SL_DEVICE Footprint select(const Pass& pass, const Draw& draw, int candidate) {
  const Cluster& cluster = *draw.cluster;
  const Placement& placement = *draw.placement;
  const Selector selector = selector_for(pass, draw);
  if (selector.accepts(cluster.parent) || !selector.accepts(cluster.own) || is_left_clear(pass, draw)) return {};

  const Vec3f size = cast<float>(cluster.size) * cluster.quantum();
  const bool is_bounded = pass.technique != Technique::splats || (cluster.attributes & has_float_positions) == 0;
  if (is_bounded && kept_of(draw.appearance->clip, cluster) == Kept::none) return {};
  const CameraBox box = placement.box_in_camera(cluster.origin, size, cluster.margin_m);
  Footprint footprint = footprint_of(pass.lens, *draw.appearance, box);
  // A wave of splats blends its tiles from the start, so it takes those of earlier waves again.
  const bool again = pass.wave.has_had(candidate, footprint.near_m);
  if (pass.wave.is_still_to_come(footprint.near_m) || (again && pass.technique != Technique::splats)) return {};

  std::optional<Culler> culler;
  if (footprint.rect.empty()) {
    culler = Culler::frustum;
  } else if (pass.technique == Technique::triangles && faces_away(pass.lens, draw, box)) {
    culler = Culler::back_faces;
  } else if (!pass.occlusion.empty()) {
    culler = pass.occlusion.hider(placement.view, footprint);
  }
  // Only one window holds the footprint's corner, so a cluster that several windows draw counts once.
  if (!pass.counters.empty() && !again &&
      (footprint.rect.empty() || pass.window.contains(footprint.rect.x0, footprint.rect.y0))) {
    accumulate(pass.counters[placement.view * kCountersPerView + (culler ? 1 + static_cast<int>(*culler) : 0)],
               culler ? 1 : selected_count(pass, draw));
  }
  if (culler) return {};
  if (!pass.kept.empty()) pass.kept[candidate] = 1;
  footprint.rect = footprint.rect.clipped_to(pass.window);
  return footprint;
}

/// Selects without drawing, to fill Pass::counters.
struct CountSelected {
  Pass pass;

  SL_DEVICE void operator()(int candidate) const { select(pass, pass.draw(candidate), candidate); }
};

}  // namespace scanlight
