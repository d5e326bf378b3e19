// Front-to-back blending of sorted splats over the surfaces, a lane per pixel.
#pragma once

#include "light/film.h"
#include "light/sky.h"
#include "splat/project.h"
#include "surface/gbuffer.h"

namespace scanlight {

/// A block of pixels takes no more splats once none of them lets this much through. That is less than one
/// splat ever does.
inline constexpr float kLeastTransmittance = 1.0F / 128;

template <class F>
struct BlendedPixel {
  Vec3<F> color;
  F transmittance = F(1);
  F surface_nearness = F(-kInfinity);
  F median_nearness = F(-kInfinity);  ///< Of the last splat met with half the light or more still passing.
  IntOf<F> median_slot = 0;

  SL_HD MaskOf<F> open() const { return transmittance >= kLeastTransmittance; }

  /// For a pixel that took no more: what it left out is likelier to look like what it took than like the background.
  SL_HD void close() { color = color * reciprocal(F(1) - transmittance), transmittance = F(0); }

  /// `depth` is read only if WithDepth.
  template <bool WithDepth>
  SL_HD void add(const ProjectedSplat<float>& splat, const Vec3f& splat_color, const SplatDepth<float>& depth, int slot,
                 const F& x, const F& y) {
    const F dx = x - splat.x, dy = y - splat.y;
    const F u = fma(dx, F(splat.u_per_x), dy * splat.u_per_y), v = dy * splat.v_per_y;
    const F log2_alpha = fma(-u, u, fma(-v, v, F(splat.log2_opacity)));
    MaskOf<F> counts = log2_alpha >= kLeastLog2Alpha;
    if constexpr (WithDepth) {
      const F nearness = depth.nearness_at(dx, dy);
      counts = counts && nearness >= surface_nearness;
      const MaskOf<F> before_median = counts && transmittance > 0.5F;
      median_nearness = select(before_median, nearness, median_nearness);
      median_slot = select(before_median, IntOf<F>(slot), median_slot);
    }
    const F weight = select(counts, min(fast_exp2(log2_alpha), F(kMostAlpha)) * transmittance, F(0));
    color = fma(cast<F>(splat_color), weight, color);
    transmittance = transmittance - weight;
  }
};

/// What splats blend over, and where the result goes.
struct SplatTarget {
  Film surfaces;  ///< Lit, as display values.
  Film film;
  GBuffer gbuffer;             ///< Without depths if they are neither wanted nor needed.
  bool over_surfaces = false;  ///< Then the G-buffer holds theirs; otherwise only the background lies behind.
  /// Empty unless the splats come in waves. The cells that a wave has finished hold minus the depth at which it ended.
  DepthPyramid finished;

  SL_HD bool is_finished(int x, int y, int view) const { return !finished.cells.empty() && cell_at(x, y, view) < 0; }
  SL_HD void mark_finished(const Pass& pass, int x, int y, int view) const {
    if (!finished.cells.empty()) cell_at(x, y, view) = -pass.wave.far_m;
  }
  SL_HD float& cell_at(int x, int y, int view) const {
    return finished.level(view, 0).at(x >> DepthPyramid::kPixelCellBits, y >> DepthPyramid::kPixelCellBits);
  }

  SL_HD bool with_depth() const { return gbuffer.depth_m != nullptr; }

  template <class Index>
  SL_HD FloatOf<Index> surface_nearness(const Lens& lens, const Index& x, int y, int view) const {
    return over_surfaces ? lens.nearness(fetch(gbuffer.from(view, y).depth_m, x)) : FloatOf<Index>(-kInfinity);
  }

  template <class Index, class F>
  SL_HD void finish(const Pass& pass, const SplatDepth<float>* depths, const Index& x, int y, int view,
                    const BlendedPixel<F>& pixel) const {
    if (film.pixels != nullptr) {
      const Vec3<F> behind =
          over_surfaces ? surfaces.at(x, y, view) : background(pass.environment, pass.lens, pass.views[view], x, y);
      film.put(x, y, view, film.from_display(fma(behind, pixel.transmittance, pixel.color)));
    }
    if (!with_depth()) return;
    const GBuffer row = gbuffer.from(view, y);
    const MaskOf<F> hit = pixel.transmittance <= 0.5F;
    put(row.depth_m, x,
        select(hit, pass.lens.nearness(pixel.median_nearness), over_surfaces ? fetch(row.depth_m, x) : F(kInfinity)));
    if (row.tag == nullptr) return;
    for_each_lane(hit && in_use(x), [&](int lane) {
      const int slot = lane_of(pixel.median_slot, lane), column = lane_of(indices(x), lane);
      const Appearance& appearance = *pass.draw(slot / kMaxClusterSize).appearance;
      // Shadows fade towards the pixels without a depth, or they would draw a jagged line along the outline.
      const float shade = appearance.lighting == Lighting::unlit ? 0 : 2 - 4 * lane_of(pixel.transmittance, lane);
      row.tag[column] = appearance.label | (quantize(shade, GBuffer::kSplatShadeSteps) << GBuffer::kSplatShadeShift);
      row.put_normal(column, depths[slot].normal(pass.lens, pass.lens.on_image_plane(column, y),
                                                 lane_of(pixel.median_nearness, lane)));
    });
  }
};

}  // namespace scanlight
