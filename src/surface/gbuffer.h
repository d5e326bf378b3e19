// What each pixel's nearest surface is like, before light falls on it. A plane is written only where it is needed.
#pragma once

#include "exec/executor.h"
#include "math/packing.h"
#include "scanlight/settings.h"

namespace scanlight {

/// The first three are those of Lighting.
enum class Shading {
  unlit,
  shadowed,  ///< This and the rest have a normal.
  matte,
  glossy,  ///< Has a finish too.
};

SL_HD Shading shading_for(Lighting lighting) { return static_cast<Shading>(lighting); }

/// An sRGB colour in 10 bits a channel, scaled so that 8-bit values are exact, and the Shading in the top two bits.
struct Albedo {
  static constexpr float kSteps = 4 * 255;

  template <class F>
  SL_HD static IntOf<F> pack(const Vec3<F>& srgb, Shading shading) {
    return quantize(srgb.x, kSteps) | (quantize(srgb.y, kSteps) << 10) | (quantize(srgb.z, kSteps) << 20) |
           tag(shading);
  }
  template <class I>
  SL_HD static I pack_bytes(const I& rgb, Shading shading) {
    return ((rgb & 0xFF) << 2) | ((rgb & 0xFF00) << 4) | ((rgb & 0xFF0000) << 6) | tag(shading);
  }
  template <class I>
  SL_HD static Vec3<FloatOf<I>> srgb(const I& word) {
    return to_float(Vec3<I>{bit_field(word, 0, 10), bit_field(word, 10, 10), bit_field(word, 20, 10)}) * (1 / kSteps);
  }
  template <class I>
  SL_HD static MaskOf<I> at_least(const I& word, Shading shading) {
    return shift_right(word, 30) >= static_cast<int>(shading);
  }

 private:
  SL_HD static int tag(Shading shading) { return static_cast<int>(shading) << 30; }
};

template <class F>
struct Finish {
  Vec3<F> emission;
  F metallic, roughness;
};

/// The pictures of a batch lie one after another. A pixel with nothing in it has infinite depth and nothing else.
struct GBuffer {
  static constexpr int kNormalBits = 16;
  Extent extent;
  float* depth_m = nullptr;
  std::uint32_t* albedo = nullptr;  ///< Null if only depth is wanted.
  std::uint32_t* normal = nullptr;  ///< In the camera's frame, facing it.
  std::uint32_t* finish[2] = {};
  /// The label, and the flags below. Null unless wanted; if it is there, unlit surfaces have normals too.
  std::uint32_t* tag = nullptr;
  static constexpr int kLabelBits = 16, kFilled = 1 << kLabelBits;
  /// The tag's top byte: how much of a shadow the splats in this pixel take, in 127 steps.
  static constexpr int kSplatShadeShift = 24, kSplatShadeSteps = 127;

  /// The same planes, starting at a row of one picture.
  SL_HD GBuffer from(int view, int y) const { return beside((std::int64_t{view} * extent.height + y) * extent.width); }
  SL_HD GBuffer beside(std::int64_t first) const {
    const auto shifted = [&](auto* plane) { return plane == nullptr ? plane : plane + first; };
    return {extent,      shifted(depth_m), shifted(albedo), shifted(normal), {shifted(finish[0]), shifted(finish[1])},
            shifted(tag)};
  }

  template <class Index>
  SL_HD void put_normal(const Index& pixel, const Vec3<FloatOf<Index>>& value) const {
    put(normal, pixel, pack_direction<kNormalBits>(value));
  }
  template <class Index>
  SL_HD Vec3<FloatOf<Index>> normal_at(const Index& pixel) const {
    return normalize(unpack_direction<kNormalBits>(fetch(normal, pixel)));
  }

  template <class Index>
  SL_HD void put_finish(const Index& pixel, const Finish<FloatOf<Index>>& value) const {
    using F = FloatOf<Index>;
    const Vec3<F> emission = min(value.emission, Vec3<F>{F(65504), F(65504), F(65504)});
    put(finish[0], pixel, pack_halves(emission.x, emission.y));
    put(finish[1], pixel,
        to_half(emission.z) | (quantize(value.metallic, 255) << 16) | (quantize(value.roughness, 255) << 24));
  }
  template <class Index>
  SL_HD Finish<FloatOf<Index>> finish_at(const Index& pixel) const {
    const auto red_green = unpack_halves(fetch(finish[0], pixel));
    const auto rest = fetch(finish[1], pixel);
    return {{red_green.x, red_green.y, from_half(rest)},
            to_float(bit_field(rest, 16, 8)) * (1.0F / 255),
            to_float(shift_right(rest, 24)) * (1.0F / 255)};
  }
};

/// Marks every pixel as empty.
struct ClearDepth {
  GBuffer gbuffer;

  template <class Index>
  SL_HD void operator()(const Index& x, int y, int view) const {
    put(gbuffer.from(view, y).depth_m, x, FloatOf<Index>(kInfinity));
  }
};

/// Pixels of one picture that primitives of one cluster have won.
template <class I>
struct Samples {
  I x, y, primitive;
  FloatOf<I> depth_m;
};

}  // namespace scanlight
