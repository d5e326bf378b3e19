// A cluster is at most 256 neighbouring primitives: the unit that is selected, culled and drawn.
//
// Its data is a series of planes, each holding one 32-bit word per element, so that vector loads and the loads of a
// warp are contiguous. The layout is the same in a file's pages, in host memory and on the device.
#pragma once

#include <bit>
#include <cstdint>

#include "math/lanes.h"
#include "math/sphere.h"

namespace scanlight {

using Word = std::uint32_t;

inline constexpr int kPrimitiveBits = 8;
inline constexpr int kMaxClusterSize = 1 << kPrimitiveBits;

/// How far a cluster strays from full detail, and where, in metres from the grid's origin. Both the sphere and the
/// error grow towards the root, so a view that accepts a parent accepts its children too.
struct Detail {
  Sphere sphere;
  float error_m = 0;
};

struct Cluster {
  Vec3l origin;        ///< The low corner of the positions' bounds, on the asset's grid.
  Vec3i size;          ///< The high corner minus the low one, in quanta of 2^shift grid steps.
  float margin_m = 0;  ///< How far a primitive reaches beyond its position.
  Detail own;
  Detail parent{{}, kInfinity};  ///< Of the clusters that replace this one; infinite at the root.
  std::uint32_t first_word = 0;  ///< Where the planes start, from the start of the page.
  std::uint16_t count = 0;       ///< Points, splats or triangles.
  std::uint8_t vertex_count = 0;
  std::uint8_t shift = 0;
  std::uint16_t material = 0;
  std::uint16_t attributes = 0;  ///< Which planes there are; each kind defines the bits.
  union {
    float unit_m = 0;  ///< The length in which splat shapes are stored.
    Word normal_cone;  ///< Of triangles; see NormalCone.
  };

  SL_HD float quantum() const { return as_float((127 + shift) << 23); }
};
static_assert(sizeof(Cluster) == 96);

inline constexpr int kClusterWords = sizeof(Cluster) / sizeof(Word);

/// Positions, as offsets from the cluster's origin, take one word if their bits fit, two if no axis needs more than
/// 21 bits, and three otherwise.
struct PositionCode {
  static constexpr int kWideBits = 21;
  int x_bits, y_bits, planes;

  SL_HD explicit PositionCode(const Vec3i& size) : x_bits(bit_count(size.x)), y_bits(bit_count(size.y)) {
    const bool narrow = x_bits + y_bits + max(bit_count(size.z), 1) <= 32;
    planes = narrow ? 1 : max_component(size) < (1 << kWideBits) ? 2 : 3;
  }

  template <class I>
  SL_HD Vec3<I> unpack_narrow(const I& word) const {
    return {bit_field(word, 0, x_bits), bit_field(word, x_bits, y_bits), shift_right(word, x_bits + y_bits)};
  }

  template <class Index>
  SL_HD Vec3<IntOf<Index>> fetch_offset(const Word* words, int stride, const Index& index) const {
    const auto first = fetch(words, index);
    if (planes == 1) return unpack_narrow(first);
    const auto second = fetch(words + stride, index);
    if (planes == 3) return {first, second, fetch(words + 2 * stride, index)};
    return {bit_field(first, 0, kWideBits), bit_field(second, 0, kWideBits),
            shift_right(first, kWideBits) | (shift_right(second, kWideBits) << (32 - kWideBits))};
  }

  void put_offset(Word* words, int stride, int index, const Vec3i& offset) const {
    const Vec3<Word> p = cast<Word>(offset);
    if (planes == 1) {
      words[index] = p.x | p.y << x_bits | p.z << (x_bits + y_bits);
    } else if (planes == 2) {
      words[index] = p.x | p.z << kWideBits;
      words[index + stride] = p.y | p.z >> (32 - kWideBits) << kWideBits;
    } else {
      for (int axis = 0; axis < 3; ++axis) words[index + axis * stride] = p[axis];
    }
  }

 private:
  SL_HD static int bit_count(int value) { return bit_width(static_cast<Word>(value)); }
};

/// What the planes of every kind start with. W is Word to write a cluster and const Word to read one.
template <class W>
struct PositionPlanes {
  W* words;
  int stride;  ///< Elements in each plane.
  PositionCode code;

  /// The planes that follow the positions.
  SL_HD W* plane(int index) const { return words + (code.planes + index) * stride; }
  /// The size of the cluster's data, if `planes` planes follow the positions.
  SL_HD int words_with(int planes) const { return (code.planes + planes) * stride; }

  template <class Index>
  SL_HD Vec3<IntOf<Index>> offset(const Index& index) const {
    return code.fetch_offset(words, stride, index);
  }
  void set_offset(int index, const Vec3i& offset) const { code.put_offset(words, stride, index, offset); }
};

}  // namespace scanlight
