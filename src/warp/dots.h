// The schedule of dots on warps: a warp per cluster, a thread per point.
#pragma once

#include "raster/dots.h"
#include "warp/for_each_draw.h"

namespace scanlight {

struct DrawDots {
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

  /// floor(a * b) in the low bits, above which there is a bias that key_of() shifts out.
  SL_HD static Word biased_floor(float a, float b) {
#ifdef __CUDA_ARCH__
    return __float_as_uint(__fmaf_rd(a, b, kRoundingBias));
#else
    return floor_to_int(a * b);
#endif
  }

  struct alignas(16) Job {
    Affine3f pixel_from_offset;  ///< To the pixel within the footprint times the depth, and the depth.
    DotCluster raster;
    Rect rect;
    int view, first_identity, nearest_depth_bits;
    Word least_key;
    bool dense, in_place;

    SL_HD Job(const Pass& pass, const Draw& draw, int candidate, const Footprint& footprint)
        : raster(pass.lens, draw, footprint),
          rect(footprint.rect),
          view(draw.placement->view),
          first_identity(scanlight::first_identity(candidate)),
          nearest_depth_bits(as_int(footprint.near_m)),
          least_key(key_of(0, 0, nearest_depth_bits, 0)) {
      dense = pass.lens.sees_all_of(footprint, pass.window) && pass.lens.perspective && raster.one_pixel &&
              !raster.clip.cuts() && max(rect.width(), rect.height()) < 1 << kSideBits &&
              as_int(footprint.far_m) - nearest_depth_bits < 1 << kDepthBits;
      const Vec3f corner{pass.lens.centre.x - to_float(rect.x0), pass.lens.centre.y - to_float(rect.y0), 1};
      pixel_from_offset = Affine3f{{{1, 0, 0}, {0, 1, 0}, corner}} * raster.image_from_offset;

      // Bits below the 24th, read as a float, are their integer times 2^-149, so most positions need no conversion. The
      // matrix makes up for all but 2^-64 of that.
      const PositionCode& code = raster.planes.code;
      const int low_bits = code.x_bits + code.y_bits;
      in_place = code.planes == 1 && raster.planes.stride == kMaxClusterSize && low_bits <= 24 && low_bits >= 8;
      if (!in_place) return;
      const Mat3f& m = pixel_from_offset.linear;
      pixel_from_offset = {{m.x * 0x1p85F, m.y * as_float((127 + 85 - code.x_bits) << 23), m.z * 0x1p85F},
                           pixel_from_offset.translation * 0x1p-64F};
    }

    SL_HD const Word* first_read() const { return raster.planes.words; }
  };
  struct Scratch {};
  static constexpr int kMostCandidates = 96, kLeastResident = 9;

  VisibilityBuffer visibility;

  template <class Group>
  SL_DEVICE void operator()(Group& group, const Pass& pass, const Job& job, Scratch& /*scratch*/) const {
    const AtomicSink sink = visibility.sink(job.view);
    if (job.dense) return draw_dense(group, job, sink);
    const DotCluster raster = job.raster;
    for (int point = group.lane(); point < raster.planes.stride; point += kWarpSize) {
      raster.draw(pass.lens, pass.window, point, job.first_identity, sink);
    }
  }

 private:
  template <class Group>
  SL_DEVICE static void draw_dense(Group& group, const Job& job, const AtomicSink& sink) {
    const DotCluster& raster = job.raster;
    const PositionCode& code = raster.planes.code;
    const Word lane_key = group.lane() - job.least_key;
    Word keys[kPointsPerLane];
    // Exponents that differ by a multiple of two give the same key, so the scale of `p` does not matter.
    const auto set_key = [&](int i, const Vec3f& p) {
      const float shrink = reciprocal(p.z);
      keys[i] = key_of(biased_floor(p.x, shrink), biased_floor(p.y, shrink), as_int(p.z), lane_key + i * kWarpSize);
    };
    const Affine3f& m = job.pixel_from_offset;
    if (job.in_place) {
      SL_UNROLL
      for (int i = 0; i < kPointsPerLane; ++i) keys[i] = load_once(raster.planes.words + group.lane() + i * kWarpSize);
      const int x_mask = (1 << code.x_bits) - 1, y_mask = ((1 << code.y_bits) - 1) << code.x_bits;
      SL_UNROLL
      for (int i = 0; i < kPointsPerLane; ++i) {
        const int word = static_cast<int>(keys[i]);
        set_key(i, m * Vec3f{as_float(word & x_mask), as_float(word & y_mask),
                             as_float(shift_right(word, code.x_bits + code.y_bits))});
      }
    } else {
      // A missing point repeats the last, to which it then loses the tie.
      SL_UNROLL
      for (int i = 0; i < kPointsPerLane; ++i) {
        set_key(i, m * to_float(raster.planes.offset(min(group.lane() + i * kWarpSize, raster.planes.stride - 1))));
      }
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
