// Trilinear texture lookups.
#pragma once

#include "format/material_table.h"
#include "math/packing.h"

namespace scanlight {

/// Texture coordinates and how they change from one pixel to the next.
template <class F>
struct TexturePoint {
  Vec2<F> uv, per_x, per_y;
};

template <class F>
struct Texel {
  Vec3<F> rgb;
  F alpha;
};

template <class F>
SL_HD Texel<F> mix(const Texel<F>& a, const Texel<F>& b, const F& t) {
  return {lerp(a.rgb, b.rgb, t), lerp(a.alpha, b.alpha, t)};
}

/// The two texels around a coordinate, and the weight of the second.
template <class F>
struct TexelPair {
  IntOf<F> first, second;
  F weight;

  SL_HD TexelPair(const F& coordinate, const F& size, Wrap wrap) {
    F unit = coordinate;
    if (wrap == Wrap::repeat) unit = coordinate - floor(coordinate);
    if (wrap == Wrap::mirror) unit = abs(fma(floor(fma(coordinate, F(0.5F), F(0.5F))), F(-2), coordinate));
    const F position = fma(clamp(unit, F(0), F(1)), size, F(-0.5F)), below = floor(position), last = size - 1.0F;
    weight = position - below;
    first = round_to_int(select(below < 0.0F, wrap == Wrap::repeat ? last : F(0), below));
    second = round_to_int(select(below >= last, wrap == Wrap::repeat ? F(0) : last, below + 1.0F));
  }
};

/// With `Srgb`, texels are mixed as their squares, which is close to linear light at a tenth of the cost, and the
/// result is sRGB again. An even texture comes back exactly.
template <bool Srgb, class F>
SL_HD Texel<F> sample_texture(const Word* table, const TextureRecord& texture, const TexturePoint<F>& at) {
  using I = IntOf<F>;
  const auto width = static_cast<float>(texture.width), height = static_cast<float>(texture.height);
  const F across = square(at.per_x.x * width) + square(at.per_x.y * height);
  const F down = square(at.per_y.x * width) + square(at.per_y.y * height);
  // The level of the longer side would blur floors; this allows one level of aliasing along that side.
  const F footprint_squared = max(max(across, down) * 0.25F, min(across, down));
  const F level = min(fast_log2(max(footprint_squared, F(1))) * 0.5F, F(static_cast<float>(texture.levels - 1)));

  const auto bilinear = [&](const I& index) {
    const F scale = as_float((I(127) - index) << 23);
    const F columns = max(floor(scale * width), F(1));
    const TexelPair<F> x(at.uv.x, columns, texture.wrap_u),
        y(at.uv.y, max(floor(scale * height), F(1)), texture.wrap_v);
    const I start = fetch(texture.first_word, index);
    const auto row = [&](const I& row_index) {
      const auto texel = [&](const I& column) {
        const I word = fetch(table, start + row_index * round_to_int(columns) + column);
        const Vec3<F> rgb = unpack_bytes(word);
        return Texel<F>{Srgb ? rgb * rgb : rgb, to_float(shift_right(word, 24)) * (1.0F / 255)};
      };
      return mix(texel(x.first), texel(x.second), x.weight);
    };
    return mix(row(y.first), row(y.second), y.weight);
  };

  const I finer = floor_to_int(level);
  const F weight = level - to_float(finer);
  Texel<F> result = bilinear(finer);
  if (any(weight > 0.0F)) result = mix(result, bilinear(min(finer + 1, I(texture.levels - 1))), weight);
  if (Srgb) result.rgb = {sqrt(result.rgb.x), sqrt(result.rgb.y), sqrt(result.rgb.z)};
  return result;
}

}  // namespace scanlight
