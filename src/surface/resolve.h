// From a visibility buffer to the G-buffer. A pass starts from the depths that earlier passes left and writes only the
// pixels that it wins, so pages need not outlive their pass.
#pragma once

#include "surface/mesh_surface.h"
#include "surface/point_surface.h"

namespace scanlight {

struct SurfaceTarget {
  GBuffer gbuffer;
  bool first_pass = true;  ///< The G-buffer holds nothing yet.

  template <class Index>
  SL_HD FloatOf<Index> earlier_depth_m(const Index& x, int y, int view) const {
    return first_pass ? FloatOf<Index>(kInfinity) : fetch(gbuffer.from(view, y).depth_m, x);
  }

  /// The same for pixels of a layer. That may have a guard band, in which the picture's edge repeats.
  template <class I>
  SL_HD FloatOf<I> depth_behind_m(const Extent& layer, const I& x, const I& y, int view) const {
    if (first_pass) return kInfinity;
    const Extent& own = gbuffer.extent;
    const int guard_px = (layer.width - own.width) / 2;
    return fetch(gbuffer.from(view, 0).depth_m,
                 clamp(y - guard_px, 0, own.height - 1) * own.width + clamp(x - guard_px, 0, own.width - 1));
  }
};

/// A pass that is drawn in waves starts with the first, and only after the last are its surfaces worked out.
struct PassSteps {
  bool start = true, finish = true;
};

template <Technique Primitive, class I>
SL_HD void put_surface(const Pass& pass, const Draw& draw, const Samples<I>& samples, const GBuffer& gbuffer) {
  const GBuffer picture = gbuffer.from(draw.placement->view, 0);
  if (picture.tag != nullptr) put(picture.tag, samples.y * picture.extent.width + samples.x, I(draw.appearance->label));
  if constexpr (Primitive == Technique::dots) {
    put_point_surface(pass, draw, samples, picture);
  } else {
    put_mesh_surface(pass, draw, samples, picture);
  }
}

struct StartVisibility {
  VisibilityBuffer visibility;
  SurfaceTarget target;

  SL_HD void operator()(int x, int y, int view) const {
    visibility.sink(view).keys[y * visibility.extent.width + x] =
        visibility_key(target.depth_behind_m(visibility.extent, x, y, view), 0);
  }
};

template <Technique Primitive>
struct Resolve {
  Pass pass;
  VisibilityBuffer visibility;
  GBuffer gbuffer;

  SL_HD void operator()(int x, int y, int view) const {
    const std::uint64_t key = visibility.sink(view).keys[y * visibility.extent.width + x];
    gbuffer.from(view, y).depth_m[x] = depth_of(key);
    const int identity = identity_of(key);
    if (identity == 0 || gbuffer.albedo == nullptr) return;
    put_surface<Primitive>(pass, pass.draw(candidate_of(identity)),
                           Samples<int>{x, y, bit_field(identity, 0, kPrimitiveBits), depth_of(key)}, gbuffer);
  }
};

}  // namespace scanlight
