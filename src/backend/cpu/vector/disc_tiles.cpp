// Discs on the CPU. A tile takes both steps while its clusters and its sums are in the cache.

#include <cstring>

#include "backend/cpu/vector/sample_queue.h"
#include "backend/cpu/vector/tile_schedule.h"

namespace scanlight {
namespace {

/// Calls put(covered, x, y, depth_m, falloff, payload) for the pixels of every disc. A cluster's discs are of much the
/// same size, so a lane each keeps the vector full however large they are.
template <DiscStep Step, class Put>
SL_HD void draw_discs_of(const Pass& pass, const Tile& tile, const Put& put) {
  const Lens lens = pass.lens;
  const Rect window = tile.rect;
  tile.for_each_item(Step == DiscStep::depth ? 3 : 0, [&](int /*index*/, const Item& item) {
    const DiscCluster cluster(item.draw);
    for_each_run(cluster.planes.stride, [&](Run run) {
      const CameraDisc<Floats> disc = cluster.disc(lens, run);
      const RectOf<Ints> rect = disc.pixels(lens, window);
      const Masks active = in_use(run) && !rect.empty();
      if (!any(active)) return;
      const Vec2<Ints> payload = disc_payload<Step>(pass, item.draw, cluster, run, disc);
      walk_pixels(active, rect, [&](Masks walking, Ints x, Ints y) {
        disc.sample(lens, walking, x, y, [&](Masks covered, Floats depth_m, Floats falloff) {
          put(covered, x, y, depth_m, falloff, payload);
        });
      });
    });
  });
}

class BlendSink {
 public:
  explicit BlendSink(const DiscSums& sums) : sums_(sums) {}  // NOLINT(*-member-init): the queues start empty.

  SL_HD void push(Masks wanted, Ints pixel, Floats depth_m, Floats falloff, const Vec2<Ints>& payload) {
    if (samples_.push(wanted, {pixel, as_int(depth_m), as_int(falloff), payload.x, payload.y})) flush();
  }

  void flush() {
    for_each_run(samples_.count(), [&](Run run) {
      const auto field = [&](int index) { return fetch(samples_.field(index), run); };
      const BlendShare<Floats> share(fetch_key(sums_.keys, field(0)), as_float(field(1)), as_float(field(2)));
      if (shares_.push(in_use(run) && share.counts,
                       {field(0) << 2, as_int(share.weight), field(3), field(4) | share.depth_bits}))
        add();
    });
    samples_.clear();
    add();
  }

 private:
  void add() {
    const std::int32_t *places = shares_.field(0), *weights = shares_.field(1), *colors = shares_.field(2),
                       *normals = shares_.field(3);
    shares_.drain([=, sums = sums_](std::ptrdiff_t i) {
      const std::ptrdiff_t place = places[i];
      add_weighted_bytes(sums.colors + place, colors + i, as_float(weights[i]));
      add_weighted_bytes(sums.normals + place, normals + i, as_float(weights[i]));
    });
  }

  DiscSums sums_;
  SampleQueue<5> samples_;
  SampleQueue<4> shares_;
};

}  // namespace

void draw_disc_depths(const Pass& pass, const Tile& tile, TileSink& sink) {
  draw_discs_of<DiscStep::depth>(
      pass, tile, [&](Masks covered, Ints x, Ints y, Floats depth_m, Floats /*falloff*/, const Vec2<Ints>& payload) {
        sink(covered, x, y, depth_m, payload.x);
      });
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
    if (steps.depth) draw_disc_depths(pass, tile, sink);
    if (steps.blend) {
      BlendSink blend(sums);
      draw_discs_of<DiscStep::blend>(
          pass, tile, [&](Masks covered, Ints x, Ints y, Floats depth_m, Floats falloff, const Vec2<Ints>& payload) {
            blend.push(covered, sink.pixel(x, y), depth_m, falloff, payload);
          });
      blend.flush();
    }
    for (int y = 0; y < rect.height() && steps.finish; ++y) {
      const GBuffer row = layer.from(tile.view, rect.y0 + y).beside(rect.x0);
      for_each_run(rect.width(), [&](Run x) { sums.from(y * stride).average(x, row); });
    }
  });
}

}  // namespace scanlight
