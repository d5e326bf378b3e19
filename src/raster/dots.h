// Points as dots that face the camera, or as cones that point at it, a lane per point.
#pragma once

#include "format/point_planes.h"
#include "raster/visibility.h"
#include "scene/pass.h"

namespace scanlight {

/// A point of smaller radius covers just the pixel that it falls in.
inline constexpr float kOnePixelRadius = 0.75F;

template <class F>
struct ImagePoint {
  F x, y, depth_m;
  F shrink;
};

/// One cluster of points, ready to project.
struct DotCluster {
  Affine3f image_from_offset;  ///< To the camera's frame, with x and y times the focal lengths.
  PointPlanes<const Word> planes;
  PointSize size;  ///< Its lengths are in pixels at a shrink of 1.
  ClusterClip clip;
  bool one_pixel, cones;

  SL_HD DotCluster(const Lens& lens, const Draw& draw, const Footprint& footprint)
      : planes(*draw.cluster, draw.words),
        size(draw.appearance->point_size),
        clip(draw.clip()),
        cones(draw.appearance->cones) {
    const Affine3f camera_from_offset = draw.camera_from_offset();
    const Vec3f focal{lens.focal.x, lens.focal.y, 1};
    const Mat3f& m = camera_from_offset.linear;
    image_from_offset = {{m.x * focal, m.y * focal, m.z * focal}, camera_from_offset.translation * focal};
    const float pixels_per_m = min(lens.focal.x, lens.focal.y);
    size.disc_scale *= draw.placement->stretch * pixels_per_m;
    size.radius_m *= pixels_per_m;
    one_pixel = radius_px(planes.largest_radius_m, lens.shrink(max(footprint.near_m, lens.near_m))) < kOnePixelRadius;
  }

  template <class F>
  SL_HD F radius_px(const F& disc_radius_m, const F& shrink) const {
    return clamp(fma(disc_radius_m, F(size.disc_scale), F(size.radius_m)) * shrink, F(size.least_px), F(size.most_px));
  }

  template <class I>
  SL_HD ImagePoint<FloatOf<I>> project(const Lens& lens, const Vec3<I>& offset) const {
    using F = FloatOf<I>;
    const Vec3<F> p = cast<F>(image_from_offset) * to_float(offset);
    const F shrink = lens.shrink(p.z);
    return {fma(p.x, shrink, F(lens.centre.x)), fma(p.y, shrink, F(lens.centre.y)), p.z, shrink};
  }

  template <class Index, class Sink>
  SL_HD void draw(const Lens& lens, const Rect& window, const Index& index, int first_identity, Sink& sink) const {
    using F = FloatOf<Index>;
    using I = IntOf<Index>;
    const ImagePoint<F> point = project(lens, planes.offset(index));
    const I x = floor_to_int(point.x), y = floor_to_int(point.y), identity = indices(index) + first_identity;
    MaskOf<F> active = in_use(index) && lens.in_range(point.depth_m);
    if (clip.cuts()) active = active && clip.keeps(to_float(planes.offset(index)));
    sink(active && window.contains(x, y), x, y, point.depth_m, identity);
    if (one_pixel) return;

    const F radius = radius_px(planes.radius_m(fetch(planes.discs(), index)), point.shrink);
    const F left = point.x - 0.5F, top = point.y - 0.5F;
    const RectOf<I> rect = RectOf<I>{floor_to_int(left - radius) + 1, floor_to_int(top - radius) + 1,
                                     floor_to_int(left + radius), floor_to_int(top + radius)}
                               .clipped_to(window);
    active = active && radius >= kOnePixelRadius && !rect.empty();
    walk_pixels(active, rect, [&](const MaskOf<F>& walking, const I& px, const I& py) {
      const F dx = to_float(px) - left, dy = to_float(py) - top;
      const F distance_squared = fma(dx, dx, dy * dy);
      const F depth_m =
          cones ? fma(sqrt(distance_squared), lens.metres_per_pixel(point.depth_m), point.depth_m) : point.depth_m;
      sink(walking && distance_squared <= radius * radius, px, py, depth_m, identity);
    });
  }
};

}  // namespace scanlight
