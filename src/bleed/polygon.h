#pragma once

#include <array>

#include "math/fast.h"

namespace scanlight::bleed {

inline constexpr double kGolden = std::numbers::phi - 1;

/// Maps the unit square evenly to the weights of a triangle's second and third corners. `turn` wraps around.
inline Vec2f spread_weights(double share, double turn) {
  const double out = std::sqrt(share), across = turn - std::floor(turn);
  return {static_cast<float>(out * (1 - across)), static_cast<float>(out * across)};
}

/// What is left of a triangle inside a box.
struct Polygon {
  static constexpr int kMostCorners = 10;
  int count = 0;
  std::array<Vec3f, kMostCorners> corners;

  bool empty() const { return count < 3; }

  /// The parts where height(corner), which is linear, is negative and where it is not.
  template <class Height>
  std::array<Polygon, 2> split(const Height& height) const {
    std::array<Polygon, 2> parts;
    const auto add = [&](bool above, const Vec3f& corner) {
      if (Polygon& part = parts[above ? 1 : 0]; part.count < kMostCorners) part.corners[part.count++] = corner;
    };
    for (int i = 0, before = count - 1; i < count; before = i++) {
      const float from = height(corners[before]), to = height(corners[i]);
      if ((from >= 0) != (to >= 0)) {
        const Vec3f crossing = lerp(corners[before], corners[i], from / (from - to));
        add(false, crossing), add(true, crossing);
      }
      add(to >= 0, corners[i]);
    }
    return parts;
  }

  /// The part whose image under `place` lies between two corners.
  template <class Place>
  Polygon within(const Vec3f& low, const Vec3f& high, const Place& place) const {
    Polygon part = *this;
    for (int axis = 0; axis < 3; ++axis) {
      part = part.split([&](const Vec3f& corner) { return place(corner)[axis] - low[axis]; })[1];
      part = part.split([&](const Vec3f& corner) { return high[axis] - place(corner)[axis]; })[1];
    }
    return part;
  }
};

}  // namespace scanlight::bleed
