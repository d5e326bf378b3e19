// The tables that ray kernels read. A sweep's own frame has the world's axes and starts at its sensor, so that float32
// is precise where it matters.
#pragma once

#include "exec/span.h"
#include "trace/echo.h"
#include "trace/traced_page.h"

namespace scanlight {

/// Motion over a sweep is this many poses, evenly spaced in time and joined by straight lines.
inline constexpr int kMotionKeys = 33;
inline constexpr int kStill = -1;

/// A beam that diverges is its axis and a ring of six rays.
inline constexpr int kBeamSamples = 7;

/// Rays in the sensor's frame, as planes of rows in the executor's memory. A sweep takes `columns` of each row.
struct RayTable {
  int rows = 0, columns = 0, row_stride = 0;
  const float* directions[3] = {};  ///< Of unit length.
  const float* origins_m[3] = {};   ///< Null if all are zero.
  const float* phases = nullptr;    ///< When each fires, 0 to 1; rows of just `columns`. Null if all are zero.
};

struct SweepRecord {
  Mat3f sweep_from_sensor;
  int first_key = kStill;  ///< Of sweep_from_sensor.
  int first_ray = 0;       ///< In the planes of directions and origins.
  int first_node = 0, first_page = 0;
  std::uint32_t seed = 0;
};

/// One object as one sweep sees it. Its own frame starts at the anchor, and is in the units of its traced pages.
struct Target {
  Vec3l anchor;
  Affine3f own_from_sweep;
  Vec3f step;              ///< Of the grid.
  int first_key = kStill;  ///< Of the map from where it is to where it was as the sweep started.
  int label = 0;
  const Word* materials = nullptr;  ///< Null unless its triangles have coats.
  bool keeps_angles = true;
  ClipRegion<float> clip;  ///< For triangles, in steps from the anchor.
};

struct TargetPage {
  const Word* words = nullptr;
  int target = 0;
  int use = 0;  ///< The host's number for it.
};

template <class F>
struct Ray {
  Vec3<F> origin, direction;
  F phase;
};

/// Two unit vectors at right angles to the unit vector n and to each other (Duff et al. 2017).
template <class F>
SL_HD std::array<Vec3<F>, 2> across(const Vec3<F>& n) {
  const F sign = with_sign_of(F(1), n.z), a = -reciprocal(sign + n.z), b = n.x * n.y * a;
  return {{{fma(sign * n.x * n.x, a, F(1)), sign * b, -sign * n.x}, {b, fma(n.y * n.y, a, sign), -n.y}}};
}

/// Pages of one kind that are in the executor's memory together, for a batch of sweeps. Kernels run over the columns,
/// and over the rows of every sample of every sweep.
struct RayPass {
  RayTable rays;
  int samples = 1;
  float spread = 0;  ///< The tangent of the angle from a beam's axis to its ring.
  float near_m = 0, far_m = 0;
  Span<const SweepRecord> sweeps;
  Span<const Affine3f> keys;
  Span<const Target> targets;
  Span<const Node> nodes;  ///< For each sweep, a tree over its pages.
  Span<const TargetPage> pages;

  SL_HD const SweepRecord& sweep_of(int y) const { return sweeps[y / (rays.rows * samples)]; }

  /// In the sweep's frame.
  template <class Index, class F = FloatOf<Index>>
  SL_HD Ray<F> ray(const SweepRecord& sweep, const Index& x, int y) const {
    const int row = y % rays.rows, first = sweep.first_ray + row * rays.row_stride;
    const auto vector = [&](const float* const* planes) {
      return Vec3<F>{fetch(planes[0] + first, x), fetch(planes[1] + first, x), fetch(planes[2] + first, x)};
    };
    Ray<F> ray{rays.origins_m[0] == nullptr ? Vec3<F>{} : vector(rays.origins_m), vector(rays.directions),
               keys.empty() || rays.phases == nullptr ? F(0) : fetch(rays.phases + row * rays.columns, x)};
    if (const int sample = samples == 1 ? 0 : y / rays.rows % samples; sample > 0) {
      const float side = sample > 3 ? -spread : spread;
      const float u = sample % 3 == 0 ? 1.0F : 0.5F, v = sample % 3 == 0   ? 0.0F
                                                         : sample % 3 == 1 ? 0.8660254F
                                                                           : -0.8660254F;
      const Vec3<F> left = normalize(Vec3<F>{-ray.direction.y, ray.direction.x + 1e-12F, F(0)});
      ray.direction = fma(left, F(side * u), fma(cross(ray.direction, left), F(side * v), ray.direction));
    }
    ray = sweep.first_key == kStill ? mapped(Affine<F>{cast<F>(sweep.sweep_from_sensor), {}}, ray)
                                    : moved(sweep.first_key, ray);
    ray.direction = normalize(ray.direction);
    return ray;
  }

  template <class F>
  SL_HD Ray<F> in_frame_of(const Target& target, const Ray<F>& ray) const {
    return mapped(cast<F>(target.own_from_sweep), target.first_key == kStill ? ray : moved(target.first_key, ray));
  }

  /// Calls visit(TargetPage) for the pages whose bounds the ray meets before `far`, which that may lower.
  template <class F, class Visit>
  SL_HD void for_each_page(const SweepRecord& sweep, const Ray<F>& ray, const F& near, const F& far,
                           const Visit& visit) const {
    descend<false>(&nodes[sweep.first_node], ray.origin, ray.direction, rounding_of(ray.origin), near, far,
                   [&](int first, int /*count*/) { visit(pages[sweep.first_page + first]); });
  }

 private:
  template <class F>
  SL_HD static Ray<F> mapped(const Affine<F>& map, const Ray<F>& ray) {
    return {map * ray.origin, map.linear * ray.direction, ray.phase};
  }

  template <class F>
  SL_HD Ray<F> moved(int first_key, const Ray<F>& ray) const {
    const F place = ray.phase * (kMotionKeys - 1.0F), key = min(floor(place), F(kMotionKeys - 2.0F));
    const float* const numbers = reinterpret_cast<const float*>(keys.slice(first_key, kMotionKeys));
    const IntOf<F> first = floor_to_int(key) * 12;
    const auto column = [&](int i) {
      const auto at = [&](int j) {
        return lerp(fetch(numbers + j, first), fetch(numbers + j + 12, first), place - key);
      };
      return Vec3<F>{at(3 * i), at(3 * i + 1), at(3 * i + 2)};
    };
    return mapped(Affine<F>{{column(0), column(1), column(2)}, column(3)}, ray);
  }
};

}  // namespace scanlight
