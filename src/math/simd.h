// The vector forms of the lane functions, on Highway, for the instruction set that this file is compiled for.
// Only sources built by scanlight_vector_sources (cmake/VectorTargets.cmake) may include it.
#pragma once

#include <hwy/highway.h>

#include <array>

#include "math/lanes.h"

namespace scanlight {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr int kLanes = hn::MaxLanes(hn::ScalableTag<float>());

/// Up to kLanes consecutive elements. Lanes beyond `count` read as zero and are never written.
struct Run {
  int first = 0;
  int count = kLanes;
};

struct Masks {
  hn::Mask<hn::ScalableTag<float>> raw;

  friend SL_HD Masks operator&&(Masks a, Masks b) { return {hn::And(a.raw, b.raw)}; }
  friend SL_HD Masks operator||(Masks a, Masks b) { return {hn::Or(a.raw, b.raw)}; }
  friend SL_HD Masks operator!=(Masks a, Masks b) { return {hn::Xor(a.raw, b.raw)}; }
  friend SL_HD Masks operator!(Masks a) { return {hn::Not(a.raw)}; }
  friend SL_HD bool any(Masks a) { return !hn::AllFalse(hn::ScalableTag<float>(), a.raw); }
  friend SL_HD bool all(Masks a) { return hn::AllTrue(hn::ScalableTag<float>(), a.raw); }
  /// Bit i is lane i.
  friend SL_HD std::uint32_t lane_bits(Masks a) { return hn::BitsFromMask(hn::ScalableTag<float>(), a.raw); }
};

template <class T>
struct Simd {
  static constexpr hn::ScalableTag<T> kTag{};
  hn::Vec<hn::ScalableTag<T>> raw;

  SL_HD Simd() : raw(hn::Zero(kTag)) {}
  SL_HD Simd(T value) : raw(hn::Set(kTag, value)) {}
  SL_HD Simd(decltype(raw) vector) : raw(vector) {}

  SL_HD T operator[](int lane) const { return std::bit_cast<std::array<T, kLanes>>(raw)[lane]; }

  friend SL_HD Simd operator+(Simd a, Simd b) { return hn::Add(a.raw, b.raw); }
  friend SL_HD Simd operator-(Simd a, Simd b) { return hn::Sub(a.raw, b.raw); }
  friend SL_HD Simd operator*(Simd a, Simd b) { return hn::Mul(a.raw, b.raw); }
  friend SL_HD Simd operator/(Simd a, Simd b) { return hn::Div(a.raw, b.raw); }
  friend SL_HD Simd operator-(Simd a) { return hn::Neg(a.raw); }
  friend SL_HD Simd operator&(Simd a, Simd b) { return hn::And(a.raw, b.raw); }
  friend SL_HD Simd operator|(Simd a, Simd b) { return hn::Or(a.raw, b.raw); }
  friend SL_HD Simd operator<<(Simd a, int count) { return hn::ShiftLeftSame(a.raw, count); }
  friend SL_HD Simd operator>>(Simd a, int count) { return hn::ShiftRightSame(a.raw, count); }

  friend SL_HD Masks operator<(Simd a, Simd b) { return to_masks(hn::Lt(a.raw, b.raw)); }
  friend SL_HD Masks operator<=(Simd a, Simd b) { return to_masks(hn::Le(a.raw, b.raw)); }
  friend SL_HD Masks operator>(Simd a, Simd b) { return b < a; }
  friend SL_HD Masks operator>=(Simd a, Simd b) { return b <= a; }
  friend SL_HD Masks operator==(Simd a, Simd b) { return to_masks(hn::Eq(a.raw, b.raw)); }
  friend SL_HD Masks operator!=(Simd a, Simd b) { return to_masks(hn::Ne(a.raw, b.raw)); }

  friend SL_HD Simd min(Simd a, Simd b) { return hn::Min(a.raw, b.raw); }
#if HWY_ARCH_X86
  friend SL_HD Simd max(Simd a, Simd b) { return hn::Max(a.raw, b.raw); }
#else
  friend SL_HD Simd max(Simd a, Simd b) { return select(a > b, a, b); }  // Only x86 turns a NaN in `a` into `b`.
#endif
  friend SL_HD Simd abs(Simd a) { return hn::Abs(a.raw); }
  friend SL_HD Simd sqrt(Simd a) { return hn::Sqrt(a.raw); }
  friend SL_HD Simd floor(Simd a) { return hn::Floor(a.raw); }
  friend SL_HD Simd fma(Simd a, Simd b, Simd c) { return hn::MulAdd(a.raw, b.raw, c.raw); }
  friend SL_HD Simd select(Masks condition, Simd yes, Simd no) {
    return hn::IfThenElse(hn::RebindMask(kTag, condition.raw), yes.raw, no.raw);
  }
  friend SL_HD T smallest(Simd a) { return hn::ReduceMin(kTag, a.raw); }
  friend SL_HD T largest(Simd a) { return hn::ReduceMax(kTag, a.raw); }
  /// Writes the chosen lanes side by side; there must be room for kLanes.
  friend SL_HD void compress(T* out, Masks chosen, Simd a) {
    hn::StoreU(hn::Compress(a.raw, hn::RebindMask(kTag, chosen.raw)), kTag, out);
  }

  SL_HD static Masks to_masks(hn::Mask<hn::ScalableTag<T>> mask) {
    return {hn::RebindMask(hn::ScalableTag<float>(), mask)};
  }
};

using Floats = Simd<float>;
using Ints = Simd<std::int32_t>;

struct VectorLaneTypes {
  using Float = Floats;
  using Int = Ints;
  using Mask = Masks;
};
template <class T>
struct LaneTypes<Simd<T>> : VectorLaneTypes {};
template <>
struct LaneTypes<Run> : VectorLaneTypes {};

SL_HD Ints lane_index() { return hn::Iota(Ints::kTag, 0); }
SL_HD Ints indices(Run run) { return lane_index() + run.first; }
SL_HD Ints indices(Ints index) { return index; }
SL_HD Masks in_use(Ints /*index*/) { return {hn::SetMask(Floats::kTag, true)}; }
template <class T>
SL_HD T lane_of(Simd<T> value, int lane) {
  return value[lane];
}
SL_HD Masks in_use(Run run) { return {hn::FirstN(Floats::kTag, run.count)}; }

/// min(), by an instruction that the compiler cannot turn into a branch.
SL_HD double smaller(double a, double b) {
  const hn::FixedTag<double, 1> one;
  return hn::GetLane(hn::Min(hn::Set(one, a), hn::Set(one, b)));
}

/// Calls visit(Run) over 0 to count - 1.
template <class Visit>
SL_HD void for_each_run(int count, const Visit& visit) {
  for (int first = 0; first < count; first += kLanes) visit(Run{first, min(kLanes, count - first)});
}
/// Calls visit(lane) for each lane that is set.
template <class Visit>
SL_HD void for_each_lane(Masks mask, const Visit& visit) {
  for (std::uint32_t bits = lane_bits(mask); bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
}

SL_HD Floats to_float(Ints x) { return hn::ConvertTo(Floats::kTag, x.raw); }
SL_HD Ints as_int(Floats x) { return hn::BitCast(Ints::kTag, x.raw); }
SL_HD Floats as_float(Ints x) { return hn::BitCast(Floats::kTag, x.raw); }
SL_HD Ints round_to_int(Floats x) { return hn::NearestInt(x.raw); }
SL_HD Ints floor_to_int(Floats x) { return hn::ConvertInRangeTo(Ints::kTag, floor(x).raw); }
SL_HD Floats reciprocal(Floats x) { return Floats(1) / x; }
SL_HD Ints shift_right(Ints x, int count) {
  return hn::BitCast(Ints::kTag, hn::ShiftRightSame(hn::BitCast(hn::ScalableTag<std::uint32_t>(), x.raw), count));
}
SL_HD Floats from_half(Ints bits) {
  const hn::Rebind<std::uint16_t, hn::ScalableTag<float>> narrow;
  const auto low = hn::TruncateTo(narrow, hn::BitCast(hn::ScalableTag<std::uint32_t>(), bits.raw));
  return hn::PromoteTo(Floats::kTag, hn::BitCast(hn::Rebind<hwy::float16_t, decltype(narrow)>(), low));
}
SL_HD Ints to_half(Floats x) {
  const hn::Rebind<std::uint16_t, hn::ScalableTag<float>> narrow;
  const auto half = hn::DemoteTo(hn::Rebind<hwy::float16_t, decltype(narrow)>(), x.raw);
  return hn::PromoteTo(Ints::kTag, hn::BitCast(narrow, half));
}

/// The lane type that holds elements of an array of T.
template <class T>
using SimdFor = std::conditional_t<std::is_same_v<T, float>, Floats, Ints>;
template <class T>
using LaneFor = std::conditional_t<std::is_same_v<T, float>, float, std::int32_t>;

template <class T>
SL_HD SimdFor<T> fetch(const T* array, Run run) {
  const auto* first = reinterpret_cast<const LaneFor<T>*>(array) + run.first;
  return run.count == kLanes ? hn::LoadU(SimdFor<T>::kTag, first) : hn::LoadN(SimdFor<T>::kTag, first, run.count);
}
template <class T>
SL_HD SimdFor<T> fetch(const T* array, Ints index) {
  return hn::GatherIndex(SimdFor<T>::kTag, reinterpret_cast<const LaneFor<T>*>(array), index.raw);
}
template <class T>
SL_HD void put(T* array, Run run, SimdFor<T> value) {
  auto* first = reinterpret_cast<LaneFor<T>*>(array) + run.first;
  if (run.count == kLanes) return hn::StoreU(value.raw, SimdFor<T>::kTag, first);
  hn::StoreN(value.raw, SimdFor<T>::kTag, first, run.count);
}
/// Indices into an array of `count` elements. With 16 lanes, up to 128 are looked up in registers, which spares a
/// slow gather.
struct Among {
  Ints index;
  int count;
};
template <>
struct LaneTypes<Among> : VectorLaneTypes {};
SL_HD Among among(Ints index, int count) { return {index, count}; }
SL_HD Run among(Run run, int /*count*/) { return run; }

template <class T>
SL_HD SimdFor<T> fetch(const T* array, Among at) {
  if (kLanes < 16 || at.count > 8 * kLanes) return fetch(array, at.index);
  const auto tag = SimdFor<T>::kTag;
  const auto within = hn::IndicesFromVec(tag, (at.index & (2 * kLanes - 1)).raw);
  const auto part = [&](int first) {
    return hn::MaskedLoad(hn::RebindMask(tag, (lane_index() + first < at.count).raw), tag,
                          reinterpret_cast<const LaneFor<T>*>(array) + first);
  };
  const auto pair = [&](int i) {
    return SimdFor<T>(hn::TwoTablesLookupLanes(tag, part(2 * i * kLanes), part((2 * i + 1) * kLanes), within));
  };
  const Masks odd = (at.index & 2 * kLanes) != 0;
  return select(at.index < 4 * kLanes, select(odd, pair(1), pair(0)), select(odd, pair(3), pair(2)));
}

/// Plain stores, which measure faster than the scatter instruction.
template <class T>
SL_HD void put(T* array, Ints index, SimdFor<T> value) {
  if (all(index == lane_index() + index[0])) return put(array, Run{index[0]}, value);
  SL_UNROLL
  for (int lane = 0; lane < kLanes; ++lane) array[index[lane]] = value[lane];
}

template <int Fields>
SL_HD std::array<Floats, Fields> fetch_fields(const float* array, Ints index) {
  std::array<Floats, Fields> fields;
  SL_UNROLL
  for (int i = 0; i < Fields; ++i) fields[i] = fetch(array + i, index * Fields);
  return fields;
}
template <int Fields>
SL_HD std::array<Floats, Fields> fetch_fields(const float* array, Run run) {
  const float* const first = array + Fields * std::int64_t{run.first};
  if (run.count < kLanes) return fetch_fields<Fields>(first, min(lane_index(), run.count - 1));
  std::array<Floats, Fields> f;
  if constexpr (Fields == 2) hn::LoadInterleaved2(Floats::kTag, first, f[0].raw, f[1].raw);
  if constexpr (Fields == 3) hn::LoadInterleaved3(Floats::kTag, first, f[0].raw, f[1].raw, f[2].raw);
  if constexpr (Fields == 4) hn::LoadInterleaved4(Floats::kTag, first, f[0].raw, f[1].raw, f[2].raw, f[3].raw);
  if constexpr (Fields == 8) {
    const std::array low = fetch_fields<4>(first, Run{0}), high = fetch_fields<4>(first, Run{kLanes});
    SL_UNROLL
    for (int i = 0; i < 4; ++i) {
      f[i] = hn::ConcatEven(Floats::kTag, high[i].raw, low[i].raw);
      f[i + 4] = hn::ConcatOdd(Floats::kTag, high[i].raw, low[i].raw);
    }
  }
  return f;
}
template <class Index>
SL_HD std::array<Floats, 2> fetch_key(const std::uint64_t* keys, const Index& index) {
  return fetch_fields<2>(reinterpret_cast<const float*>(keys), index);
}

/// Adds the eight bytes of two words, times a weight, to eight floats.
SL_HD void add_weighted_bytes(float* sums, const std::int32_t* words, float weight) {
  const hn::CappedTag<float, 8> tag;
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(words);
  for (int i = 0; i < 8; i += hn::MaxLanes(tag)) {
    const auto values = hn::PromoteTo(hn::Rebind<std::int32_t, decltype(tag)>(),
                                      hn::LoadU(hn::Rebind<std::uint8_t, decltype(tag)>(), bytes + i));
    hn::StoreU(hn::MulAdd(hn::ConvertTo(tag, values), hn::Set(tag, weight), hn::LoadU(tag, sums + i)), tag, sums + i);
  }
}
SL_HD void put2(std::int32_t* pairs, Ints a, Ints b) { hn::StoreInterleaved2(a.raw, b.raw, Ints::kTag, pairs); }

/// Sets `count` keys.
SL_HD void fill_keys(std::uint64_t* keys, int count, std::uint64_t key) {
  const hn::ScalableTag<std::uint64_t> tag;
  for (int i = 0; i < count; i += kLanes / 2) hn::StoreN(hn::Set(tag, key), tag, keys + i, count - i);
}

/// Each of the first `count` keys, up to kLanes, becomes the lesser of itself and the key with a lane's two halves.
SL_HD void lower_keys(std::uint64_t* keys, int count, Ints low, Ints high) {
  const hn::ScalableTag<double> tag;  // Keys sort as float64 too.
  const auto lower = [&](int first, const auto& halves) {
    auto* const place = reinterpret_cast<double*>(keys) + first;
    if (count >= kLanes) return hn::StoreU(hn::Min(hn::BitCast(tag, halves), hn::LoadU(tag, place)), tag, place);
    const int left = max(count - first, 0);
    hn::StoreN(hn::Min(hn::BitCast(tag, halves), hn::LoadN(tag, place, left)), tag, place, left);
  };
  lower(0, hn::InterleaveWholeLower(Ints::kTag, low.raw, high.raw));
  lower(kLanes / 2, hn::InterleaveWholeUpper(Ints::kTag, low.raw, high.raw));
}

template <class T, class Lane>
SL_HD void put3(T* array, Run run, Simd<Lane> a, Simd<Lane> b, Simd<Lane> c) {
  const hn::Rebind<T, hn::ScalableTag<float>> tag;
  if (run.count < kLanes) {
    for (int lane = 0; lane < run.count; ++lane) put3(array, run.first + lane, a[lane], b[lane], c[lane]);
  } else if constexpr (std::is_same_v<T, Lane>) {
    hn::StoreInterleaved3(a.raw, b.raw, c.raw, tag, array + 3 * run.first);
  } else {
    hn::StoreInterleaved3(hn::DemoteTo(tag, a.raw), hn::DemoteTo(tag, b.raw), hn::DemoteTo(tag, c.raw), tag,
                          array + 3 * run.first);
  }
}

}  // namespace scanlight
