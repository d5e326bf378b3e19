// The schedule of points on warps: a warp per cluster, a thread per point.
#pragma once

#include "lod/for_each_draw.h"
#include "raster/points.h"

namespace scanlight {

struct DrawPoints {
  // A cluster that falls within a few pixels is resolved inside its warp, so that each pixel costs one atomic
  // operation however many points land on it. Its samples are 32-bit keys: from the top, the pixel within the
  // footprint, the depth above the footprint's nearest in units of the last place, and the point. They sort exactly as
  // the full keys do.
  static constexpr int kSideBits = 3, kDepthBits = 32 - 2 * kSideBits - kPrimitiveBits;
  static constexpr int kPixelShift = kDepthBits + kPrimitiveBits;
  static constexpr int kPointsPerLane = kMaxClusterSize / kWarpSize;

  SL_HD static Word key_of(Word x, Word y, Word depth_bits, Word point) {
    return y * (1U << (kPixelShift + kSideBits)) + (x * (1U << kPixelShift) + (depth_bits * kMaxClusterSize + point));
  }

  struct alignas(16) Job {
    PointRaster raster;
    Rect rect;
    int view, first_identity, nearest_depth_bits;
    Word least_key;
    bool dense;

    SL_HD Job(const Pass& pass, const Draw& draw, int candidate, const Footprint& footprint)
        : raster(pass.lens, draw, footprint),
          rect(footprint.rect),
          view(draw.placement->view),
          first_identity(scanlight::first_identity(candidate)),
          nearest_depth_bits(as_int(footprint.near_m)),
          least_key(key_of(rect.x0, rect.y0, nearest_depth_bits, 0)),
          dense(pass.lens.sees_all_of(footprint, pass.window) && pass.lens.perspective && raster.one_pixel &&
                max(rect.width(), rect.height()) < 1 << kSideBits &&
                as_int(footprint.far_m) - nearest_depth_bits < 1 << kDepthBits) {}

    SL_HD const Word* first_read() const { return raster.planes.words; }
  };
  struct Scratch {};
  static constexpr int kMostCandidates = 128;

  VisibilityBuffer visibility;

  template <class Group>
  SL_DEVICE void operator()(Group& group, const Pass& pass, const Job& job, Scratch& /*scratch*/) const {
    const AtomicSink sink = visibility.sink(job.view);
    if (job.dense) return draw_dense(group, pass.lens, job, sink);
    const PointRaster raster = job.raster;
    for (int point = group.lane(); point < raster.planes.stride; point += kWarpSize) {
      raster.draw(pass.lens, pass.window, point, job.first_identity, sink);
    }
  }

 private:
  template <class Group>
  SL_DEVICE static void draw_dense(Group& group, Lens lens, const Job& job, const AtomicSink& sink) {
    lens.perspective = true;  // Known from Job::dense; this tells the compiler.
    const PointRaster& raster = job.raster;
    const Word lane_key = group.lane() - job.least_key;
    Word keys[kPointsPerLane];
    const auto set_key = [&](int i, const Vec3i& offset) {
      const ImagePoint<float> point = raster.project(lens, offset);
      keys[i] = key_of(floor_to_int(point.x), floor_to_int(point.y), as_int(point.depth_m), lane_key) + i * kWarpSize;
    };
    if (raster.planes.code.planes == 1 && raster.planes.stride == kMaxClusterSize) {
      SL_UNROLL
      for (int i = 0; i < kPointsPerLane; ++i) keys[i] = load_once(raster.planes.words + group.lane() + i * kWarpSize);
      SL_UNROLL
      for (int i = 0; i < kPointsPerLane; ++i) set_key(i, raster.planes.code.unpack_narrow(static_cast<int>(keys[i])));
    } else {
      // A missing point repeats the last, to which it then loses the tie.
      SL_UNROLL
      for (int i = 0; i < kPointsPerLane; ++i)
        set_key(i, raster.planes.offset(min(group.lane() + i * kWarpSize, raster.planes.stride - 1)));
    }

    // Each round finds the winner of the next occupied pixel: the keys of earlier pixels wrap round to the top.
    // A lane keeps the winner of its round, and they are written together.
    constexpr Word kNone = ~0U;
    for (Word back = 0, winner = 0; winner != kNone;) {
      Word mine = kNone;
      for (int round = 0; round < kWarpSize; ++round) {
        Word least = kNone + back;
        SL_UNROLL
        for (int i = 0; i < kPointsPerLane; ++i) least = min(keys[i] + back, least);
        winner = group.least(least) - back;
        if (winner == kNone) break;
        if (round == group.lane()) mine = winner;
        back = ~(winner | ((1U << kPixelShift) - 1));
      }
      const int key = static_cast<int>(mine);
      const int x = job.rect.x0 + bit_field(key, kPixelShift, kSideBits),
                y = job.rect.y0 + shift_right(key, kPixelShift + kSideBits);
      if (x <= job.rect.x1 && y <= job.rect.y1) {
        sink.likely(x, y, as_float(job.nearest_depth_bits + bit_field(key, kPrimitiveBits, kDepthBits)),
                    job.first_identity + bit_field(key, 0, kPrimitiveBits));
      }
    }
  }
};

}  // namespace scanlight
