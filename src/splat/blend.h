// Front-to-back blending of sorted splats over the surfaces, a lane per pixel.
#pragma once

#include "light/film.h"
#include "light/sky.h"
#include "splat/project.h"

namespace scanlight {

/// A pixel takes no more splats once it lets less than this through: a quarter of an 8-bit step.
inline constexpr float kLeastTransmittance = 1.0F / 1024;

template <class F>
struct BlendedPixel {
  Vec3<F> color;
  F transmittance = F(1);
  F surface_nearness = F(-kInfinity);
  F median_nearness = F(-kInfinity);  ///< Of the last splat met with half the light or more still passing.

  SL_HD MaskOf<F> open() const { return transmittance >= kLeastTransmittance; }

  /// `depth` is read only if WithDepth.
  template <bool WithDepth>
  SL_HD void add(const ProjectedSplat<float>& splat, const Vec3f& splat_color, const SplatDepth<float>& depth,
                 const F& x, const F& y) {
    const F dx = x - splat.x, dy = y - splat.y;
    const F u = fma(dx, F(splat.u_per_x), dy * splat.u_per_y), v = dy * splat.v_per_y;
    const F log2_alpha = fma(-u, u, fma(-v, v, F(splat.log2_opacity)));
    MaskOf<F> counts = log2_alpha >= kLeastLog2Alpha && open();
    if constexpr (WithDepth) {
      const F nearness = depth.nearness_at(dx, dy);
      counts = counts && nearness >= surface_nearness;
      median_nearness = select(counts && transmittance > 0.5F, nearness, median_nearness);
    }
    const F weight = select(counts, min(fast_exp2(log2_alpha), F(kMostAlpha)) * transmittance, F(0));
    color = fma(cast<F>(splat_color), weight, color);
    transmittance = transmittance - weight;
  }
};

/// What splats blend over, and where the result goes.
struct SplatTarget {
  Environment environment;
  Film surfaces;  ///< Lit, as display values; without pixels if only the background lies behind the splats.
  Film film;
  float* depth_m = nullptr;    ///< Null if neither wanted nor needed.
  bool over_surfaces = false;  ///< Then depth_m holds theirs.

  template <class Index>
  SL_HD FloatOf<Index> surface_nearness(const Lens& lens, const Index& x, int y, int view) const {
    return over_surfaces ? lens.nearness(fetch(depth_row(lens, y, view), x)) : FloatOf<Index>(-kInfinity);
  }

  template <class Index, class F>
  SL_HD void finish(const Pass& pass, const Index& x, int y, int view, const BlendedPixel<F>& pixel) const {
    if (film.pixels != nullptr) {
      const Vec3<F> behind =
          over_surfaces ? surfaces.at(x, y, view) : background(environment, pass.lens, pass.views[view], x, y);
      film.put(x, y, view, film.from_display(fma(behind, pixel.transmittance, pixel.color)));
    }
    if (depth_m != nullptr) {
      float* row = depth_row(pass.lens, y, view);
      const F behind_m = over_surfaces ? fetch(row, x) : F(kInfinity);
      put(row, x, select(pixel.transmittance <= 0.5F, pass.lens.nearness(pixel.median_nearness), behind_m));
    }
  }

 private:
  SL_HD float* depth_row(const Lens& lens, int y, int view) const {
    return depth_m + (std::int64_t{view} * lens.height + y) * lens.width;
  }
};

}  // namespace scanlight
