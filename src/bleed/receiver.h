// Kernels over receivers run on rows of neighbours, a lane each, whose rays and walks then mostly agree.
#pragma once

#include "bleed/field.h"
#include "exec/executor.h"

namespace scanlight::bleed {

inline constexpr int kRowSize = kWarpSize;

template <class F>
struct Receiver {
  using I = IntOf<F>;
  I index, surfel;
  MaskOf<F> exists;  ///< The spare lanes of the last row repeat the last receiver.
  Vec3<F> position_m, normal;
  F lift_m;
  Vec2<F> jitter;

  template <class Index>
  SL_HD Receiver(const Field& field, const Index& x, int row) {
    const auto count = static_cast<int>(field.receivers.size);
    exists = indices(x) + row * kRowSize < count;
    index = min(indices(x) + row * kRowSize, I(count - 1));
    surfel = fetch_member<int>(field.receivers, 0, index);
    position_m = fetch_vector(field.surfels, offsetof(Surfel, position_m), surfel);
    normal = fetch_vector(field.surfels, offsetof(Surfel, normal), surfel);
    lift_m = fetch_member<float>(field.surfels, offsetof(Surfel, lift_m), surfel);
    const I bits = fetch_member<int>(field.surfels, offsetof(Surfel, jitter), surfel);
    jitter = {to_float(bit_field(bits, 0, 16)) * 0x1p-16F, to_float(shift_right(bits, 16)) * 0x1p-16F};
  }

  SL_HD Vec3<F> normal_of(int side) const { return side == 0 ? normal : -normal; }
  /// Where rays start on the side that `along_normal` has the sign of.
  SL_HD Vec3<F> origin_m(const F& along_normal) const {
    return fma(normal, with_sign_of(lift_m, along_normal), position_m);
  }

  /// Sets sides[2 * index + side] to value(lane).
  template <class T, class Value>
  SL_HD void store(const Span<T>& sides, int side, const Value& value) const {
    for_each_lane(exists, [&](int lane) { sides[kSides * lane_of(index, lane) + side] = value(lane); });
  }
  SL_HD void store_light(const Span<StoredLight>& sides, int side, const SideLight<F>& light) const {
    store(sides, side, [&](int lane) {
      return StoredLight{lane_of(light.light, lane), lane_of(light.openness, lane), lane_of(light.gradient, lane)};
    });
  }
};

/// Sums over the directions of a cube map or of lamps, for both sides of a receiver.
template <class F>
struct SideSums {
  Vec3<F> light[kSides], moment[kSides];
  F weight[kSides] = {};

  /// `cosine` is signed. `share` times its magnitude weighs the sample, and `share` times `direction` its gradient.
  SL_HD void add(const Vec3<F>& radiance, const F& cosine, const F& share) {
    const F weights[kSides] = {max(cosine, F(0)) * share, max(-cosine, F(0)) * share};
    SL_UNROLL
    for (int side = 0; side < kSides; ++side) {
      light[side] = fma(radiance, weights[side], light[side]);
      weight[side] = weight[side] + weights[side];
    }
  }
  SL_HD void add_moment(const Vec3<F>& radiance, const F& cosine, const F& share, const Vec3<F>& direction) {
    const F amount = brightness(radiance) * share;
    moment[0] = fma(direction, select(cosine > 0.0F, amount, F(0)), moment[0]);
    moment[1] = fma(direction, select(cosine < 0.0F, amount, F(0)), moment[1]);
  }

  SL_HD SideLight<F> times(int side, const Vec3<F>& normal, const F& scale) const {
    return {light[side] * scale, F(0), fma(normal, -dot(moment[side], normal), moment[side]) * scale};
  }
  /// Dividing by the weights, and not by pi, keeps even light exactly even.
  SL_HD SideLight<F> mean(int side, const Vec3<F>& normal) const {
    return times(side, normal, reciprocal(max(weight[side], F(1e-20F))));
  }
};

/// What kernels over receivers have in common.
struct OverReceivers {
  static constexpr int kPixelsPerTask = 2 * kRowSize;
};

}  // namespace scanlight::bleed
