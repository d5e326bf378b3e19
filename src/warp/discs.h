// The schedule of discs on warps: a thread per small disc, and a queue for the large ones.
#pragma once

#include "surface/disc_blend.h"
#include "warp/for_each_draw.h"
#include "warp/share_queue.h"

namespace scanlight {

/// Where the discs of a batch go. The depth step needs only the keys.
struct DiscTarget {
  VisibilityBuffer visibility;
  Span<float> colors, normals;

  template <DiscStep Step>
  SL_DEVICE void draw(const Lens& lens, int view, const CameraDisc<float>& disc, const Vec2<int>& payload, int x,
                      int y) const {
    disc.sample(lens, true, x, y, [&](bool covered, float depth_m, float falloff) {
      if (!covered) return;
      if constexpr (Step == DiscStep::depth) {
        visibility.sink(view).likely(x, y, depth_m, payload.x);
      } else {
        const std::int64_t pixel = (std::int64_t{view} * visibility.extent.height + y) * visibility.extent.width + x;
        const BlendShare<float> share(fetch_key(visibility.keys.slice(pixel, 1), 0), depth_m, falloff);
        if (!share.counts) return;
        add(colors.slice(4 * pixel, 4), payload.x, share.weight);
        add(normals.slice(4 * pixel, 4), payload.y | share.depth_bits, share.weight);
      }
    });
  }

 private:
  SL_DEVICE static void add(float* sums, int bytes, float weight) {
    const auto part = [&](int byte) { return to_float(bit_field(bytes, 8 * byte, 8)) * weight; };
    atomic_add4(sums, part(0), part(1), part(2), part(3));
  }
};

template <DiscStep Step>
struct DrawSmallDiscs {
  static constexpr int kMostCandidates = 32;
  static constexpr int kMostPixelsForALane = 36;

  struct Job {
    DiscCluster cluster;
    Draw draw;
    int first_identity;

    SL_HD Job(const Pass& /*pass*/, const Draw& drawn, int candidate, const Footprint& /*footprint*/)
        : cluster(drawn), draw(drawn), first_identity(scanlight::first_identity(candidate)) {}
  };
  struct Scratch {};

  DiscTarget target;
  ShareQueue queue;

  template <class Group>
  SL_DEVICE void operator()(Group& group, const Pass& pass, const Job& job, Scratch& /*scratch*/) const {
    const int view = job.draw.placement->view;
    for (int index = group.lane(); index < job.cluster.planes.stride; index += kWarpSize) {
      const CameraDisc<float> disc = job.cluster.disc(pass.lens, index);
      const Rect rect = disc.pixels(pass.lens, pass.window);
      if (rect.empty()) continue;
      if (rect.area() > kMostPixelsForALane) {
        queue.push(job.first_identity + index, rect);
        continue;
      }
      const Vec2<int> payload = disc_payload<Step>(pass, job.draw, job.cluster, index, disc);
      walk_pixels(true, rect, [&](bool, int x, int y) { target.draw<Step>(pass.lens, view, disc, payload, x, y); });
    }
  }
};

template <DiscStep Step>
struct DrawLargeDiscs {
  static constexpr int kThreads = 128;
  struct Shared {};

  Pass pass;
  DiscTarget target;
  ShareQueue queue;

  template <class Group>
  SL_DEVICE void operator()(Group& group, Shared& /*shared*/) const {
    queue.for_each(group, kThreads, [&](const Share& share) {
      const Draw draw = pass.draw(candidate_of(share.identity));
      const DiscCluster cluster(draw);
      const int index = bit_field(share.identity, 0, kPrimitiveBits);
      const CameraDisc<float> disc = cluster.disc(pass.lens, index);
      const Rect rect = disc.pixels(pass.lens, pass.window);
      const Vec2<int> payload = disc_payload<Step>(pass, draw, cluster, index, disc);
      for (int i = share.rank * kWarpSize + group.lane(); i < rect.area(); i += share.teams * kWarpSize) {
        target.draw<Step>(pass.lens, draw.placement->view, disc, payload, rect.x0 + i % rect.width(),
                          rect.y0 + i / rect.width());
      }
    });
  }
};

}  // namespace scanlight
