// Points as oriented discs, a lane per disc. A pixel's ray is cut with the disc itself, so depth and coverage are those
// of a surface at any size and angle.
#pragma once

#include "format/point_planes.h"
#include "lod/select.h"
#include "raster/visibility.h"

namespace scanlight {

/// A disc that faces the camera with this radius covers at least one pixel's centre.
inline constexpr float kLoneRadiusPx = 0.71F;

/// Where a pixel's ray meets a disc.
template <class F>
struct DiscSample {
  MaskOf<F> covered;
  IntOf<F> x, y;
  F depth_m;
  F falloff;  ///< The square of the distance from the centre, in radii.
};

template <class F>
struct CameraDisc {
  Vec3<F> centre_m;
  Vec3<F> normal;  ///< Of the surface, on the camera's side.
  Vec3<F> axis;    ///< Of the disc: the normal, except that a lone point faces the camera.
  F radius_m;

  /// The pixels of a window whose centres it may cover.
  SL_HD RectOf<IntOf<F>> pixels(const Lens& lens, const Rect& window) const {
    const F half_depth_m = radius_m * sqrt(max(F(1) - axis.z * axis.z, F(0)));
    const F nearest_m = centre_m.z - half_depth_m, farthest_m = centre_m.z + half_depth_m;
    const MaskOf<F> cut = nearest_m < lens.near_m;
    const F shrink = lens.shrink(centre_m.z), most_shrink = lens.shrink(max(nearest_m, F(lens.near_m)));
    const auto span = [&](const F& lateral_m, const F& tilt, float focal, float centre, IntOf<F>& first,
                          IntOf<F>& last) {
      const F slope = lens.perspective ? lateral_m * shrink : F(0), middle = lens.perspective ? slope : lateral_m;
      const F reach =
          sqrt(max(fma(slope, slope, F(1.00001F)) - square(fma(-slope, axis.z, tilt)), F(0))) * radius_m * most_shrink;
      F low = middle - reach, high = middle + reach;
      if (lens.perspective && any(cut)) {
        const F left_m = lateral_m - radius_m, right_m = lateral_m + radius_m, least_shrink = lens.shrink(farthest_m);
        low = select(cut, left_m * select(left_m < 0.0F, most_shrink, least_shrink), low);
        high = select(cut, right_m * select(right_m > 0.0F, most_shrink, least_shrink), high);
      }
      first = floor_to_int(clamp(fma(low, F(focal), F(centre + 0.498F)), F(-1e6F), F(1e6F)));
      last = floor_to_int(clamp(fma(high, F(focal), F(centre - 0.498F)), F(-1e6F), F(1e6F)));
    };
    RectOf<IntOf<F>> rect;
    span(centre_m.x, axis.x, lens.focal.x, lens.centre.x, rect.x0, rect.x1);
    span(centre_m.y, axis.y, lens.focal.y, lens.centre.y, rect.y0, rect.y1);
    rect.y1 = select(farthest_m >= lens.near_m, rect.y1, IntOf<F>(-1));
    return rect.clipped_to(window);
  }

  SL_HD DiscSample<F> sample(const Lens& lens, const MaskOf<F>& active, const IntOf<F>& x, const IntOf<F>& y) const {
    // From the point of the ray at the centre's depth, so that small terms stay small.
    const Vec2<F> plane = lens.on_image_plane(x, y), slope = lens.perspective ? plane : Vec2<F>{};
    const F scale = lens.perspective ? centre_m.z : F(1);
    const F aside_x = fma(plane.x, scale, -centre_m.x), aside_y = fma(plane.y, scale, -centre_m.y);
    const F deeper_m =
        -fma(axis.x, aside_x, axis.y * aside_y) * reciprocal(fma(axis.x, slope.x, fma(axis.y, slope.y, axis.z)));
    const Vec3<F> offset_m{fma(slope.x, deeper_m, aside_x), fma(slope.y, deeper_m, aside_y), deeper_m};
    const F falloff = dot(offset_m, offset_m) * reciprocal(radius_m * radius_m), depth_m = centre_m.z + deeper_m;
    return {active && falloff <= 1.0F && lens.in_range(depth_m), x, y, depth_m, falloff};
  }

  /// Most discs are about a pixel wide, and for those exact bounds and a loop would cost more than the samples. If all
  /// the discs are that small, this gives put() an array of their samples and returns true.
  template <class Put>
  SL_HD bool draw_if_tiny(const Lens& lens, const Rect& window, const MaskOf<F>& active, const Put& put) const {
    const Vec2<F> centre = lens.project(centre_m);
    const F slope = lens.perspective ? max(abs(centre_m.x), abs(centre_m.y)) * lens.shrink(centre_m.z) : F(0);
    const F reach = square(radius_m * max(lens.focal.x, lens.focal.y)) * fma(slope, slope, F(1));
    const F nearest = lens.perspective ? square(max(centre_m.z - radius_m, F(0))) : F(1);
    if (!all_together(!active || reach < nearest * 0.99F)) return false;
    if (all_together(!active || reach < nearest * 0.2475F))
      return put(square_of_samples<1>(lens, window, active, centre)), true;
    return put(square_of_samples<2>(lens, window, active, centre)), true;
  }

 private:
  template <int Side>
  SL_HD std::array<DiscSample<F>, Side * Side> square_of_samples(const Lens& lens, const Rect& window,
                                                                 const MaskOf<F>& active, const Vec2<F>& centre) const {
    const IntOf<F> x = floor_to_int(centre.x - 0.5F * (Side - 1)), y = floor_to_int(centre.y - 0.5F * (Side - 1));
    std::array<DiscSample<F>, Side * Side> samples;  // NOLINT(*-member-init): the loop fills it.
    SL_UNROLL
    for (int i = 0; i < Side * Side; ++i)
      samples[i] = sample(lens, active && window.contains(x + i % Side, y + i / Side), x + i % Side, y + i / Side);
    return samples;
  }
};

/// One cluster of points, ready to become discs.
struct DiscCluster {
  PointPlanes<const Word> planes;
  Affine3f camera_from_offset;
  Mat3f for_normals;
  ClusterClip clip;
  float stretch, disc_scale, radius_m, bias;
  int count;  ///< Of the discs to draw, from the first.

  SL_HD explicit DiscCluster(const Draw& draw)
      : planes(*draw.cluster, draw.words),
        camera_from_offset(draw.camera_from_offset()),
        for_normals(transpose(draw.placement->asset_from_camera)),
        clip(draw.clip()),
        stretch(draw.placement->stretch),
        disc_scale(draw.appearance->point_size.disc_scale),
        radius_m(draw.appearance->point_size.radius_m),
        bias(draw.appearance->disc_bias),
        count(draw.cluster->count) {}

  /// As the pass selected it.
  SL_HD DiscCluster(const Pass& pass, const Draw& draw) : DiscCluster(draw) {
    count = selected_count(pass, draw);
    if (count < draw.cluster->count) disc_scale *= kSparseSpacing;
  }

  template <class Index, class F = FloatOf<Index>>
  SL_HD CameraDisc<F> disc(const Lens& lens, const Index& index) const {
    const IntOf<F> word = fetch(planes.discs(), index);
    const Vec3<F> point_m = cast<F>(camera_from_offset) * to_float(planes.offset(index));
    const Vec3<F> stored = normalize(cast<F>(for_normals) * planes.normal(word));
    const F own_radius_m = planes.radius_m(word) * stretch, radius = fma(own_radius_m, F(disc_scale), F(radius_m));
    const F side = with_sign_of(F(1), -(lens.perspective ? dot(stored, point_m) : stored.z));
    const Vec3<F> centre_m = fma(stored, fma(planes.lift(word), own_radius_m, side * radius * -bias), point_m);
    const MaskOf<F> lone = planes.is_lone(word);
    F drawn_m = select(lone, max(radius, lens.metres_per_pixel(centre_m.z) * kLoneRadiusPx), radius);
    // A disc of no size covers nothing.
    if (clip.cuts()) drawn_m = select(clip.keeps(to_float(planes.offset(index))), drawn_m, F(0));
    return {centre_m, stored * side, select(lone, Vec3<F>{F(0), F(0), F(-1)}, stored * side), drawn_m};
  }
};

}  // namespace scanlight
