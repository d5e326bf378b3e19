// The cut through the hierarchy. Every cluster is judged alone: it is drawn when its own error is acceptable and its
// parent's is not. Errors and spheres grow towards the root, so exactly one level is drawn at each place.
#pragma once

#include "exec/atomic.h"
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

/// Of primitives whose positions lie in `box`.
SL_HD Footprint footprint_of(const Lens& lens, const Appearance& appearance, CameraBox box) {
  if (appearance.technique == Technique::triangles) return lens.bound(box, 0);
  if (appearance.technique == Technique::splats) {
    box.margin_m *= appearance.splats.scale;
    return lens.bound(box, kMergedSplatReach * sqrt(appearance.splats.filter));
  }
  const PointSize& size = appearance.point_size;
  const float radius_m = box.margin_m * size.disc_scale + size.radius_m;
  const float off_plane_m = box.margin_m * kMostLift + radius_m * appearance.disc_bias;
  box.margin_m = appearance.technique == Technique::dots ? radius_m : sqrt(square(radius_m) + square(off_plane_m));
  return lens.bound(box, size.least_px);
}

SL_HD Selector selector_for(const Pass& pass, const Draw& draw) {
  return {pass.lens, pass.refinement, *draw.placement,
          draw.appearance->pixel_error_in_view(pass.views[draw.placement->view].pixel_error), pass.holds};
}

/// How many primitives of a cluster in the cut are drawn.
SL_HD int selected_count(const Pass& pass, const Draw& draw) {
  const Cluster& cluster = *draw.cluster;
  const int spare = pass.technique == Technique::discs ? cluster.attributes >> kSpareCountShift : 0;
  const bool sparse =
      spare > 0 && selector_for(pass, draw).accepts({cluster.own.sphere, cluster.own.error_m * kSparseSpacing});
  return sparse ? max(cluster.count - spare, 1) : cluster.count;
}

/// The footprint within the pass's window of a candidate that is in the cut, and otherwise an empty one.
SL_DEVICE Footprint select(const Pass& pass, const Draw& draw) {
  const Cluster& cluster = *draw.cluster;
  const Placement& placement = *draw.placement;
  const Selector selector = selector_for(pass, draw);
  if (selector.accepts(cluster.parent) || !selector.accepts(cluster.own)) return {};

  const Vec3f size = cast<float>(cluster.size) * cluster.quantum();
  const bool is_bounded = pass.technique != Technique::splats || (cluster.attributes & has_float_positions) == 0;
  if (is_bounded && kept_of(draw.appearance->clip, cluster) == Kept::none) return {};
  Footprint footprint =
      footprint_of(pass.lens, *draw.appearance, placement.box_in_camera(cluster.origin, size, cluster.margin_m));
  // Only one window holds the footprint's corner, so a cluster that several windows draw counts once.
  if (!pass.drawn.empty() && !footprint.rect.empty() && pass.window.contains(footprint.rect.x0, footprint.rect.y0)) {
    accumulate(pass.drawn[placement.view], selected_count(pass, draw));
  }
  footprint.rect = footprint.rect.clipped_to(pass.window);
  return footprint;
}

/// Selects without drawing, to fill Pass::drawn.
struct CountSelected {
  Pass pass;

  SL_DEVICE void operator()(int candidate) const { select(pass, pass.draw(candidate)); }
};

}  // namespace scanlight
