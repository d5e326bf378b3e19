// The one-lane forms of the lane functions; math/simd.h has the vector forms.
//
// A hot loop is a template over F (float or Floats) or over an index type: int for one element, Ints for scattered
// elements, Run for consecutive ones. On the GPU every thread is one lane.
#pragma once

#include <bit>
#include <cstdint>

#include "math/vec.h"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

namespace scanlight {

template <class T>
struct LaneTypes {
  using Float = float;
  using Int = std::int32_t;
  using Mask = bool;
};

template <class T>
using FloatOf = typename LaneTypes<T>::Float;
template <class T>
using IntOf = typename LaneTypes<T>::Int;
template <class T>
using MaskOf = typename LaneTypes<T>::Mask;

SL_HD bool any(bool mask) { return mask; }
SL_HD bool all(bool mask) { return mask; }
/// The same, over a warp too, for choosing among ways to one result: a warp that disagreed would take them all.
template <class Mask>
SL_HD bool all_together(const Mask& mask) {
#ifdef __CUDA_ARCH__
  return __all_sync(__activemask(), mask) != 0;
#else
  return all(mask);
#endif
}

template <class Visit>
SL_HD void for_each_lane(bool mask, const Visit& visit) {
  if (mask) visit(0);
}
template <Number T>
SL_HD T lane_of(T value, int /*lane*/) {
  return value;
}
SL_HD int smallest(int value) { return value; }
SL_HD int largest(int value) { return value; }

SL_HD int indices(int index) { return index; }
SL_HD int among(int index, int /*count*/) { return index; }
/// Which lanes of an index are in use.
SL_HD bool in_use(int /*index*/) { return true; }

SL_HD float fetch(const float* array, int index) { return array[index]; }
SL_HD int fetch(const std::uint32_t* array, int index) { return static_cast<int>(array[index]); }
SL_HD int fetch(const std::int32_t* array, int index) { return array[index]; }
SL_HD void put(float* array, int index, float value) { array[index] = value; }
SL_HD void put(std::uint32_t* array, int index, int value) { array[index] = value; }

/// The fields of an element of an interleaved array, such as an RGB picture.
template <int Fields>
SL_HD std::array<float, Fields> fetch_fields(const float* array, int index) {
#ifdef __CUDA_ARCH__
  if constexpr (Fields % 4 == 0) array = static_cast<const float*>(__builtin_assume_aligned(array, 16));
#endif
  std::array<float, Fields> fields{};
  SL_UNROLL
  for (int i = 0; i < Fields; ++i) fields[i] = array[Fields * std::int64_t{index} + i];
  return fields;
}
template <class T, Number Value>
SL_HD void put3(T* array, int index, Value a, Value b, Value c) {
  array[3 * index] = T(a), array[3 * index + 1] = T(b), array[3 * index + 2] = T(c);
}

/// An element of an array of visibility keys, as its two halves.
SL_HD std::array<float, 2> fetch_key(const std::uint64_t* keys, int index) {
  return {std::bit_cast<float>(static_cast<std::uint32_t>(keys[index])),
          std::bit_cast<float>(static_cast<std::uint32_t>(keys[index] >> 32))};
}

SL_HD float to_float(int x) { return static_cast<float>(x); }
SL_HD int as_int(float x) { return std::bit_cast<int>(x); }
SL_HD float as_float(int x) { return std::bit_cast<float>(x); }
/// Shifts zeros in, where >> repeats the sign.
SL_HD int shift_right(int x, int count) { return static_cast<int>(static_cast<std::uint32_t>(x) >> count); }

/// To the nearest, ties to even. Beyond the range of int the result is some large number.
SL_HD int round_to_int(float x) {
#ifdef __CUDA_ARCH__
  return __float2int_rn(x);
#else
  return static_cast<int>(std::lrint(clamp(x, -0x1p30F, 0x1p30F)));
#endif
}

/// 1 / x to within an ulp or two.
SL_HD float reciprocal(float x) {
#ifdef __CUDA_ARCH__
  float result;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
#else
  return 1 / x;
#endif
}

/// The IEEE half in the low 16 bits.
SL_HD float from_half(int bits) {
#ifdef __CUDACC__
  return __half2float(__ushort_as_half(static_cast<unsigned short>(bits)));
#else
  return static_cast<float>(std::bit_cast<_Float16>(static_cast<std::uint16_t>(bits)));
#endif
}
SL_HD int to_half(float x) {
#ifdef __CUDACC__
  return __half_as_ushort(__float2half_rn(x));
#else
  return std::bit_cast<std::uint16_t>(static_cast<_Float16>(x));
#endif
}

/// Adding this to a float within +-2^22 rounds it to an integer, which then stands in the low bits of the sum.
inline constexpr float kRoundingBias = 0x1.8p23F;

/// Beyond +-2^22 the result may be any number that is also beyond that range.
template <class F>
SL_HD IntOf<F> floor_to_int(const F& x) {
#ifdef __CUDA_ARCH__
  return __float_as_uint(__fadd_rd(x, kRoundingBias)) - __float_as_uint(kRoundingBias);  // Conversion is 8x slower.
#else
  return round_to_int(floor(x));
#endif
}

template <class I>
SL_HD Vec3<FloatOf<I>> to_float(const Vec3<I>& v) {
  return {to_float(v.x), to_float(v.y), to_float(v.z)};
}

SL_HD int count_bits(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return std::popcount(bits);
#endif
}
SL_HD int bit_width(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
  return 64 - __clzll(bits);
#else
  return std::bit_width(bits);
#endif
}
SL_HD int bit_width(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return 32 - __clz(bits);
#else
  return std::bit_width(bits);
#endif
}
/// The index of the lowest bit that is set; `bits` is not 0.
SL_HD int lowest_bit(std::uint32_t bits) { return count_bits(~bits & (bits - 1)); }

/// 1 + 2^-15 times a byte of a word, which is quicker to make than the byte's own value.
template <class I>
SL_HD FloatOf<I> one_plus_byte(const I& word, int byte) {
#ifdef __CUDA_ARCH__
  return __uint_as_float(__byte_perm(word, 0x3F800000, 0x7604 + (byte << 4)));
#else
  return as_float(((byte == 0 ? word << 8 : shift_right(word, 8 * byte - 8)) & 0xFF00) | 0x3F800000);
#endif
}

/// `count` bits, at most 31, starting at bit `first`.
template <class I>
SL_HD I bit_field(const I& word, int first, int count) {
  return shift_right(word, first) & static_cast<int>((1U << count) - 1);
}

}  // namespace scanlight
