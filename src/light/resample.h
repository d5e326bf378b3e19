// From the pinhole picture of a facet to its window of a real camera's picture.
#pragma once

#include "light/picture_planes.h"
#include "sensor/lens.h"
#include "sensor/optics.h"

namespace scanlight {

/// Runs over the pixels of the window.
struct Resample {
  Optics<float> optics;
  Rect window;
  Lens lens;                      ///< The facet's.
  Affine3f facet_from_camera[2];  ///< As the window's top and bottom edges are exposed.
  bool has_parallax = false;      ///< Whether they have a translation.
  PicturePlanes from;             ///< Linear colour; depth, unless there is no parallax and colour alone is wanted.
  PicturePlanes to;

  template <class Index>
  SL_HD void operator()(const Index& x, int y, int view) const {
    using F = FloatOf<Index>;
    const Sight<F> sight = optics.sight(to_float(indices(x) + window.x0) + 0.5F, F(to_float(window.y0 + y) + 0.5F));
    const float phase = (to_float(y) + 0.5F) / to_float(window.height());
    const Affine3f &top = facet_from_camera[0], &bottom = facet_from_camera[1];
    const Mat3f turn{lerp(top.linear.x, bottom.linear.x, phase), lerp(top.linear.y, bottom.linear.y, phase),
                     lerp(top.linear.z, bottom.linear.z, phase)};
    const Vec3<F> eye_m = cast<F>(lerp(top.translation, bottom.translation, phase)),
                  way = cast<F>(turn) * sight.direction;
    const std::int64_t first = std::int64_t{view} * lens.width * lens.height;

    // A row that is exposed from elsewhere than the facet finds its surface by trying the depth where it last looked.
    Vec2<F> at = within(lens.project(way));
    F range_m = kInfinity;
    for (int tries = has_parallax ? 3 : from.depth_m != nullptr ? 1 : 0; tries > 0; --tries) {
      range_m = (depth_at(from.depth_m + first, at) - eye_m.z) * reciprocal(way.z);
      if (tries > 1) at = within(lens.project(fma(eye_m, reciprocal(max(range_m, F(lens.near_m))), way)));
    }
    const MaskOf<F> hit = sight.valid && range_m < kInfinity;

    const std::int64_t row =
        (std::int64_t{view} * to.film.extent.height + window.y0 + y) * to.film.extent.width + window.x0;
    if (to.range_m != nullptr) put(to.range_m + row, x, select(hit, range_m, F(kInfinity)));
    if (to.depth_m != nullptr) put(to.depth_m + row, x, select(hit, range_m * sight.direction.z, F(kInfinity)));
    if (to.film.pixels != nullptr) {
      const Vec3<F> color = select(sight.valid, color_at(from.film.row<float>(0, view), at), Vec3<F>{});
      Film film = to.film;
      film.pixels = static_cast<char*>(film.pixels) + window.x0 * 3 * (film.is_linear() ? sizeof(float) : 1);
      film.put(x, window.y0 + y, view, film.from_linear(color));
    }
    if (to.normals == nullptr && to.labels == nullptr && to.filled == nullptr && to.openness == nullptr) return;
    const IntOf<F> nearest = select(hit, floor_to_int(at.y) * lens.width + floor_to_int(at.x), IntOf<F>(-1));
    for_each_lane(in_use(x), [&](int lane) {
      const std::int64_t source = first + lane_of(nearest, lane), pixel = row + lane_of(indices(x), lane);
      if (to.labels != nullptr) to.labels[pixel] = source < first ? 0 : from.labels[source];
      if (to.filled != nullptr) to.filled[pixel] = source < first ? 0 : from.filled[source];
      if (to.openness != nullptr) to.openness[pixel] = source < first ? 1 : from.openness[source];
      for (int i = 0; i < 3 && to.normals != nullptr; ++i)
        to.normals[3 * pixel + i] = source < first ? 0 : from.normals[3 * source + i];
    });
  }

 private:
  /// Where there are neighbours on every side.
  template <class F>
  SL_HD Vec2<F> within(const Vec2<F>& at) const {
    return {clamp(at.x, F(1), F(to_float(lens.width) - 1.01F)), clamp(at.y, F(1), F(to_float(lens.height) - 1.01F))};
  }

  /// The nearest pixel's, continued along the gentler of the slopes to either side. That is exact on a plane, and
  /// invents nothing between two surfaces.
  template <class F>
  SL_HD F depth_at(const float* depths_m, const Vec2<F>& at) const {
    const IntOf<F> pixel = floor_to_int(at.y) * lens.width + floor_to_int(at.x);
    const F own = reciprocal(fetch(depths_m, pixel));
    const auto change = [&](int stride, const F& position) {
      const F before = own - reciprocal(fetch(depths_m, pixel - stride)),
              after = reciprocal(fetch(depths_m, pixel + stride)) - own;
      return clamp(before, min(after, F(0)), max(after, F(0))) * (position - floor(position) - 0.5F);
    };
    return reciprocal(max(own + change(1, at.x) + change(lens.width, at.y), own * 0.5F));
  }

  template <class F>
  SL_HD Vec3<F> color_at(const float* colors, const Vec2<F>& at) const {
    const F x = at.x - 0.5F, y = at.y - 0.5F;
    const IntOf<F> pixel = floor_to_int(y) * lens.width + floor_to_int(x);
    const auto tap = [&](int offset) {
      const std::array<F, 3> fields = fetch_fields<3>(colors, pixel + offset);
      return Vec3<F>{fields[0], fields[1], fields[2]};
    };
    const F across = x - floor(x);
    return lerp(lerp(tap(0), tap(1), across), lerp(tap(lens.width), tap(lens.width + 1), across), y - floor(y));
  }
};

/// Range from the depth of a plain lens. The two may be the same memory.
struct MeasureRange {
  Lens lens;
  const float* depth_m = nullptr;
  float* range_m = nullptr;

  template <class Index>
  SL_HD void operator()(const Index& x, int y, int view) const {
    const std::int64_t row = (std::int64_t{view} * lens.height + y) * lens.width;
    put(range_m + row, x,
        fetch(depth_m + row, x) * length(lens.direction(lens.on_image_plane(indices(x), IntOf<Index>(y)))));
  }
};

}  // namespace scanlight
