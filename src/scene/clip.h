// A box outside which an object is cut away: points and splats by their centres, triangles sample by sample.
#pragma once

#include "format/cluster.h"
#include "math/affine.h"

namespace scanlight {

/// Keeps the positions whose image under `axes` lies between the corners. By default, that is all of them.
template <class T>
struct ClipRegion {
  Mat3<T> axes;
  Vec3<T> low{-kInfinity, -kInfinity, -kInfinity}, high{kInfinity, kInfinity, kInfinity};

  SL_HD bool is_on() const { return high.x < kInfinity; }

  template <class F>
  SL_HD auto keeps(const Vec3<F>& position) const {
    const Vec3<F> mapped = cast<F>(axes) * position;
    return max_component(max(cast<F>(low) - mapped, mapped - cast<F>(high))) <= T(0);
  }

  /// The same region, for positions that count from `origin`.
  ClipRegion<float> from(const Vec3l& origin) const {
    const Vec3<T> mapped = axes * cast<T>(origin);
    return {cast<float>(axes), cast<float>(low - mapped), cast<float>(high - mapped)};
  }

  friend bool operator==(const ClipRegion&, const ClipRegion&) = default;
};

/// For positions on an asset's grid.
using Clip = ClipRegion<double>;

/// One pair of a clip's faces, for the offsets that a cluster stores. Kernels take the three in a loop: all at once, in
/// doubles, they would cost registers even where nothing is clipped.
struct ClipSlab {
  Vec3f normal;
  float low, high;

  SL_HD ClipSlab(const Clip& clip, const Cluster& cluster, int axis) {
    const Vec3d row{clip.axes.x[axis], clip.axes.y[axis], clip.axes.z[axis]};
    const double origin = dot(row, cast<double>(cluster.origin));
    normal = cast<float>(row) * cluster.quantum();
    low = static_cast<float>(clip.low[axis] - origin), high = static_cast<float>(clip.high[axis] - origin);
  }

  /// Negative between the faces.
  template <class F>
  SL_HD F outside(const Vec3<F>& offset) const {
    const F along = dot(cast<F>(normal), offset);
    return max(F(low) - along, along - high);
  }
};

enum class Kept { none, some, all };

/// Of the positions that a cluster's bounds allow. When in doubt, some.
SL_HD Kept kept_of(const Clip& clip, const Cluster& cluster) {
  Kept kept = Kept::all;
  SL_NO_UNROLL
  for (int axis = 0; axis < 3 && clip.is_on(); ++axis) {
    const ClipSlab slab(clip, cluster, axis);
    const Vec3f half = cast<float>(cluster.size) * 0.5F;
    const float outside = slab.outside(half), reach = dot(abs(slab.normal), half) * 1.001F;
    if (outside > reach) return Kept::none;
    if (outside >= -reach) kept = Kept::some;
  }
  return kept;
}

/// The clip as one cluster meets it. Few clusters are cut, so this is small and leaves the work to them.
struct ClusterClip {
  const Clip* clip = nullptr;  ///< Null if the cluster is whole.
  const Cluster* cluster = nullptr;

  SL_HD bool cuts() const { return clip != nullptr; }
  /// For the offsets that the cluster stores.
  template <class F>
  SL_HD MaskOf<F> keeps(const Vec3<F>& offset) const {
    F outside = -1;
    SL_NO_UNROLL
    for (int axis = 0; axis < 3; ++axis) outside = max(outside, ClipSlab(*clip, *cluster, axis).outside(offset));
    return outside <= 0.0F;
  }
};

}  // namespace scanlight
