// Discs on the CPU. A tile takes both steps while its clusters and its sums are in the cache.

#include <algorithm>

#include "backend/cpu/vector/tile_schedule.h"

namespace scanlight {
namespace {

/// Calls put(sample, payload) for the pixels of a cluster's discs, where the payload is describe(cluster, index, disc).
/// Small discs take a lane each, and large ones a lane for each pixel of a row.
template <class Describe, class Put>
[[gnu::flatten]] void draw_cluster(const Pass& pass, const Rect window, const Draw& draw, const Describe& describe,
                                   const Put& put) {
  const Lens lens = pass.lens;
  const DiscCluster cluster(pass, draw);
  for_each_run(cluster.count, [&](Run run) {
    const CameraDisc<Floats> disc = cluster.disc(lens, run);
    const auto put_all = [&](const auto& samples) {
      const auto payload = describe(cluster, run, disc);
      SL_UNROLL
      for (const DiscSample<Floats>& sample : samples) put(sample, payload);
    };
    if (disc.draw_if_tiny(lens, window, in_use(run), put_all)) return;
    const RectOf<Ints> rect = disc.pixels(lens, window);
    const Masks seen = in_use(run) && !rect.empty(), large = rect.width() >= kLanes * 3 / 4 && rect.area() >= 64;
    for_each_lane(seen && large, [&](int lane) {
      const Ints index = run.first + lane;
      const CameraDisc<Floats> one = cluster.disc(lens, index);
      const auto payload = describe(cluster, index, one);
      const Rect its{rect.x0[lane], rect.y0[lane], rect.x1[lane], rect.y1[lane]};
      for (int y = its.y0; y <= its.y1; ++y) {
        for_each_run(its.width(), [&](Run x) {
          const DiscSample<Floats> sample = one.sample(lens, in_use(x), indices(x) + its.x0, y);
          if (any(sample.covered)) put(sample, payload);
        });
      }
    });
    const Masks active = seen && !large;
    if (!any(active)) return;
    const auto payload = describe(cluster, run, disc);
    walk_pixels(active, rect, [&](Masks walking, Ints x, Ints y) { put(disc.sample(lens, walking, x, y), payload); });
  });
}

template <DiscStep Step>
auto payload_of(const Pass& pass, const Draw& draw) {
  return [&](const DiscCluster& cluster, const auto& index, const CameraDisc<Floats>& disc) {
    return disc_payload<Step>(pass, draw, cluster, index, disc);
  };
}

void draw_depths(const Pass& pass, const Rect& window, const Draw& draw, TileSink& sink) {
  draw_cluster(pass, window, draw, payload_of<DiscStep::depth>(pass, draw),
               [&](const DiscSample<Floats>& sample, const Vec2<Ints>& tag) {
                 sink(sample.covered, sample.x, sample.y, sample.depth_m, tag.x);
               });
}

SL_RARE void blend(WaitingSamples& waiting, const DiscSums& sums) {
  constexpr int kAtOnce = 512;
  SampleQueue<4, kAtOnce> shares;
  std::int32_t bytes[2 * (kAtOnce + 2 * kLanes)];
  const auto add = [&] {
    for_each_run(shares.count(), [&](Run run) {
      put2(bytes + 2 * run.first, fetch(shares.field(2), Run{run.first}), fetch(shares.field(3), Run{run.first}));
    });
    shares.drain([&bytes, all = sums.sums, places = shares.field(0), weights = shares.field(1)](std::ptrdiff_t i) {
      add_weighted_bytes(all + places[i], bytes + 2 * i, as_float(weights[i]));
    });
  };
  for_each_run(waiting.count(), [&](Run run) {
    const auto field = [&](int index) { return fetch(waiting.field(index), run); };
    const BlendShare<Floats> share(fetch_key(sums.keys, field(0)), as_float(field(1)), as_float(field(2)));
    if (shares.push(in_use(run) && share.counts,
                    {field(0) * DiscSums::kPerPixel, as_int(share.weight), field(3), field(4) | share.depth_bits}))
      add();
  });
  add();
  waiting.keep_first(0);
}

/// The depth step leaves its samples waiting while there is room, which spares their discs a second drawing.
void draw_steps(const Pass& pass, const Tile& tile, const DiscSteps& steps, const SurfaceTarget& surfaces,
                const DiscSums& sums, TileSink& sink, WaitingSamples& waiting) {
  // True once there is no room for more.
  const auto hold = [&](const DiscSample<Floats>& sample, const Vec2<Ints>& payload) {
    Masks wanted = sample.covered;
    if (!surfaces.first_pass)
      wanted = wanted && sample.depth_m <= surfaces.depth_behind_m({pass.lens.width, pass.lens.height}, sample.x,
                                                                   sample.y, tile.view);
    return waiting.push(
        wanted, {sink.pixel(sample.x, sample.y), as_int(sample.depth_m), as_int(sample.falloff), payload.x, payload.y});
  };
  int kept = 0;  // The samples of this many items, from the first, are waiting.
  bool keeping = steps.blend;
  if (steps.depth) {
    tile.for_each_item(3, [&](const Item& item) {
      if (!keeping) return draw_depths(pass, tile.rect, item.draw, sink);
      const int before = waiting.count();
      const auto both = [&](const auto&... disc) {
        return std::pair{payload_of<DiscStep::depth>(pass, item.draw)(disc...).x,
                         payload_of<DiscStep::blend>(pass, item.draw)(disc...)};
      };
      draw_cluster(pass, tile.rect, item.draw, both, [&](const DiscSample<Floats>& sample, const auto& payload) {
        sink(sample.covered, sample.x, sample.y, sample.depth_m, payload.first);
        keeping = keeping && !hold(sample, payload.second);
      });
      if (keeping) {
        ++kept;
      } else {
        waiting.keep_first(before);
      }
    });
    sink.flush();
  }
  if (!steps.blend) return;
  blend(waiting, sums);
  for (const Item* item : tile.items.subspan(kept)) {
    draw_cluster(pass, tile.rect, item->draw, payload_of<DiscStep::blend>(pass, item->draw),
                 [&](const DiscSample<Floats>& sample, const Vec2<Ints>& payload) {
                   hold(sample, payload);
                   if (waiting.count() >= 1024) blend(waiting, sums);
                 });
  }
  blend(waiting, sums);
}

}  // namespace

void draw_disc_depths(const Pass& pass, const Tile& tile, TileSink& sink) {
  tile.for_each_item(3, [&](const Item& item) { draw_depths(pass, tile.rect, item.draw, sink); });
  sink.flush();
}

void TileSchedule::draw_discs(const Pass& pass, const GBuffer& layer, const SurfaceTarget& surfaces,
                              const DiscSteps& steps) {
  // Keys and sums need to outlive a tile only if their steps are spread over several calls.
  const bool at_once = steps.start_depth && steps.finish, blends_at_once = steps.start_blend && steps.finish;
  const std::int64_t size = layer.extent.count();
  std::uint64_t* const all_keys = keys_.resize(exec_, at_once ? 0 : size).data;
  float* const all_sums =
      disc_sums_.resize(exec_, steps.blend && !blends_at_once ? DiscSums::kPerPixel * size : 0).data;

  tiler_.for_each_tile(pass, [&](const Tile& tile) {
    const Rect& rect = tile.rect;
    Workspace& workspace = workspaces_.local();
    if (!workspace.disc_samples) workspace.disc_samples = std::make_unique_for_overwrite<WaitingSamples>();
    const TileKeys keys =
        blends_at_once ? TileKeys{workspace.keys.data(), rect.width()} : TileKeys::within(all_keys, layer.extent, tile);
    const DiscSums sums{keys.first, blends_at_once
                                        ? workspace.sums.resize(exec_, DiscSums::kPerPixel * kTileSide * kTileSide).data
                                    : steps.blend ? all_sums + DiscSums::kPerPixel * (keys.first - all_keys)
                                                  : nullptr};
    if (steps.start_depth) keys.start(tile, layer.extent, surfaces);
    for (int y = 0; y < rect.height() && steps.start_blend; ++y) {
      if (blends_at_once && !at_once)
        std::copy_n(TileKeys::within(all_keys, layer.extent, tile).row(y), rect.width(), keys.row(y));
      if (tile.items.empty() && blends_at_once) continue;
      std::fill_n(sums.from(y * keys.stride).sums, DiscSums::kPerPixel * rect.width(), 0.0F);
    }

    TileSink sink(keys.first, keys.stride, rect);
    draw_steps(pass, tile, steps, surfaces, sums, sink, *workspace.disc_samples);
    for (int y = 0; y < rect.height() && steps.finish; ++y) {
      const GBuffer row = layer.from(tile.view, rect.y0 + y).beside(rect.x0);
      for_each_run(rect.width(), [&](Run x) { sums.from(y * keys.stride).average(x, row); });
    }
  });
}

}  // namespace scanlight
