#pragma once

#include "surface/gbuffer.h"
#include "surface/point_color.h"

namespace scanlight {

/// Writes what the winning points look like. `out` starts at their picture.
template <class I>
SL_HD void put_point_surface(const Pass& pass, const Draw& draw, const Samples<I>& samples, const GBuffer& out) {
  using F = FloatOf<I>;
  const PointPlanes<const Word> planes(*draw.cluster, draw.words);
  const I pixel = samples.y * out.extent.width + samples.x;
  const auto position_m = [&] { return pass.lens.position_m(samples.x, samples.y, samples.depth_m); };
  const I color = point_color(planes, draw, pass.views[draw.placement->view], samples.primitive, position_m);
  put(out.albedo, pixel, Albedo::pack_bytes(color, shading_for(draw.appearance->lighting)));
  if (draw.appearance->lighting == Lighting::unlit && out.tag == nullptr) return;

  const Vec3<F> normal = draw.placement->normal_in_camera(planes.normal(fetch(planes.discs(), samples.primitive)));
  const Vec3<F> direction = pass.lens.direction(pass.lens.on_image_plane(samples.x, samples.y));
  out.put_normal(pixel, select(dot(normal, direction) > 0.0F, -normal, normal));
}

}  // namespace scanlight
