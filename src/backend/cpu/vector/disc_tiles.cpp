// Discs on the CPU. A tile takes both steps while its clusters and its sums are in the cache.

#include <cstring>

#include "backend/cpu/vector/sample_queue.h"
#include "backend/cpu/vector/tile_schedule.h"

namespace scanlight {
namespace {

/// Calls put(covered, x, y, depth_m, falloff, payload) for the pixels of a cluster's discs, where the payload is
/// describe(cluster, run, disc). The discs are of much the same size, so a lane each keeps the vector full however
/// large they are.
template <class Describe, class Put>
[[gnu::flatten]] void draw_cluster(const Lens lens, const Rect window, const Draw& draw, const Describe& describe,
                                   const Put& put) {
  const DiscCluster cluster(draw);
  for_each_run(cluster.planes.stride, [&](Run run) {
    const CameraDisc<Floats> disc = cluster.disc(lens, run);
    const RectOf<Ints> rect = disc.pixels(lens, window);
    const Masks active = in_use(run) && !rect.empty();
    if (!any(active)) return;
    const auto payload = describe(cluster, run, disc);
    walk_pixels(active, rect, [&](Masks walking, Ints x, Ints y) {
      disc.sample(lens, walking, x, y, [&](Masks covered, Floats depth_m, Floats falloff) {
        put(covered, x, y, depth_m, falloff, payload);
      });
    });
  });
}

template <DiscStep Step>
auto payload_of(const Pass& pass, const Draw& draw) {
  return [&](const DiscCluster& cluster, Run run, const CameraDisc<Floats>& disc) {
    return disc_payload<Step>(pass, draw, cluster, run, disc);
  };
}

void draw_depths(const Pass& pass, const Rect& window, const Draw& draw, TileSink& sink) {
  draw_cluster(pass.lens, window, draw, payload_of<DiscStep::depth>(pass, draw),
               [&](Masks covered, Ints x, Ints y, Floats depth_m, Floats /*falloff*/, const Vec2<Ints>& tag) {
                 sink(covered, x, y, depth_m, tag.x);
               });
}

/// Samples that wait for the blend. The depth step leaves its own here while there is room, which spares their discs a
/// second drawing.
class WaitingSamples {
 public:
  explicit WaitingSamples(std::vector<std::int32_t>& memory) {
    memory.resize(kFields * kStride);
    fields_ = memory.data();
  }

  /// Whether `count` more fit.
  bool has_room(std::int64_t count) const { return count_ + count <= kSize; }
  std::ptrdiff_t count() const { return count_; }
  void keep_first(std::ptrdiff_t count) { count_ = count; }

  SL_HD void push(Masks wanted, Ints pixel, Floats depth_m, Floats falloff, const Vec2<Ints>& payload) {
    const std::array<Ints, kFields> sample{pixel, as_int(depth_m), as_int(falloff), payload.x, payload.y};
    std::int32_t* const next = fields_ + count_;
    SL_UNROLL
    for (int i = 0; i < kFields; ++i) compress(next + i * kStride, wanted, sample[i]);
    count_ += count_bits(lane_bits(wanted));
  }

  SL_RARE void blend_into(const DiscSums& sums) {
    SampleQueue<4> shares;
    const auto add = [&] {
      const std::int32_t *places = shares.field(0), *weights = shares.field(1), *colors = shares.field(2),
                         *normals = shares.field(3);
      shares.drain([=, color_sums = sums.colors, normal_sums = sums.normals](std::ptrdiff_t i) {
        const std::ptrdiff_t place = places[i];
        add_weighted_bytes(color_sums + place, colors + i, as_float(weights[i]));
        add_weighted_bytes(normal_sums + place, normals + i, as_float(weights[i]));
      });
    };
    for_each_run(static_cast<int>(count_), [&](Run run) {
      const auto field = [&](int index) { return fetch(fields_ + index * kStride, run); };
      const BlendShare<Floats> share(fetch_key(sums.keys, field(0)), as_float(field(1)), as_float(field(2)));
      if (shares.push(in_use(run) && share.counts,
                      {field(0) << 2, as_int(share.weight), field(3), field(4) | share.depth_bits}))
        add();
    });
    add();
    count_ = 0;
  }

 private:
  static constexpr int kFields = 5;
  static constexpr std::ptrdiff_t kSize = 5 * kTileSide * kTileSide, kStride = kSize + 5 * kLanes;
  std::int32_t* fields_;
  std::ptrdiff_t count_ = 0;
};

void draw_steps(const Pass& pass, const Tile& tile, const DiscSteps& steps, const DiscSums& sums, TileSink& sink,
                WaitingSamples& waiting) {
  int kept = 0;  // The samples of this many items, from the first, are waiting.
  bool keeping = steps.blend;
  if (steps.depth) {
    tile.for_each_item(3, [&](int index, const Item& item) {
      if (!keeping) return draw_depths(pass, tile.rect, item.draw, sink);
      const std::ptrdiff_t before = waiting.count();
      const auto both = [&](const auto&... disc) {
        return std::pair{payload_of<DiscStep::depth>(pass, item.draw)(disc...).x,
                         payload_of<DiscStep::blend>(pass, item.draw)(disc...)};
      };
      draw_cluster(pass.lens, tile.rect, item.draw, both,
                   [&](Masks covered, Ints x, Ints y, Floats depth_m, Floats falloff, const auto& payload) {
                     sink(covered, x, y, depth_m, payload.first);
                     keeping = keeping && waiting.has_room(kLanes);
                     if (keeping) waiting.push(covered, sink.pixel(x, y), depth_m, falloff, payload.second);
                   });
      if (keeping) {
        kept = index + 1;
      } else {
        waiting.keep_first(before);
      }
    });
    sink.flush();
  }
  if (!steps.blend) return;
  waiting.blend_into(sums);
  for (const Item* item : tile.items.subspan(kept)) {
    draw_cluster(pass.lens, tile.rect, item->draw, payload_of<DiscStep::blend>(pass, item->draw),
                 [&](Masks covered, Ints x, Ints y, Floats depth_m, Floats falloff, const Vec2<Ints>& payload) {
                   waiting.push(covered, sink.pixel(x, y), depth_m, falloff, payload);
                   if (waiting.count() >= 1024) waiting.blend_into(sums);
                 });
  }
  waiting.blend_into(sums);
}

}  // namespace

void draw_disc_depths(const Pass& pass, const Tile& tile, TileSink& sink) {
  tile.for_each_item(3, [&](int /*index*/, const Item& item) { draw_depths(pass, tile.rect, item.draw, sink); });
  sink.flush();
}

void TileSchedule::draw_discs(const Pass& pass, const GBuffer& layer, const DiscSteps& steps) {
  // Only if the steps are spread over several passes do the sums need to outlive a tile.
  const bool in_one_pass = steps.start && steps.finish;
  const std::int64_t size = in_one_pass ? 0 : layer.extent.count();
  float* const all_sums = disc_sums_.resize(exec_, 8 * size).data;
  const DiscSums all{disc_keys_.resize(exec_, size).data, all_sums, all_sums + 4 * size};

  tiler_.for_each_tile(pass, [&](const Tile& tile) {
    const Rect& rect = tile.rect;
    Workspace& workspace = workspaces_.local();
    workspace.sums.resize(8 * kTileSide * kTileSide + 8 * kLanes);
    // The two planes are staggered, so that a pixel's sums do not compete for one set of the cache.
    const DiscSums own{workspace.keys.data(), workspace.sums.data(),
                       workspace.sums.data() + 4 * kTileSide * kTileSide + 8 * kLanes};
    const int stride = in_one_pass ? rect.width() : layer.extent.width;
    const DiscSums sums =
        in_one_pass ? own : all.from((std::int64_t{tile.view} * layer.extent.height + rect.y0) * stride + rect.x0);
    for (int y = 0; y < rect.height() && steps.start; ++y) {
      const DiscSums row = sums.from(y * stride);
      fill_keys(row.keys, rect.width(), visibility_key(kInfinity, 0));
      if (tile.items.empty() && in_one_pass) continue;
      for (float* plane : {row.colors, row.normals}) std::memset(plane, 0, 4 * sizeof(float) * rect.width());
    }

    TileSink sink(sums.keys, stride, rect);
    WaitingSamples waiting(workspace.disc_samples);
    draw_steps(pass, tile, steps, sums, sink, waiting);
    for (int y = 0; y < rect.height() && steps.finish; ++y) {
      const GBuffer row = layer.from(tile.view, rect.y0 + y).beside(rect.x0);
      for_each_run(rect.width(), [&](Run x) { sums.from(y * stride).average(x, row); });
    }
  });
}

}  // namespace scanlight
