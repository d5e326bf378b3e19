// Triangles and dots on the CPU. A tile draws its clusters, then sorts its pixels by cluster, so that surfaces are
// worked out on whole vectors with one material.

#include <utility>

#include "backend/cpu/vector/sample_queue.h"
#include "backend/cpu/vector/tile_schedule.h"
#include "raster/dots.h"

namespace scanlight {
namespace {

constexpr int kSideBits = std::countr_zero(unsigned{kTileSide});

[[gnu::flatten]] void draw_dots(const Lens lens, const Rect rect, const Item& item, int identity, TileSink& sink) {
  const DotCluster cluster(lens, item.draw, item.footprint);
  for_each_run(cluster.planes.stride, [&](Run run) { cluster.draw(lens, rect, run, identity, sink); });
}

template <class Sink>
[[gnu::flatten]] void draw_triangles(const Lens lens, const Rect rect, const Item& item, int identity, Sink& sink) {
  const MeshCluster mesh(item.draw);
  float vertices_m[3][kMaxClusterVertices];
  std::int32_t snapped[2][kMaxClusterVertices];
  for_each_run(mesh.planes.stride, [&](Run run) {
    const Vec3<Floats> vertex_m = mesh.vertex_m(run);
    const Vec2<Ints> pixel = project_vertex(lens, vertex_m);
    const Run whole{run.first};
    for (int axis = 0; axis < 3; ++axis) put(vertices_m[axis], whole, vertex_m[axis]);
    put(snapped[0], whole, pixel.x);
    put(snapped[1], whole, pixel.y);
  });

  const auto triangle_at = [&]<class I>(const Vec3<I>& corners) {
    const auto at = [&](const I& vertex) {
      const auto index = among(vertex, kMaxClusterVertices);
      return Vec2<I>{fetch(snapped[0], index), fetch(snapped[1], index)};
    };
    return SnappedTriangle<I>{at(corners.x), at(corners.y), at(corners.z)};
  };
  const auto corners_m_at = [&]<class I>(const Vec3<I>& corners) {
    const auto at = [&](const I& vertex) {
      const auto index = among(vertex, kMaxClusterVertices);
      return Vec3<FloatOf<I>>{fetch(vertices_m[0], index), fetch(vertices_m[1], index), fetch(vertices_m[2], index)};
    };
    return std::array{at(corners.x), at(corners.y), at(corners.z)};
  };
  const Team<Ints> team{lane_index() & 3, lane_index() >> 2, 4, kLanes / 4};
  for_each_run(mesh.planes.triangle_count, [&](Run run) {
    const Vec3<Ints> corners = mesh.planes.corners(run);
    const Masks large = draw_small_triangles<48>(
        lens, rect, mesh, in_use(run), triangle_at(corners), [&] { return corners_m_at(corners); },
        indices(run) + identity, sink);
    for_each_lane(large, [&](int lane) {
      const Vec3i one = mesh.planes.corners(run.first + lane);
      const std::array corners_m = corners_m_at(one);
      const SnappedTriangle<int> triangle = triangle_at(one);
      if (needs_clipping(triangle) && out_of_view(lens, corners_m)) return;
      if constexpr (std::is_same_v<Sink, TileSink>) {
        if (needs_clipping(triangle) || triangle.pixels().width() >= 2 * kLanes) {
          RowSink rows{sink, rect.x1};
          return draw_large_triangle(lens, rect, mesh, Team<Ints>{lane_index(), 0, kLanes, 1}, corners_m, triangle,
                                     identity + run.first + lane, rows);
        }
      }
      draw_large_triangle(lens, rect, mesh, team, corners_m, triangle, identity + run.first + lane, sink);
    });
  });
}

/// Holds back the samples of one cluster until a vector of them can be tested against its alpha mask.
struct MaskedSink {
  const Lens& lens;
  const Draw& draw;
  TileSink& sink;
  SampleQueue<4> queue;

  SL_HD void operator()(Masks wanted, Ints x, Ints y, Floats depth_m, Ints identity) {
    if (queue.push(wanted, {x, y, as_int(depth_m), identity})) flush();
  }
  SL_RARE void flush() {
    for_each_run(queue.count(), [&](Run run) {
      const Ints x = fetch(queue.field(0), run), y = fetch(queue.field(1), run), identity = fetch(queue.field(3), run);
      const Samples<Ints> samples{x, y, bit_field(identity, 0, kPrimitiveBits), as_float(fetch(queue.field(2), run))};
      sink(in_use(run) && passes_alpha_mask(lens, draw, samples), x, y, samples.depth_m, identity);
    });
    queue.keep_first(0);
  }
};

void draw_items(const Pass& pass, const Tile& tile, TileSink& sink) {
  if (pass.technique == Technique::discs) return draw_disc_depths(pass, tile, sink);
  tile.for_each_item(pass.technique == Technique::dots ? 1 : 2, [&](const Item& item) {
    const int identity = first_identity(item.candidate);
    if (pass.technique == Technique::dots) return draw_dots(pass.lens, tile.rect, item, identity, sink);
    if (!has_alpha_mask(item.draw)) return draw_triangles(pass.lens, tile.rect, item, identity, sink);
    MaskedSink masked{pass.lens, item.draw, sink};
    draw_triangles(pass.lens, tile.rect, item, identity, masked);
    masked.flush();
  });
  sink.flush();
}

/// Writes the tile's depths, and lists the pixels that it has won: each one's candidate, and its place and primitive.
int list_winners(const Tile& tile, const TileKeys& keys, const GBuffer& gbuffer, TileSchedule::Workspace& workspace) {
  int count = 0;
  for (int y = 0; y < tile.rect.height(); ++y) {
    float* const depth_m = gbuffer.from(tile.view, tile.rect.y0 + y).depth_m + tile.rect.x0;
    for_each_run(tile.rect.width(), [&](Run x) {
      const std::array<Floats, 2> key = fetch_key(keys.row(y), x);
      put(depth_m, x, key[1]);
      if (gbuffer.albedo == nullptr) return;
      const Ints identity = as_int(key[0]);
      const Masks won = in_use(x) && identity != 0;
      compress(workspace.owners.data() + count, won, (identity >> kPrimitiveBits) - 1);
      compress(workspace.winners.data() + count, won,
               (indices(x) + y * kTileSide) << kPrimitiveBits | bit_field(identity, 0, kPrimitiveBits));
      count += count_bits(lane_bits(won));
    });
  }
  return count;
}

/// A counting sort of the pixels by their candidate.
void sort_winners(const Pass& pass, int count, TileSchedule::Workspace& workspace) {
  workspace.places.resize(max<std::size_t>(workspace.places.size(), pass.candidate_count));
  std::vector<TileSchedule::Winner>& winning = workspace.winning;
  std::int32_t *const places = workspace.places.data(), *const sorted = workspace.sorted.data();
  const std::int32_t *const owners = workspace.owners.data(), *const winners = workspace.winners.data();
  winning.clear();
  for (int i = 0; i < count; ++i) {
    if (places[owners[i]]++ == 0) winning.push_back({.candidate = owners[i]});
  }
  int end = 0;
  for (TileSchedule::Winner& winner : winning) {
    const int first = std::exchange(end, end + places[winner.candidate]);
    winner = {winner.candidate, first, end, pass.draw(winner.candidate)};
    places[winner.candidate] = first;
  }
  for (int i = 0; i < count; ++i) sorted[places[owners[i]]++] = winners[i];
  for (const TileSchedule::Winner& winner : winning) places[winner.candidate] = 0;
}

template <Technique Primitive>
[[gnu::flatten]] void resolve(const Pass& pass, const Tile& tile, const GBuffer& gbuffer,
                              const TileSchedule::Workspace& workspace) {
  const float* const depths_m = gbuffer.from(tile.view, 0).depth_m;
  const std::span<const TileSchedule::Winner> winning = workspace.winning;
  for (std::size_t i = 0; i < winning.size(); ++i) {
    if (i + 1 < winning.size()) {
      const Draw& next = winning[i + 1].draw;
      constexpr bool kDots = Primitive == Technique::dots;
      Tile::prefetch_words(kDots ? PointPlanes(*next.cluster, next.words).colors() : next.words,
                           (kDots ? 1 : 2) * kMaxClusterSize);
    }
    const std::int32_t* const pixels = workspace.sorted.data() + winning[i].first;
    for_each_run(winning[i].end - winning[i].first, [&](Run run) {
      // Spare lanes repeat a pixel, which is harmless and needs no masks.
      const Ints entry = select(in_use(run), fetch(pixels, run), Ints(pixels[0]));
      const Ints pixel = entry >> kPrimitiveBits;
      const Ints x = bit_field(pixel, 0, kSideBits) + tile.rect.x0, y = (pixel >> kSideBits) + tile.rect.y0;
      const Samples<Ints> samples{x, y, bit_field(entry, 0, kPrimitiveBits),
                                  fetch(depths_m, y * gbuffer.extent.width + x)};
      put_surface<Primitive>(pass, winning[i].draw, samples, gbuffer);
    });
  }
}

}  // namespace

void TileKeys::start(const Tile& tile, const Extent& extent, const SurfaceTarget& earlier) const {
  const Rect& rect = tile.rect;
  for (int y = 0; y < rect.height(); ++y) {
    std::uint64_t* const keys = row(y);
    if (earlier.first_pass) {
      fill_keys(keys, rect.width(), visibility_key(kInfinity, 0));
    } else {
      for (int x = 0; x < rect.width(); ++x)
        keys[x] = visibility_key(earlier.depth_behind_m(extent, rect.x0 + x, rect.y0 + y, tile.view), 0);
    }
  }
}

void TileSchedule::draw_surfaces(const Pass& pass, const SurfaceTarget& target, const PassSteps& steps) {
  const Extent& extent = target.gbuffer.extent;
  const bool at_once = steps.start && steps.finish;
  std::uint64_t* const all = keys_.resize(exec_, at_once ? 0 : extent.count()).data;
  tiler_.for_each_tile(pass, [&](const Tile& tile) {
    if (tile.items.empty() && at_once && !target.first_pass) return;
    Workspace& workspace = workspaces_.local();
    const TileKeys keys = at_once ? TileKeys{workspace.keys.data(), kTileSide} : TileKeys::within(all, extent, tile);
    if (steps.start) keys.start(tile, extent, target);
    TileSink sink(keys.first, keys.stride, tile.rect);
    draw_items(pass, tile, sink);

    const int count = steps.finish ? list_winners(tile, keys, target.gbuffer, workspace) : 0;
    if (count == 0) return;
    sort_winners(pass, count, workspace);
    (pass.technique == Technique::dots ? resolve<Technique::dots>
                                       : resolve<Technique::triangles>)(pass, tile, target.gbuffer, workspace);
  });
}

}  // namespace scanlight
