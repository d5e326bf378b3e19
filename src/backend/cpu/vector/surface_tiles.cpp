// Triangles and dots on the CPU. A tile draws its clusters, then sorts its pixels by cluster, so that surfaces are
// worked out on whole vectors with one material.

#include <numeric>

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

/// Within a tile, identities count its own items, which keeps their order.
void draw_items(const Pass& pass, const Tile& tile, TileSink& sink) {
  if (pass.technique == Technique::discs) return draw_disc_depths(pass, tile, sink);
  tile.for_each_item(pass.technique == Technique::dots ? 1 : 2, [&](int index, const Item& item) {
    if (pass.technique == Technique::dots) return draw_dots(pass.lens, tile.rect, item, first_identity(index), sink);
    if (!has_alpha_mask(item.draw)) return draw_triangles(pass.lens, tile.rect, item, first_identity(index), sink);
    MaskedSink masked{pass.lens, item.draw, sink};
    draw_triangles(pass.lens, tile.rect, item, first_identity(index), masked);
    masked.flush();
  });
  sink.flush();
}

/// Writes the tile's depths, and lists the pixels that it has won: each one's item, and its place and primitive.
int list_winners(const Tile& tile, const GBuffer& gbuffer, TileSchedule::Workspace& workspace) {
  int count = 0;
  for (int y = 0; y < tile.rect.height(); ++y) {
    float* const depth_m = gbuffer.from(tile.view, tile.rect.y0 + y).depth_m + tile.rect.x0;
    for_each_run(tile.rect.width(), [&](Run x) {
      const std::array<Floats, 2> key = fetch_key(workspace.keys.data() + y * kTileSide, x);
      put(depth_m, x, key[1]);
      if (gbuffer.albedo == nullptr) return;
      const Ints identity = as_int(key[0]);
      const Masks won = in_use(x) && identity != 0;
      compress(workspace.owners.data() + count, won, identity >> kPrimitiveBits);
      compress(workspace.winners.data() + count, won,
               (indices(x) + y * kTileSide) << kPrimitiveBits | bit_field(identity, 0, kPrimitiveBits));
      count += count_bits(lane_bits(won));
    });
  }
  return count;
}

/// A counting sort, after which the pixels of item i are sorted[starts[i]] to sorted[starts[i + 1] - 1].
void sort_winners(int count, std::size_t item_count, TileSchedule::Workspace& workspace) {
  workspace.starts.assign(item_count + 2, 0);
  std::int32_t *const starts = workspace.starts.data(), *const sorted = workspace.sorted.data();
  const std::int32_t *const owners = workspace.owners.data(), *const winners = workspace.winners.data();
  for (int i = 0; i < count; ++i) ++starts[owners[i]];
  std::exclusive_scan(starts, starts + item_count + 2, starts, 0);
  for (int i = 0; i < count; ++i) sorted[starts[owners[i]]++] = winners[i];
}

template <Technique Primitive>
[[gnu::flatten]] void resolve(const Pass& pass, const Tile& tile, const GBuffer& gbuffer,
                              const TileSchedule::Workspace& workspace) {
  const auto* depths_m = reinterpret_cast<const float*>(workspace.keys.data()) + 1;
  const std::vector<std::int32_t>& starts = workspace.starts;
  for (int i = 0; i < std::ssize(tile.items); ++i) {
    if (i + 1 < std::ssize(tile.items) && starts[i + 2] > starts[i + 1]) {
      const Draw& next = tile.items[i + 1]->draw;
      constexpr bool kDots = Primitive == Technique::dots;
      Tile::prefetch_words(kDots ? PointPlanes(*next.cluster, next.words).colors() : next.words,
                           (kDots ? 1 : 2) * kMaxClusterSize);
    }
    const std::int32_t* const pixels = workspace.sorted.data() + starts[i];
    for_each_run(starts[i + 1] - starts[i], [&](Run run) {
      // Spare lanes repeat a pixel, which is harmless and needs no masks.
      const Ints entry = select(in_use(run), fetch(pixels, run), Ints(pixels[0]));
      const Ints pixel = entry >> kPrimitiveBits;
      const Samples<Ints> samples{bit_field(pixel, 0, kSideBits) + tile.rect.x0, (pixel >> kSideBits) + tile.rect.y0,
                                  bit_field(entry, 0, kPrimitiveBits), fetch(depths_m, pixel << 1)};
      put_surface<Primitive>(pass, tile.items[i]->draw, samples, gbuffer);
    });
  }
}

}  // namespace

void TileSchedule::draw_surfaces(const Pass& pass, const SurfaceTarget& target) {
  tiler_.for_each_tile(pass, [&](const Tile& tile) {
    if (tile.items.empty() && !target.first_pass) return;
    Workspace& workspace = workspaces_.local();
    const Rect& rect = tile.rect;
    for (int y = rect.y0; y <= rect.y1; ++y) {
      std::uint64_t* const row = workspace.keys.data() + (y - rect.y0) * kTileSide;
      if (target.first_pass) {
        fill_keys(row, rect.width(), visibility_key(kInfinity, 0));
      } else {
        const float* const earlier_m = target.gbuffer.from(tile.view, y).depth_m + rect.x0;
        for (int x = 0; x < rect.width(); ++x) row[x] = visibility_key(earlier_m[x], 0);
      }
    }
    TileSink sink(workspace.keys.data(), kTileSide, rect);
    draw_items(pass, tile, sink);

    const int count = list_winners(tile, target.gbuffer, workspace);
    if (count == 0) return;
    sort_winners(count, tile.items.size(), workspace);
    (pass.technique == Technique::dots ? resolve<Technique::dots>
                                       : resolve<Technique::triangles>)(pass, tile, target.gbuffer, workspace);
  });
}

}  // namespace scanlight
