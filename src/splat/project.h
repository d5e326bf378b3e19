// Gaussians to ellipses on the screen (Zwicker et al. 2001; Kerbl et al. 2023), a lane per splat.
#pragma once

#include "format/splat_planes.h"
#include "light/sky.h"
#include "surface/level_color.h"

namespace scanlight {

inline constexpr float kMostAlpha = 0.99F;
inline constexpr float kLeastLog2Alpha = -7.994353F;  ///< 1 / 255

/// log2(alpha) = log2_opacity - (u_per_x * dx + u_per_y * dy)^2 - (v_per_y * dy)^2, at (dx, dy) from the centre. A sum
/// of squares does not cancel, as the usual quadratic form does along a needle.
template <class F>
struct alignas(alignof(F) > 16 ? alignof(F) : 16) ProjectedSplat {
  F x, y;  ///< With pixel centres at integers.
  F u_per_x, u_per_y, v_per_y, log2_opacity;
  IntOf<F> red_green, blue;  ///< Halves.

  /// By how much log2(alpha) falls to the rim of the splat. A block of pixels that it only grazes, with under 2.5 8-bit
  /// steps and under a 32nd of its peak, is left out: that is a tenth of the work.
  SL_HD F fall() const {
    return log2_opacity - clamp(log2_opacity - 5.0F, F(kLeastLog2Alpha), F(kLeastLog2Alpha + 1.3F));
  }

  /// Half the size of the box outside which alpha is negligible.
  SL_HD Vec2<F> reach_px() const {
    const F radius = sqrt(max(fall(), F(0))) * 1.001F;
    const F down = radius * reciprocal(v_per_y);
    return {sqrt(fma(u_per_y, u_per_y, v_per_y * v_per_y)) * down * reciprocal(u_per_x), down};
  }
  SL_HD RectOf<IntOf<F>> pixels(const Rect& window) const {
    const Vec2<F> reach = reach_px();
    const auto bounded = [](const F& value) { return floor_to_int(clamp(value, F(-1e6F), F(1e6F))); };
    return RectOf<IntOf<F>>{bounded(x - reach.x) + 1, bounded(y - reach.y) + 1, bounded(x + reach.x),
                            bounded(y + reach.y)}
        .clipped_to(window);
  }
  /// Whether alpha counts anywhere in a box of pixels. Its peak there lies on a side that faces the centre, or is the
  /// centre.
  SL_HD MaskOf<F> reaches(const RectOf<F>& box) const {
    const F left = box.x0 - x, right = box.x1 - x, top = box.y0 - y, bottom = box.y1 - y;
    const F dx = clamp(F(0), left, right), dy = clamp(F(0), top, bottom);
    const F ridge_slope = -(u_per_x * u_per_y) * reciprocal(fma(u_per_y, u_per_y, v_per_y * v_per_y));
    const F row_u = max(max(fma(left, u_per_x, dy * u_per_y), -fma(right, u_per_x, dy * u_per_y)), F(0));
    const F best_dy = clamp(dx * ridge_slope, top, bottom), column_u = fma(best_dy, u_per_y, dx * u_per_x);
    return min(fma(row_u, row_u, square(dy * v_per_y)), fma(column_u, column_u, square(best_dy * v_per_y))) <=
           fall() + 0.01F;
  }
  SL_HD Vec3<F> color() const {
    const Vec2<F> pair = unpack_halves(red_green);
    return {pair.x, pair.y, from_half(blue)};
  }
};

/// Where each pixel's ray meets the splat's peak: a plane through its centre, which for a flat splat is its own.
template <class F>
struct alignas(alignof(F) > 16 ? alignof(F) : 16) SplatDepth {
  F nearness, per_x, per_y;
  F most_change;  ///< Keeps the plane of an edge-on splat within the splat.

  template <class G>
  SL_HD G nearness_at(const G& dx, const G& dy) const {
    return clamp(fma(dx, G(per_x), dy * per_y), G(-most_change), G(most_change)) + nearness;
  }
  /// Towards the camera, from the plane's nearness `there` at a point of the image plane.
  SL_HD Vec3<F> normal(const Lens& lens, const Vec2<F>& plane, const F& there) const {
    const F x = per_x * lens.focal.x, y = per_y * lens.focal.y;
    return {-x, -y, lens.perspective ? fma(x, plane.x, fma(y, plane.y, -there)) : F(-1)};
  }
};

template <class F>
struct SplatProjection {
  MaskOf<F> visible;
  RectOf<IntOf<F>> pixels;
  F depth_m;  ///< Of the centre, which orders the splats.
  ProjectedSplat<F> splat;
  SplatDepth<F> depth;
};

/// One cluster of splats, ready to project.
struct alignas(16) SplatCluster {
  SplatPlanes<const Word> planes;
  Affine3f camera_from_offset;
  Mat3f camera_from_shape, asset_from_camera;
  float opacity_scale, filter, depth_bias;
  bool antialiased, revealing;
  int plain_color;  ///< Bytes that take the place of every colour, unless negative.
  ClusterClip clip;
  Vec3f reveal_centre_m;
  float reveal_phase, reveal_per_m;

  SL_HD explicit SplatCluster(const Draw& draw) : SplatCluster(draw, draw.appearance->splats) {}

  static constexpr int kMostPlanes = 8 + sh_word_count(kMaxShDegree);
  /// Those that project() reads, from the first.
  SL_HD int plane_count(bool with_color) const {
    return planes.code.planes + 5 + (with_color ? sh_word_count(planes.sh_degree) : 0);
  }

  template <class Index, class F = FloatOf<Index>>
  SL_HD SplatProjection<F> project(const Pass& pass, const Index& index, bool with_color, bool with_depth) const {
    const Lens& lens = pass.lens;
    const Vec3<F> position = planes.position(index), centre_m = cast<F>(camera_from_offset) * position;
    Mat3<F> rows = transpose(cast<F>(camera_from_shape) * planes.shape(index));
    F opacity = planes.opacity(index) * opacity_scale;
    if (clip.cuts()) opacity = select(clip.keeps(position), opacity, F(0));
    if (revealing) {
      const F behind = min(length(centre_m - cast<F>(reveal_centre_m)) * reveal_per_m, F(SplatLook::kRevealSpan));
      const F t = clamp(F(reveal_phase) - behind, F(0), F(1)), grown = t * t * fma(t, F(-2), F(3));
      // The filter would show a splat of no size, so it fades in too.
      rows = rows * grown, opacity = opacity * min(grown * 4.0F, F(1));
    }

    // The screen covariance is M M^T, where M, with the rows `across` and `down`, is the Jacobian times the shape.
    const F shrink = lens.shrink(centre_m.z);
    const Vec2f limit = lens.slope_limit();
    const Vec3<F> across =
        fma(rows.z, -clamp(centre_m.x * shrink, F(-limit.x), F(limit.x)), rows.x) * (shrink * lens.focal.x);
    const Vec3<F> down =
        fma(rows.z, -clamp(centre_m.y * shrink, F(-limit.y), F(limit.y)), rows.y) * (shrink * lens.focal.y);
    const F xx = dot(across, across), xy = dot(across, down), yy = dot(down, down);
    const Vec3<F> area = cross(across, down);
    const F bare_determinant = dot(area, area);
    const F determinant = fma(xx + yy + filter, F(filter), bare_determinant);
    if (antialiased) opacity = opacity * sqrt(bare_determinant * reciprocal(determinant));

    constexpr float kHalfLog2E = 0.72134752F;
    const F per_yy = reciprocal(yy + filter);
    const F u_per_x = sqrt(reciprocal(determinant * per_yy) * kHalfLog2E);
    const Vec2<F> pixel = lens.project(centre_m);
    SplatProjection<F> result;
    result.depth_m = centre_m.z;
    result.splat = {pixel.x - 0.5F,
                    pixel.y - 0.5F,
                    u_per_x,
                    -(xy * per_yy * u_per_x),
                    sqrt(per_yy * kHalfLog2E),
                    fast_log2(max(opacity, F(1e-6F)))};
    result.pixels = result.splat.pixels(pass.window);
    result.visible = in_use(index) && lens.in_range(centre_m.z) && result.splat.log2_opacity >= kLeastLog2Alpha &&
                     determinant < 1e36F && !result.pixels.empty();
    if (!any(result.visible)) return result;

    if (with_color) {
      Vec3<F> rgb = color(lens, index, centre_m);
      if (pass.environment.fog_per_m > 0) {
        rgb = srgb_from_linear(
            fogged(pass.environment, linear_from_srgb(rgb), lens.perspective ? length(centre_m) : centre_m.z));
      }
      result.splat.red_green = pack_halves(rgb.x, rgb.y);
      result.splat.blue = to_half(rgb.z);
    }
    if (with_depth) {
      // The regression of depth on screen position, kept finite for a needle.
      const F ridge = fma(xx + yy, F(1e-6F), F(1e-12F)), zx = dot(rows.z, across), zy = dot(rows.z, down);
      const F per_depth = lens.perspective ? shrink * shrink : F(1);
      const F scale = -per_depth * reciprocal(fma(xx + yy + ridge, ridge, bare_determinant));
      const F sunk_m = sqrt(dot(rows.x, rows.x) + dot(rows.y, rows.y) + dot(rows.z, rows.z)) * depth_bias;
      const F nearness = lens.nearness(centre_m.z + sunk_m), most_change = length(rows.z) * per_depth * kSplatReach;
      result.depth = {nearness, (zx * (yy + ridge) - zy * xy) * scale, (zy * (xx + ridge) - zx * xy) * scale,
                      lens.perspective ? min(most_change, nearness * 0.95F) : min(most_change, centre_m.z)};
    }
    return result;
  }

 private:
  SL_HD SplatCluster(const Draw& draw, const SplatLook& look)
      : planes(*draw.cluster, draw.words),
        camera_from_offset(draw.camera_from_offset()),
        camera_from_shape(draw.placement->camera_from_asset.linear * (draw.cluster->unit_m * look.scale)),
        asset_from_camera(draw.placement->asset_from_camera),
        opacity_scale(look.opacity),
        filter(look.filter),
        depth_bias(2 * draw.appearance->disc_bias),
        antialiased(look.antialiased),
        revealing(look.revealing()),
        plain_color(draw.appearance->shows_levels ? level_color(*draw.cluster) : -1),
        clip{draw.appearance->clip.is_on() ? &draw.appearance->clip : nullptr, draw.cluster},
        reveal_centre_m(draw.placement->camera_from_asset * look.reveal_centre_m),
        reveal_phase(look.reveal_phase),
        reveal_per_m(look.reveal_per_m / draw.placement->stretch) {
    planes.sh_degree = min(planes.sh_degree, look.most_degree);
  }

  template <class Index, class F>
  SL_HD Vec3<F> color(const Lens& lens, const Index& index, const Vec3<F>& centre_m) const {
    if (plain_color >= 0) return cast<F>(unpack_bytes(plain_color));
    Vec3<F> rgb = planes.base_color(index);
    if (planes.sh_degree > 0) {
      const Vec3<F> sight = lens.perspective ? centre_m : Vec3<F>{F(0), F(0), F(1)};
      rgb = rgb + planes.sh_sum(index, sh_basis(normalize(cast<F>(asset_from_camera) * sight)));
    }
    return min(max(rgb, Vec3<F>{}), Vec3<F>{F(65504), F(65504), F(65504)});
  }
};

}  // namespace scanlight
