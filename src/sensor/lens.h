// Pinhole and orthographic cameras, in OpenCV's axes, with pixel centres at half-integers.
#pragma once

#include "math/affine.h"
#include "math/lanes.h"
#include "math/rect.h"

namespace scanlight {

/// A box in the camera's frame, grown by a margin.
struct CameraBox {
  Vec3f centre_m;
  Mat3f half_axes_m;
  float margin_m = 0;
};

/// The pixels and depths that something may cover; `rect` is empty if it is out of view.
struct Footprint {
  Rect rect;
  float near_m = 0, far_m = 0;
};

struct Lens {
  int width = 0, height = 0;
  Vec2f focal;   ///< Pixels per radian at the centre of a pinhole's picture; pixels per metre if orthographic.
  Vec2f centre;  ///< The principal point.
  float near_m = 0, far_m = kInfinity;
  bool perspective = true;

  SL_HD Rect picture() const { return {0, 0, width - 1, height - 1}; }

  /// The same view with `factor` times as many pixels each way.
  Lens scaled(int factor) const {
    const auto s = static_cast<float>(factor);
    return {width * factor, height * factor, {focal.x * s, focal.y * s}, {centre.x * s, centre.y * s}, near_m,
            far_m,          perspective};
  }

  /// The same view with `pixels` more on every side.
  Lens widened(int pixels) const {
    Lens wider = *this;
    wider.width += 2 * pixels, wider.height += 2 * pixels;
    wider.centre = {centre.x + static_cast<float>(pixels), centre.y + static_cast<float>(pixels)};
    return wider;
  }

  /// How much smaller things look at a depth.
  template <class F>
  SL_HD F shrink(const F& depth_m) const {
    return perspective ? reciprocal(depth_m) : F(1);
  }
  template <class F>
  SL_HD F metres_per_pixel(const F& depth_m) const {
    return (perspective ? max(depth_m, F(near_m)) : F(1)) * reciprocal(max(focal.x, focal.y));
  }
  template <class F>
  SL_HD MaskOf<F> in_range(const F& depth_m) const {
    return depth_m >= near_m && depth_m <= far_m;
  }

  template <class F>
  SL_HD Vec2<F> project(const Vec3<F>& point_m) const {
    const F s = shrink(point_m.z);
    return {fma(point_m.x * focal.x, s, F(centre.x)), fma(point_m.y * focal.y, s, F(centre.y))};
  }

  /// A pixel's centre on the plane z = 1, or if orthographic on any plane of constant depth.
  template <class I>
  SL_HD Vec2<FloatOf<I>> on_image_plane(const I& x, const I& y) const {
    return {(to_float(x) + (0.5F - centre.x)) * reciprocal(focal.x),
            (to_float(y) + (0.5F - centre.y)) * reciprocal(focal.y)};
  }
  template <class F>
  SL_HD Vec3<F> unproject(const Vec2<F>& plane, const F& depth_m) const {
    return perspective ? Vec3<F>{plane.x * depth_m, plane.y * depth_m, depth_m} : Vec3<F>{plane.x, plane.y, depth_m};
  }
  template <class I>
  SL_HD Vec3<FloatOf<I>> position_m(const I& x, const I& y, const FloatOf<I>& depth_m) const {
    return unproject(on_image_plane(x, y), depth_m);
  }
  /// Of the ray through a point of the image plane, scaled to z = 1.
  template <class F>
  SL_HD Vec3<F> direction(const Vec2<F>& plane) const {
    return perspective ? Vec3<F>{plane.x, plane.y, F(1)} : Vec3<F>{F(0), F(0), F(1)};
  }

  /// A measure that grows towards the camera and is linear across the picture of any plane. It is its own inverse.
  template <class F>
  SL_HD F nearness(const F& depth_m) const {
    return perspective ? reciprocal(depth_m) : -depth_m;
  }

  /// The slopes x / z and y / z at which a splat's projection stops stretching: 30% beyond the picture, as in 3DGS.
  SL_HD Vec2f slope_limit() const {
    if (!perspective) return {};
    return {(max(centre.x, width - centre.x) + 0.15F * width) * reciprocal(focal.x),
            (max(centre.y, height - centre.y) + 0.15F * height) * reciprocal(focal.y)};
  }

  /// Whether no plane cuts what has this footprint. One that touches the window's edge may have been cut there.
  SL_HD bool sees_all_of(const Footprint& footprint, const Rect& window) const {
    const Rect& rect = footprint.rect;
    return !rect.empty() && rect.x0 > window.x0 && rect.y0 > window.y0 && rect.x1 < window.x1 && rect.y1 < window.y1 &&
           in_range(footprint.near_m) && in_range(footprint.far_m);
  }

  /// The same as bound() gives.
  SL_HD static float nearest_m(const CameraBox& box) { return box.centre_m.z - half_depth_m(box); }

  /// Conservative, rounding included.
  SL_HD Footprint bound(const CameraBox& box, float margin_px) const {
    const Mat3f rows = transpose(box.half_axes_m);
    const float margin_m = margin_with_slack_m(box);
    Footprint footprint{{}, nearest_m(box), box.centre_m.z + half_depth_m(box)};
    if (footprint.far_m < near_m || footprint.near_m > far_m) return footprint;

    const Vec2f limit = slope_limit();
    const Side across{box.centre_m.x, box.centre_m.z, rows.x, rows.z, margin_m, limit.x};
    const Side down{box.centre_m.y, box.centre_m.z, rows.y, rows.z, margin_m, limit.y};
    margin_px += 0.01F;
    Rect& rect = footprint.rect;
    bound_side(across, footprint.near_m, focal.x, centre.x, width, margin_px, rect.x0, rect.x1);
    bound_side(down, footprint.near_m, focal.y, centre.y, height, margin_px, rect.y0, rect.y1);
    return footprint;
  }

 private:
  SL_HD static float sum_abs(const Vec3f& v) { return abs(v.x) + abs(v.y) + abs(v.z); }
  SL_HD static float margin_with_slack_m(const CameraBox& box) {
    const Mat3f& axes = box.half_axes_m;
    return box.margin_m + 1e-6F * (sum_abs(box.centre_m) + sum_abs(axes.x) + sum_abs(axes.y) + sum_abs(axes.z));
  }
  SL_HD static float half_depth_m(const CameraBox& box) {
    return sum_abs(transpose(box.half_axes_m).z) + margin_with_slack_m(box);
  }

  /// A box seen along one axis of the picture.
  struct Side {
    float lateral_m, depth_m;
    Vec3f half_lateral_m, half_depth_m;
    float margin_m, slope_limit;

    /// How far `lateral - slope * depth` varies from its value at the centre. 1 + s^2 / 2 bounds sqrt(1 + s^2).
    SL_HD float reach_m(float slope) const {
      const float steepest = max(abs(slope), slope_limit);
      return sum_abs(fma(half_depth_m, -slope, half_lateral_m)) +
             margin_m * min(fma(steepest, steepest * 0.5F, 1.0F), 1 + steepest);
    }
  };

  SL_HD void bound_side(const Side& side, float closest_m, float focal_px, float centre_px, int size, float margin_px,
                        int& first, int& last) const {
    float low = 0, high = static_cast<float>(size);
    if (!perspective || closest_m > 0) {
      const float middle = side.lateral_m * shrink(side.depth_m);
      const float reach = side.reach_m(perspective ? middle : 0) * shrink(closest_m);
      low = fma(middle - reach, focal_px, centre_px - margin_px);
      high = fma(middle + reach, focal_px, centre_px + margin_px);
    }
    // That range says little about a box that is close for its size; the frustum's two planes say more.
    if (perspective && closest_m < 0.5F * abs(side.depth_m)) {
      const float before = (-margin_px - centre_px) / focal_px, after = (size + margin_px - centre_px) / focal_px;
      if (side.lateral_m - before * side.depth_m + side.reach_m(before) < 0) return;
      if (side.lateral_m - after * side.depth_m - side.reach_m(after) > 0) return;
    }
    first = floor_to_int(clamp(low, 0.0F, static_cast<float>(size)));
    last = floor_to_int(clamp(high, -1.0F, static_cast<float>(size - 1)));
  }
};

}  // namespace scanlight
