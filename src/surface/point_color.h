// The colour of a point under each colouring.
#pragma once

#include "format/point_planes.h"
#include "scene/pass.h"
#include "surface/level_color.h"

namespace scanlight {

/// Blue through green and yellow to red as t goes from 0 to 1, light enough throughout to show shading.
template <class F>
SL_HD Vec3<F> rainbow(const F& unbounded) {
  const F t = clamp(unbounded, F(0), F(1));
  const auto bump = [&](float middle, float width, float floor) {
    const F inside = max(F(1) - square((t - middle) * (1 / width)), F(0));
    return fma(inside * inside, F(0.96F - floor), F(floor));
  };
  return {bump(0.83F, 0.48F, 0.38F), bump(0.52F, 0.58F, 0.4F), bump(0.16F, 0.46F, 0.38F)};
}

/// The standard classes of LAS have their customary colours; the others get arbitrary, distinct ones.
template <class I>
SL_HD I class_color(const I& number) {
  constexpr int kBlueGreenRed[] = {0xA0A0A0, 0xB4B4B4, 0x4678A5, 0x78D296, 0x46AA50, 0x286E1E,
                                   0x3C5AE1, 0xC83CC8, 0x3CDCF0, 0xE18232, 0x5A4664, 0x555050};
  I color = (bit_field(number * 0x5BD1E9, 0, 24) & 0xBFBFBF) + 0x303030;
  SL_UNROLL
  for (int i = 0; i < 12; ++i) color = select(number == i, I(kBlueGreenRed[i]), color);
  return color;
}

/// Bytes of sRGB. `position_m()` gives the point in the camera's frame, if the colouring needs it.
template <class Index, class Position>
SL_HD IntOf<Index> point_color(const PointPlanes<const Word>& planes, const Draw& draw, const View& view,
                               const Index& point, const Position& position_m) {
  using F = FloatOf<Index>;
  const Appearance& appearance = *draw.appearance;
  if (appearance.shows_levels) return level_color(*draw.cluster);
  switch (appearance.colorize) {
    case Colorize::colors: return fetch(planes.colors(), point);
    case Colorize::classes: return class_color(shift_right(fetch(planes.colors(), point), 24));
    case Colorize::rainbow_height:
      return pack_bytes(rainbow(fma(dot(position_m(), cast<F>(view.up)), F(view.height_per_m), F(view.eye_height))));
    default: break;
  }
  const F level = (to_float(planes.intensity(select(in_use(point), indices(point), IntOf<Index>(0)))) -
                   appearance.lowest_intensity) *
                  appearance.intensity_scale;
  if (appearance.colorize == Colorize::rainbow_intensity) return pack_bytes(rainbow(level));
  // Not from black, or light would show no shape on the weakest returns.
  const F grey = fma(sqrt(clamp(level, F(0), F(1))), F(0.7F), F(0.3F));
  return pack_bytes(Vec3<F>{grey, grey, grey});
}

}  // namespace scanlight
