// The surfels of a world and the octree over them, as kernels read them. Positions are from an origin near the lit
// objects, in the world's axes.
#pragma once

#include "bleed/cube_map.h"
#include "bleed/radiance.h"
#include "bleed/shapes.h"

namespace scanlight::bleed {

/// Of a surfel; a branch has those of all its surfels.
enum SurfelFlag {
  is_disc = 1,    ///< It hides what is behind it.
  is_traced = 2,  ///< Its triangles do.
  is_ghost = 4,   ///< Nothing does.
  receives = 8,
  is_rough = 16,  ///< What it stands for lies in no plane.
};
inline constexpr int kSurfelKinds = is_disc | is_traced | is_ghost;

/// Side 0 is the one that a normal points to.
inline constexpr int kSides = 2;

/// What lies in one plane in one cell of the octree.
struct alignas(16) Surfel {
  Vec3f position_m;
  float radius_m = 0;
  Vec3f normal;
  float reach_m = 0;  ///< How far its light is blended into its neighbours'.
  float area_m2 = 0;
  float thickness_m = 0;  ///< Half of it.
  float lift_m = 0;       ///< How far above either side its rays start.
  int receiver = -1;
  int albedo = 0, glow = 0;  ///< Packed. It gives off `glow` whatever light it gets.
  int jitter = 0;            ///< Where its rays cross their pixels, in 16 bits each way.
  int flags = 0;

  /// A disc is trimmed to a rectangle about its points, or it would overhang the edges of things.
  Vec3f across;  ///< A unit vector along one side.
  Vec2f half_sides_m{kInfinity, kInfinity};
  int spare[3] = {};  ///< Surfels are hashed, so they have no padding.

  template <class F>
  SL_HD MaskOf<F> trim_keeps(const Vec3<F>& from_middle_m) const {
    return abs(dot(from_middle_m, cast<F>(across))) <= half_sides_m.x &&
           abs(dot(from_middle_m, cast<F>(cross(normal, across)))) <= half_sides_m.y;
  }

  /// Half the size of its disc along each axis.
  SL_HD Vec3f half_size_m() const {
    const auto half = [&](float tilt) { return radius_m * sqrt(max(1.00001F - tilt * tilt, 0.0F)); };
    const Vec3f whole_m{half(normal.x), half(normal.y), half(normal.z)};
    if (half_sides_m.x == kInfinity) return whole_m;
    return min(whole_m, abs(across) * half_sides_m.x + abs(cross(normal, across)) * half_sides_m.y);
  }
};

/// A cell of the octree that is split. Its surfels lie in a box, and between two planes.
struct alignas(16) Branch {
  enum Flag {
    is_flat = 32,  ///< One layer. It is seen as the mean of one side, since harmonics would ring through to the other.
    is_fenced = 64,  ///< A wall or a cover is on it, so its mean would mix what shows with what is hidden.
    is_cloud = 128,  ///< It may be seen by its harmonics.
  };
  static constexpr int kChildren = 8, kMostDepth = 21, kCountBits = 3;
  static constexpr int kStackSize = (kChildren - 1) * kMostDepth + 1;

  Vec3f low_m;
  float reach_m = 0;  ///< The most of its receivers'.
  Vec3f high_m;
  int flags = 0;
  Vec3f normal;
  float middle_m = 0;  ///< Of the planes, along the normal.
  float half_m = 0, area_m2 = 0;
  int harmonics = -1;
  int octants = 0;  ///< A bit for each child that has receivers.
  Vec3f split_m;    ///< Where its children meet.
  /// By octant: 0 for none, the index of a branch, or leaf().
  alignas(16) int children[kChildren] = {};

  static int leaf(int first, int count) { return ~(first << kCountBits | (count - 1)); }
  SL_HD static int first_of(int leaf) { return ~leaf >> kCountBits; }
  SL_HD static int end_of(int leaf) { return first_of(leaf) + bit_field(~leaf, 0, kCountBits) + 1; }

  SL_HD Vec3f centre_m() const { return (low_m + high_m) * 0.5F; }
  SL_HD bool is_sheet() const { return (flags & (is_flat | is_fenced)) == is_flat; }
};

/// What lies over one side of a surfel.
enum class Cover {
  none,
  near,   ///< It is hidden from most places.
  tight,  ///< Its light, as under a rug or behind a lamp on a ceiling, says nothing of what shows beside it.
};

/// The planes of the walls that stand near one side of a surfel. Beyond them, its light does not hold.
struct Fences {
  static constexpr int kMost = 3;
  int count = 0;
  Cover cover = Cover::none;
  Vec3f normals[kMost];
  float distances_m[kMost] = {};

  template <class F>
  SL_HD MaskOf<F> enclose(const Vec3<F>& from_surfel_m) const {
    F least_m = 1;
    for (int i = 0; i < count; ++i) least_m = min(least_m, dot(from_surfel_m, cast<F>(normals[i])) + distances_m[i]);
    return least_m > 0.0F;
  }
};

/// What falls on one side, as what a white matte surface would give off.
template <class F>
struct SideLight {
  Vec3<F> light;
  F openness{};      ///< The share of it that nothing near hides.
  Vec3<F> gradient;  ///< How its brightness changes as the normal tilts.

  SL_HD Vec3<F> facing(const Vec3<F>& normal) const {
    return light *
           clamp(fma(dot(gradient, normal), reciprocal(max(brightness(light), F(1e-20F))), F(1)), F(0.2F), F(2));
  }
};
using StoredLight = SideLight<float>;

/// Spherical harmonics to degree 2, over the direction from which a cluster is seen.
struct Harmonics {
  static constexpr int kTerms = 9;
  /// Their ratio is worked out once for each quarter of a face of the cube, and not for each pixel that shows them.
  static constexpr int kViews = 4 * Face::kCount;
  float area_m2[kTerms] = {};
  Vec3f power[kTerms];
};

struct Field {
  Span<const Surfel> surfels;
  Span<const Branch> branches;  ///< The root is the first.
  Span<const int> receivers;    ///< The surfels that gather light.
  Span<const Fences> fences;    ///< For each side of each receiver.
  Span<const Harmonics> harmonics;
  Shapes shapes;
  float cell_m = 0;  ///< The finest. The root has 2^depth of them a side, about the origin.
  int depth = 0;
  bool has_discs = false;
  CubeMap map;

  /// A pixel of a cube map is a link: an index into one array with the radiance of all that can be seen.
  static constexpr int kUnknown = 0;
  template <class I>
  SL_HD static I sky_link(const I& pixel) {
    return pixel + 1;
  }
  template <class I>
  SL_HD I surfel_link(const I& surfel, const I& side) const {
    return (surfel << 1) + side + sky_link(map.pixels());
  }
  template <class I>
  SL_HD I sheet_link(const I& branch, const I& side) const {
    return surfel_link(branch + static_cast<int>(surfels.size), side);
  }
  SL_HD int cloud_link(int cloud, int view) const {
    return sheet_link(static_cast<int>(branches.size), 0) + cloud * Harmonics::kViews + view;
  }
  SL_HD int link_count() const { return cloud_link(static_cast<int>(harmonics.size), 0); }

  /// Whether a surfel's light holds at a point of its plane.
  template <class F>
  SL_HD MaskOf<F> holds_at(const Surfel& surfel, const MaskOf<F>& front, const Vec3<F>& from_surfel_m) const {
    if (surfel.receiver < 0) return F(0) < 1.0F;
    const Fences* const sides = fences.slice(kSides * surfel.receiver, kSides);
    const auto holds = [&](const Fences& side) {
      return side.cover == Cover::tight ? F(0) > 1.0F : side.enclose(from_surfel_m);
    };
    return (front && holds(sides[0])) || (!front && holds(sides[1]));
  }
};

template <class F>
SL_HD IntOf<F> side_of(const F& along_normal) {
  return select(along_normal > 0.0F, IntOf<F>(0), IntOf<F>(1));
}

template <class F>
SL_HD Vec3f lane_of(const Vec3<F>& v, int lane) {
  using scanlight::lane_of;
  return {lane_of(v.x, lane), lane_of(v.y, lane), lane_of(v.z, lane)};
}
using scanlight::lane_of;

/// Lanes and the members of records are all of this size.
inline constexpr std::size_t kWordBytes = 4;

/// Slow, for what few lanes need.
template <class Lanes, class T>
SL_HD void set_lane(Lanes& lanes, int lane, T value) {
  auto values = std::bit_cast<std::array<T, sizeof(Lanes) / kWordBytes>>(lanes);
  values[lane] = value;
  lanes = std::bit_cast<Lanes>(values);
}

/// A member of an array's records, by its offset.
template <class Value, class Record, class I>
SL_HD auto fetch_member(const Span<const Record>& records, std::size_t offset, const I& index) {
  constexpr int kWords = sizeof(Record) / kWordBytes;
  if constexpr (std::is_same_v<I, int>) records.slice(index, 1);
  return fetch(reinterpret_cast<const Value*>(records.data) + offset / kWordBytes, index * kWords);
}
template <class Record, class I>
SL_HD Vec3<FloatOf<I>> fetch_vector(const Span<const Record>& records, std::size_t offset, const I& index) {
  return {fetch_member<float>(records, offset, index), fetch_member<float>(records, offset + sizeof(float), index),
          fetch_member<float>(records, offset + 2 * sizeof(float), index)};
}

}  // namespace scanlight::bleed
