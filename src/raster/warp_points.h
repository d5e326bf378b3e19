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

  struct Job {
    PointRaster raster;
    Rect rect;
    int view, first_identity, nearest_depth_bits;
    bool dense;

    SL_HD Job(const Pass& pass, const Draw& draw, int candidate, const Footprint& footprint)
        : raster(pass.lens, draw, footprint),
          rect(footprint.rect),
          view(draw.placement->view),
          first_identity(scanlight::first_identity(candidate)),
          nearest_depth_bits(as_int(footprint.near_m)) {
      // A footprint that touches the window's edge may have been cut there.
      const Rect& window = pass.window;
      const bool whole = rect.x0 > window.x0 && rect.y0 > window.y0 && rect.x1 < window.x1 && rect.y1 < window.y1 &&
                         pass.lens.in_range(footprint.near_m) && pass.lens.in_range(footprint.far_m);
      dense = whole && pass.lens.perspective && raster.one_pixel && raster.planes.code.planes == 1 &&
              max(rect.width(), rect.height()) <= 1 << kSideBits &&
              as_int(footprint.far_m) - nearest_depth_bits < 1 << kDepthBits;
    }
  };
  struct Scratch {};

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
    const Word* words = raster.planes.words + group.lane();
    const int left = raster.planes.stride - group.lane();
    // A missing point repeats the first, to which it then loses the tie.
    const Word first = raster.planes.words[0];
    Word keys[kPointsPerLane];
    SL_UNROLL
    for (int i = 0; i < kPointsPerLane; ++i) keys[i] = i * kWarpSize < left ? words[i * kWarpSize] : first;

    const auto key_of = [](Word x, Word y, Word depth_bits) {
      return (y << (kPixelShift + kSideBits)) + (x << kPixelShift) + (depth_bits << kPrimitiveBits);
    };
    const Word base = group.lane() - key_of(job.rect.x0, job.rect.y0, job.nearest_depth_bits);
    SL_UNROLL
    for (int i = 0; i < kPointsPerLane; ++i) {
      const ImagePoint<float> point = raster.project(lens, raster.planes.code.unpack_narrow(static_cast<int>(keys[i])));
      keys[i] = key_of(floor_to_int(point.x), floor_to_int(point.y), as_int(point.depth_m)) + (base + i * kWarpSize);
    }

    // Each round finds the winner of the next occupied pixel; keys below `from` wrap round to the top. A lane keeps
    // the winner of its round, so that the atomic operations of all rounds are in flight together.
    for (Word from = 0, rounds = kWarpSize; rounds == kWarpSize;) {
      Word mine = 0;
      bool more = true;
      for (rounds = 0; more && rounds < kWarpSize;) {
        Word least = keys[0] - from;
        SL_UNROLL
        for (int i = 1; i < kPointsPerLane; ++i) least = min(keys[i] - from, least);
        const Word winner = group.least(least) + from;
        if (winner < from) break;
        if (static_cast<int>(rounds++) == group.lane()) mine = winner;
        from = (winner | ((1U << kPixelShift) - 1)) + 1;
        more = from != 0;
      }
      const int key = static_cast<int>(mine);
      const int x = job.rect.x0 + bit_field(key, kPixelShift, kSideBits);
      const int y = job.rect.y0 + shift_right(key, kPixelShift + kSideBits);
      sink(group.lane() < static_cast<int>(rounds) && x <= job.rect.x1 && y <= job.rect.y1, x, y,
           as_float(job.nearest_depth_bits + bit_field(key, kPrimitiveBits, kDepthBits)),
           job.first_identity + bit_field(key, 0, kPrimitiveBits));
      if (!more) return;
    }
  }
};

}  // namespace scanlight
