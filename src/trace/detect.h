// From the hits of rays to what a lidar reports.
#pragma once

#include "scanlight/lidar.h"
#include "trace/trace_rays.h"

namespace scanlight {

/// A bijection that spreads every bit over the word.
SL_HD std::uint32_t stir(std::uint32_t x) {
  x = (x ^ x >> 16) * 0x7FEB352DU;
  x = (x ^ x >> 15) * 0x846CA68BU;
  return x ^ x >> 16;
}

struct Detector {
  Returns returns = Returns::first;
  float gap_m = 0;  ///< Hits of one beam that lie closer make one return.
  float min_range_m = 0, max_range_m = 0;
  float per_falloff_m = 0;
  float noise_m = 0, dropout = 0;

  SL_HD int slots() const { return returns == Returns::dual ? 2 : 1; }
};

/// Each is [sweep][row][column][slot], with the nearer return in the first slot.
struct RangeImages {
  float* range_m = nullptr;
  float* intensity = nullptr;
  std::uint16_t* labels = nullptr;
  std::uint32_t* taken = nullptr;  ///< 1 for a return; null if no list follows.

  RangeImages from(std::int64_t slot) const {
    return {range_m + slot, intensity + slot, labels + slot, taken == nullptr ? nullptr : taken + slot};
  }
};

/// Runs once for each beam of a batch.
struct Detect {
  Detector detector;
  Span<const SweepRecord> sweeps;
  int beams = 0, samples = 1;  ///< Of a sweep, and of a beam.
  HitPlanes hits;
  RangeImages out;

  struct Return {
    float range_m = kInfinity, intensity = 0;
    int label = 0;
  };

  SL_HD void operator()(int index) const {
    if (samples == 1 && detector.slots() == 1) return put(index, disturbed(hit_of(index), index, 0));
    std::array<Return, 2> found = samples == 1 ? std::array{hit_of(index), Return{}} : choose(index);
    found = {disturbed(found[0], index, 0), disturbed(found[1], index, 1)};
    if (found[1].range_m < found[0].range_m) found = {found[1], found[0]};
    put(index * detector.slots(), found[0]);
    if (detector.slots() == 2) put(2 * index + 1, found[1]);
  }

 private:
  /// A surface nearer than the least range blocks the ray.
  SL_HD Return hit_of(int ray) const {
    const float range_m = hits.range_m[ray];
    if (range_m > kLongestRayM || range_m < detector.min_range_m) return {};
    const int echo = fetch(hits.echoes, ray);
    return {range_m, Echo::strength(echo) / (1 + square(range_m * detector.per_falloff_m)), Echo::label(echo)};
  }

  /// A return has the mean range of its hits, and the share of the beam's light that they send back.
  SL_HD std::array<Return, 2> choose(int index) const {
    Return sorted[kBeamSamples];
    int count = 0;
    for (int sample = 0; sample < kBeamSamples; ++sample) {
      const Return hit = hit_of((index / beams * kBeamSamples + sample) * beams + index % beams);
      if (hit.range_m == kInfinity) continue;
      int place = count++;
      for (; place > 0 && sorted[place - 1].range_m > hit.range_m; --place) sorted[place] = sorted[place - 1];
      sorted[place] = hit;
    }
    Return last, strongest_before_last;
    for (int first = 0, end = 0; first < count; first = end) {
      if (first > 0 && (strongest_before_last.range_m == kInfinity || last.intensity > strongest_before_last.intensity))
        strongest_before_last = last;
      float beyond_m = 0, intensity = 0;
      do {
        beyond_m += sorted[end].range_m - sorted[first].range_m, intensity += sorted[end].intensity;
        ++end;
      } while (end < count && sorted[end].range_m - sorted[end - 1].range_m <= detector.gap_m);
      last = {sorted[first].range_m + beyond_m / to_float(end - first), intensity / kBeamSamples,
              sorted[(first + end) / 2].label};
      if (detector.returns == Returns::first) break;
    }
    if (detector.returns == Returns::dual) return {strongest_before_last, last};
    const bool earlier = detector.returns == Returns::strongest && strongest_before_last.intensity > last.intensity;
    return {earlier ? strongest_before_last : last, Return{}};
  }

  SL_HD Return disturbed(Return found, int index, int slot) const {
    if ((detector.noise_m == 0 && detector.dropout == 0) || found.range_m == kInfinity) return found;
    std::uint32_t state = stir(sweeps[index / beams].seed ^ stir(2 * (index % beams) + slot));
    const auto uniform = [&] { return to_float(static_cast<int>(stir(state += 0x9E3779B9U) >> 8)) * 0x1p-24F; };
    if (uniform() < detector.dropout) return {};
    const float radius = sqrt(-2 * std::log(1 - uniform()));
    found.range_m += detector.noise_m * radius * std::cos(std::numbers::pi_v<float> * uniform());
    return found.range_m >= detector.min_range_m && found.range_m <= detector.max_range_m ? found : Return{};
  }

  SL_HD void put(int slot, const Return& found) const {
    out.range_m[slot] = found.range_m;
    out.intensity[slot] = found.intensity;
    out.labels[slot] = static_cast<std::uint16_t>(found.label);
    if (out.taken != nullptr) out.taken[slot] = found.range_m < kInfinity ? 1 : 0;
  }
};

/// One entry for each return of a batch.
struct ReturnLists {
  float *xyz_m = nullptr, *range_m = nullptr, *intensity = nullptr, *time_s = nullptr;
  std::uint16_t *ring = nullptr, *label = nullptr;
  std::uint8_t* return_index = nullptr;
};

/// Runs over the columns, rows and sweeps of range images whose `taken` has been scanned.
struct ListReturns {
  RayTable rays;
  Span<const int> first_rays;
  int slots = 1;
  float duration_s = 0;
  RangeImages images;
  ReturnLists out;
  Span<std::uint32_t> starts;  ///< Of each sweep's returns, and the end of the last.

  template <class Index>
  SL_HD void operator()(const Index& x, int row, int sweep) const {
    const int first = (sweep * rays.rows + row) * rays.columns, first_ray = first_rays[sweep] + row * rays.row_stride;
    for_each_lane(in_use(x), [&](int lane) {
      const int column = lane_of(indices(x), lane), slot = (first + column) * slots, ray = first_ray + column;
      if (row == 0 && column == 0) starts[sweep] = images.taken[slot];
      if (row == 0 && column == 0 && sweep + 1 == first_rays.size)
        starts[sweep + 1] = images.taken[slot + rays.rows * rays.columns * slots];
      for (int i = 0; i < slots && images.range_m[slot + i] < kInfinity; ++i) {
        const int at = static_cast<int>(images.taken[slot + i]);
        const float range_m = out.range_m[at] = images.range_m[slot + i];
        SL_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
          out.xyz_m[3 * at + axis] =
              fma(rays.directions[axis][ray], range_m, rays.origins_m[0] == nullptr ? 0.0F : rays.origins_m[axis][ray]);
        }
        out.intensity[at] = images.intensity[slot + i];
        out.time_s[at] = rays.phases[row * rays.columns + column] * duration_s;
        out.ring[at] = static_cast<std::uint16_t>(row);
        out.label[at] = images.labels[slot + i];
        out.return_index[at] = static_cast<std::uint8_t>(i);
      }
    });
  }
};

}  // namespace scanlight
