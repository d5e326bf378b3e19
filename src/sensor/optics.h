// Which way each pixel of a real camera looks, and the reverse: OpenCV's radial-tangential and fisheye (Kannala and
// Brandt 2006) models, and panoramas.
#pragma once

#include "math/lanes.h"
#include "scanlight/camera.h"

namespace scanlight {

template <class F>
struct Sight {
  Vec3<F> direction;  ///< Of unit length. Where it is not valid, the nearest that is.
  MaskOf<F> valid;
};

/// T is float in kernels and double on the host. It is not for orthographic cameras.
template <class T>
struct Optics {
  Projection projection = Projection::pinhole;
  Vec2<T> focal, centre;
  T k[8] = {};  ///< As Camera::distortion.
  T limit = 0;  ///< The slope, or a fisheye's angle, beyond which the model folds back on itself.

  /// `x` and `y` are in pixels from the picture's corner.
  template <class F>
  SL_HD Sight<F> sight(const F& x, const F& y) const {
    const Vec2<F> seen{(x - centre.x) * (1 / focal.x), (y - centre.y) * (1 / focal.y)};
    if (projection == Projection::pinhole) return undistort(seen);
    if (projection == Projection::fisheye) return unbend(seen);
    const Vec2<F> around = sine_and_cosine(seen.x), down = sine_and_cosine(seen.y);
    return {{around.x * down.y, down.x, around.y * down.y}, abs(seen.x) < T(3.15) && abs(seen.y) < T(1.58)};
  }

  /// A pinhole's radial factor, and its derivative by the squared slope.
  template <class F>
  SL_HD Vec2<F> radial(const F& r2) const {
    const F above = fma(fma(fma(F(k[4]), r2, F(k[1])), r2, F(k[0])), r2, F(1));
    const F above_rate = fma(fma(F(3 * k[4]), r2, F(2 * k[1])), r2, F(k[0]));
    if (k[5] == 0 && k[6] == 0 && k[7] == 0) return {above, above_rate};
    const F per_below = F(1) / fma(fma(fma(F(k[7]), r2, F(k[6])), r2, F(k[5])), r2, F(1));
    const F below_rate = fma(fma(F(3 * k[7]), r2, F(2 * k[6])), r2, F(k[5]));
    return {above * per_below, (above_rate - above * per_below * below_rate) * per_below};
  }
  template <class F>
  SL_HD Vec2<F> distort(const Vec2<F>& p, const F& factor) const {
    const F r2 = fma(p.x, p.x, p.y * p.y), twice = p.x * p.y * T(2);
    return {fma(p.x, factor, fma(twice, F(k[2]), fma(p.x * p.x, F(2), r2) * k[3])),
            fma(p.y, factor, fma(twice, F(k[3]), fma(p.y * p.y, F(2), r2) * k[2]))};
  }

  /// A fisheye's radius at an angle from its axis, and the derivative.
  template <class F>
  SL_HD Vec2<F> bend(const F& angle) const {
    const F a2 = angle * angle;
    return {angle * fma(fma(fma(fma(F(k[3]), a2, F(k[2])), a2, F(k[1])), a2, F(k[0])), a2, F(1)),
            fma(fma(fma(fma(F(9 * k[3]), a2, F(7 * k[2])), a2, F(5 * k[1])), a2, F(3 * k[0])), a2, F(1))};
  }

 private:
  static constexpr int kMostSteps = 24;
  static constexpr T kTolerance = sizeof(T) == 4 ? 1e-6 : 1e-13;

  /// By the series of the half angle, for up to half a turn.
  template <class F>
  SL_HD static Vec2<F> sine_and_cosine(const F& angle) {
    const F half = clamp(angle, F(T(-3.2)), F(T(3.2))) * T(0.5), h2 = half * half;
    F sine = T(1), cosine = T(1);
    SL_UNROLL
    for (int n = sizeof(T) == 4 ? 12 : 20; n > 0; n -= 2) {
      sine = fma(sine * h2, F(T(-1) / T(n * (n + 1))), F(1));
      cosine = fma(cosine * h2, F(T(-1) / T(n * (n - 1))), F(1));
    }
    sine = sine * half;
    return {sine * cosine * T(2), cosine * cosine - sine * sine};
  }

  /// Newton's method, kept within the limit.
  template <class F>
  SL_HD Sight<F> undistort(const Vec2<F>& seen) const {
    const auto radius_of = [](const Vec2<F>& v) { return sqrt(fma(v.x, v.x, fma(v.y, v.y, F(T(1e-30))))); };
    const auto scaled = [](const Vec2<F>& v, const F& s) { return Vec2<F>{v.x * s, v.y * s}; };
    const F seen_radius = radius_of(seen);
    Vec2<F> p = scaled(seen, min(F(T(0.7) * limit) / seen_radius, F(1)));
    MaskOf<F> valid = F(0) > T(0);
    for (int step = 0; step < kMostSteps; ++step) {
      const F r2 = fma(p.x, p.x, p.y * p.y);
      const Vec2<F> factor = radial(r2), shown = distort(p, factor.x), miss{shown.x - seen.x, shown.y - seen.y};
      valid = abs(miss.x) + abs(miss.y) <= fma(seen_radius, F(kTolerance), F(kTolerance));
      if (all(valid)) break;
      const F rate = factor.y * T(2);
      const F xx = factor.x + rate * p.x * p.x + p.y * (2 * k[2]) + p.x * (6 * k[3]);
      const F yy = factor.x + rate * p.y * p.y + p.y * (6 * k[2]) + p.x * (2 * k[3]);
      const F xy = rate * p.x * p.y + p.x * (2 * k[2]) + p.y * (2 * k[3]);
      const F scale = select(valid, F(0), F(1) / max(xx * yy - xy * xy, F(T(1e-6))));
      p = {p.x - (yy * miss.x - xy * miss.y) * scale, p.y - (xx * miss.y - xy * miss.x) * scale};
      if (const F radius = radius_of(p); any(radius > limit))
        p = scaled(p, select(radius > limit, (sqrt(r2) + limit) * T(0.5) / radius, F(1)));
    }
    const Vec2<F> edge = scaled(seen, F(limit) / seen_radius);
    return {normalize(Vec3<F>{select(valid, p.x, edge.x), select(valid, p.y, edge.y), F(1)}), valid};
  }

  template <class F>
  SL_HD Sight<F> unbend(const Vec2<F>& seen) const {
    const F radius = sqrt(fma(seen.x, seen.x, fma(seen.y, seen.y, F(T(1e-30)))));
    const MaskOf<F> valid = radius <= bend(limit).x;
    F angle = select(valid, min(radius, F(T(0.9) * limit)), F(limit));
    for (int step = 0; step < kMostSteps; ++step) {
      const Vec2<F> shown = bend(angle);
      const MaskOf<F> done = !valid || abs(shown.x - radius) <= kTolerance;
      if (all(done)) break;
      const F next = angle - (shown.x - radius) / max(shown.y, F(T(1e-6)));
      angle = select(done, angle, clamp(next, angle * T(0.5), (angle + limit) * T(0.5)));
    }
    const Vec2<F> turn = sine_and_cosine(angle);
    const F scale = turn.x / radius;
    return {{seen.x * scale, seen.y * scale, turn.y}, valid};
  }
};

Optics<double> optics_of(const Camera& camera);
Optics<float> narrowed(const Optics<double>& optics);

/// In pixels; not a number if the lens cannot show that direction.
Vec2<double> project(const Optics<double>& optics, const Vec3d& point);

}  // namespace scanlight
