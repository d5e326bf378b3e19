// The schedule of discs on warps: a thread per small disc, and a queue for the large ones.
#pragma once

#include "surface/disc_blend.h"
#include "surface/resolve.h"
#include "warp/for_each_draw.h"
#include "warp/share_queue.h"

namespace scanlight {

/// Where discs go: the pictures of a batch, or one of them. The depth step needs only the keys.
struct DiscTarget {
  VisibilityBuffer visibility;
  Span<float> sums;          ///< Eight for each pixel; see DiscSums.
  SurfaceTarget surfaces{};  ///< What lies behind them does not blend.

  SL_HD DiscTarget of_view(int view) const {
    const Span<std::uint64_t> keys = visibility.sink(view).keys;
    const std::int64_t size = sums.empty() ? 0 : DiscSums::kPerPixel * keys.size;
    DiscTarget picture{{keys, visibility.extent}, {sums.slice(view * size, size), size}, surfaces};
    if (!surfaces.first_pass) picture.surfaces.gbuffer = surfaces.gbuffer.from(view, 0);
    return picture;
  }

  /// Into the first picture.
  template <DiscStep Step, std::size_t Count>
  SL_DEVICE void draw(const std::array<DiscSample<float>, Count>& samples, const Vec2<int>& payload) const {
    const AtomicSink sink{visibility.keys, visibility.extent.width};
    std::uint64_t nearest[Count];  // All are asked for before any is waited for.
    SL_UNROLL
    for (std::size_t i = 0; i < Count; ++i) {
      const DiscSample<float>& sample = samples[i];
      if (Step == DiscStep::depth && sample.covered) sink.likely(sample.x, sample.y, sample.depth_m, payload.x);
      nearest[i] = Step == DiscStep::blend && sample.covered ? sink.keys[sample.y * sink.width + sample.x] : 0;
    }
    SL_UNROLL
    for (std::size_t i = 0; Step == DiscStep::blend && i < Count; ++i) {
      const DiscSample<float>& sample = samples[i];
      const BlendShare<float> share(fetch_key(nearest + i, 0), sample.depth_m, sample.falloff);
      if (!sample.covered || !share.counts) continue;
      if (!surfaces.first_pass && sample.depth_m > surfaces.depth_behind_m(visibility.extent, sample.x, sample.y, 0))
        continue;
      const std::int64_t pixel = sample.y * sink.width + sample.x;
      float* const first = sums.slice(DiscSums::kPerPixel * pixel, DiscSums::kPerPixel);
      add(first, payload.x, share.weight);
      add(first + 4, payload.y | share.depth_bits, share.weight);
    }
  }

 private:
  SL_DEVICE static void add(float* sums, int bytes, float weight) {
    const auto part = [&](int byte) { return to_float(bit_field(bytes, 8 * byte, 8)) * weight; };
    atomic_add4(sums, part(0), part(1), part(2), part(3));
  }
};

template <DiscStep Step>
struct DrawSmallDiscs {
  static constexpr int kMostCandidates = 32, kLeastResident = 9;
  static constexpr int kMostPixelsForALane = 36;

  struct Job {
    DiscCluster cluster;
    Draw draw;
    int first_identity;

    SL_HD Job(const Pass& pass, const Draw& drawn, int candidate, const Footprint& /*footprint*/)
        : cluster(pass, drawn), draw(drawn), first_identity(scanlight::first_identity(candidate)) {}
  };
  struct Scratch {};

  DiscTarget target;
  ShareQueue queue;

  template <class Group>
  SL_DEVICE void operator()(Group& group, const Pass& pass, const Job& job, Scratch& /*scratch*/) const {
    const DiscTarget picture = target.of_view(job.draw.placement->view);
    for (int index = group.lane(); index < job.cluster.count; index += kWarpSize) {
      const CameraDisc<float> disc = job.cluster.disc(pass.lens, index);
      const Vec2<int> payload = disc_payload<Step>(pass, job.draw, job.cluster, index, disc);
      const auto put = [&](const auto& samples) { picture.draw<Step>(samples, payload); };
      if (disc.draw_if_tiny(pass.lens, pass.window, true, put)) continue;
      const Rect rect = disc.pixels(pass.lens, pass.window);
      if (rect.empty()) continue;
      if (rect.area() > kMostPixelsForALane) {
        queue.push(job.first_identity + index, rect);
        continue;
      }
      walk_pixels(true, rect, [&](bool, int x, int y) { put(std::array{disc.sample(pass.lens, true, x, y)}); });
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
      const DiscCluster cluster(pass, draw);
      const int index = bit_field(share.identity, 0, kPrimitiveBits);
      const CameraDisc<float> disc = cluster.disc(pass.lens, index);
      const Rect rect = disc.pixels(pass.lens, pass.window);
      const Vec2<int> payload = disc_payload<Step>(pass, draw, cluster, index, disc);
      const DiscTarget picture = target.of_view(draw.placement->view);
      for (int i = share.rank * kWarpSize + group.lane(); i < rect.area(); i += share.teams * kWarpSize) {
        const int x = rect.x0 + i % rect.width(), y = rect.y0 + i / rect.width();
        picture.draw<Step>(std::array{disc.sample(pass.lens, true, x, y)}, payload);
      }
    });
  }
};

}  // namespace scanlight
