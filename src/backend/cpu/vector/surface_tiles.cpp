// Points and triangles on the CPU. The picture is halved until each tile fits a thread's cache and holds a fair share
// of the work. A tile draws its clusters, then sorts its pixels by cluster, so that surfaces are worked out on whole
// vectors with one material.

#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <numeric>

#include "backend/cpu/vector/tile_schedule.h"
#include "exec/cache_hints.h"
#include "raster/points.h"
#include "raster/triangles.h"

namespace scanlight {
namespace {

using Item = SurfaceTiles::Item;
using ItemList = std::vector<const Item*>;

constexpr int kTileSideBits = 8, kTileSide = 1 << kTileSideBits;

/// A tile's visibility buffer. Samples queue up and are applied later in a loop with no branch to mispredict.
class TileSink {
 public:
  TileSink(std::uint64_t* keys, const Rect& rect) : keys_(keys), origin_((rect.y0 << kTileSideBits) + rect.x0) {}

  SL_HD void operator()(Masks wanted, Ints x, Ints y, Floats depth_m, Ints identity) {
    compress(pixels_ + count_, wanted, (y << kTileSideBits) + x - origin_);
    compress(depths_m_ + count_, wanted, depth_m);
    compress(identities_ + count_, wanted, identity);
    count_ += count_bits(lane_bits(wanted));
    if (count_ >= kQueue) flush();
  }

  void flush() {
    // Keys sort as float64 too.
    std::uint64_t* const keys = keys_;
    for (int i = 0, count = static_cast<int>(count_); i < count; ++i) {
      const auto key = std::bit_cast<double>(visibility_key(depths_m_[i], identities_[i]));
      keys[pixels_[i]] = std::bit_cast<std::uint64_t>(smaller(key, std::bit_cast<double>(keys[pixels_[i]])));
    }
    count_ = 0;
  }

 private:
  static constexpr int kQueue = 512;
  std::uint64_t* keys_;
  int origin_;
  std::ptrdiff_t count_ = 0;
  std::int32_t pixels_[kQueue + kLanes], identities_[kQueue + kLanes];
  float depths_m_[kQueue + kLanes];
};

void prefetch_words(const void* first, int count) {
  for (int i = 0; i < count; i += kCacheLineWords) prefetch(static_cast<const Word*>(first) + i);
}

void draw_points(const Lens lens, const Rect rect, const Item& item, int identity, TileSink& sink) {
  const PointRaster raster(lens, item.draw, item.footprint);
  for_each_run(raster.planes.stride, [&](Run run) { raster.draw(lens, rect, run, identity, sink); });
}

void draw_triangles(const Lens lens, const Rect rect, const Item& item, int identity, TileSink& sink) {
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
    const auto at = [&](const I& vertex) { return Vec2<I>{fetch(snapped[0], vertex), fetch(snapped[1], vertex)}; };
    return SnappedTriangle<I>{at(corners.x), at(corners.y), at(corners.z)};
  };
  const auto corners_m_at = [&]<class I>(const Vec3<I>& corners) {
    const auto at = [&](const I& vertex) {
      return Vec3<FloatOf<I>>{fetch(vertices_m[0], vertex), fetch(vertices_m[1], vertex), fetch(vertices_m[2], vertex)};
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

/// One picture of one pass.
struct Picture {
  const Pass& pass;
  const SurfaceTarget& target;
  int view;
  std::int64_t most_work;
  tbb::enumerable_thread_specific<SurfaceTiles::Workspace>& workspaces;

  void divide(const Rect& rect, const ItemList& items) const {
    constexpr int kLeastSide = 2;
    const bool across = rect.width() >= rect.height();
    const int side = across ? rect.width() : rect.height();
    if (side <= kLeastSide || (side <= kTileSide && (std::ssize(items) <= most_work || !splits_well(rect, items)))) {
      return draw_tile(rect, items);
    }
    std::array halves{rect, rect};
    const int first = side > kTileSide ? ceil_div(side, kTileSide) / 2 * kTileSide : side / 2;
    if (across) {
      halves[0].x1 = (halves[1].x0 = rect.x0 + first) - 1;
    } else {
      halves[0].y1 = (halves[1].y0 = rect.y0 + first) - 1;
    }
    const auto descend = [&](const Rect& half) {
      ItemList inside(items.size());
      std::size_t count = 0;
      for (const Item* item : items) {
        inside[count] = item;
        count += item->footprint.rect.overlaps(half) ? 1 : 0;
      }
      inside.resize(count);
      divide(half, inside);
    };
    tbb::parallel_invoke([&] { descend(halves[0]); }, [&] { descend(halves[1]); });
  }

  /// A cluster is drawn once for each tile that it touches, so tiles should stay larger than most clusters.
  static bool splits_well(const Rect& rect, const ItemList& items) {
    const auto small = std::ranges::count_if(items, [&](const Item* item) {
      return 2 * max(item->footprint.rect.width(), item->footprint.rect.height()) <= max(rect.width(), rect.height());
    });
    return 2 * small > std::ssize(items);
  }

  /// Within a tile, identities count its own items, which keeps their order.
  void draw_tile(const Rect& rect, const ItemList& items) const {
    if (items.empty() && !target.first_pass) return;
    SurfaceTiles::Workspace& workspace = workspaces.local();
    workspace.keys.resize(kTileSide * kTileSide);
    std::uint64_t* const keys = workspace.keys.data();
    for (int y = rect.y0; y <= rect.y1; ++y) {
      std::uint64_t* const row = keys + (y - rect.y0) * kTileSide;
      if (target.first_pass) {
        std::fill_n(row, rect.width(), visibility_key(kInfinity, 0));
      } else {
        for (int x = 0; x < rect.width(); ++x) row[x] = visibility_key(target.earlier_depth_m(rect.x0 + x, y, view), 0);
      }
    }

    TileSink sink(keys, rect);
    for (int i = 0; i < std::ssize(items); ++i) {
      if (i + 4 < std::ssize(items)) prefetch_words(items[i + 4]->draw.cluster, kClusterWords + 8);
      if (i + 8 < std::ssize(items)) prefetch_words(items[i + 8], sizeof(Item) / sizeof(Word));
      if (i + 1 < std::ssize(items))
        prefetch_words(items[i + 1]->draw.words, (pass.kind == Kind::points ? 1 : 2) * kMaxClusterSize);
      (pass.kind == Kind::points ? draw_points : draw_triangles)(pass.lens, rect, *items[i], first_identity(i), sink);
    }
    sink.flush();

    for (int y = rect.y0; y <= rect.y1; ++y) {
      const auto* row = reinterpret_cast<const float*>(keys + (y - rect.y0) * kTileSide);
      float* const depth_m = target.gbuffer.from(view, y).depth_m + rect.x0;
      for_each_run(rect.width(), [&](Run x) { put(depth_m, x, fetch_odd(row, x.first)); });
    }
    if (target.gbuffer.albedo == nullptr || items.empty()) return;
    sort_pixels(rect, std::ssize(items), workspace);
    (pass.kind == Kind::points ? resolve<Kind::points>(rect, items, workspace)
                               : resolve<Kind::mesh>(rect, items, workspace));
  }

  /// A counting sort. Afterwards starts[i] is where the pixels of item i start; each is its place and its primitive.
  static void sort_pixels(const Rect& rect, std::int64_t item_count, SurfaceTiles::Workspace& workspace) {
    const auto for_each_key = [&, keys = workspace.keys.data()](const auto& visit) {
      for (int row = 0; row < rect.height() * kTileSide; row += kTileSide) {
        for (int pixel = row, end = row + rect.width(); pixel < end; ++pixel) visit(pixel, identity_of(keys[pixel]));
      }
    };
    workspace.starts.assign(item_count + 2, 0);
    workspace.sorted.resize(kTileSide * kTileSide);
    std::int32_t *const starts = workspace.starts.data(), *const sorted = workspace.sorted.data();
    for_each_key([&](int, int identity) { ++starts[identity >> kPrimitiveBits]; });
    std::exclusive_scan(starts, starts + item_count + 2, starts, 0);
    for_each_key([&](int pixel, int identity) {
      sorted[starts[identity >> kPrimitiveBits]++] = pixel << kPrimitiveBits | bit_field(identity, 0, kPrimitiveBits);
    });
  }

  template <Kind Primitive>
  void resolve(const Rect& rect, const ItemList& items, const SurfaceTiles::Workspace& workspace) const {
    const auto* depths_m = reinterpret_cast<const float*>(workspace.keys.data()) + 1;
    for (int i = 0; i < std::ssize(items); ++i) {
      if (i + 1 < std::ssize(items) && workspace.starts[i + 2] > workspace.starts[i + 1]) {
        const Draw& next = items[i + 1]->draw;
        prefetch_words(Primitive == Kind::points ? PointPlanes(*next.cluster, next.words).colors() : next.words,
                       (Primitive == Kind::points ? 1 : 2) * kMaxClusterSize);
      }
      const std::int32_t* const pixels = workspace.sorted.data() + workspace.starts[i];
      for_each_run(workspace.starts[i + 1] - workspace.starts[i], [&](Run run) {
        // Spare lanes repeat a pixel, which is harmless and needs no masks.
        const Ints entry = select(in_use(run), fetch(pixels, run), Ints(pixels[0]));
        const Ints pixel = entry >> kPrimitiveBits;
        const Samples<Ints> samples{bit_field(pixel, 0, kTileSideBits) + rect.x0, (pixel >> kTileSideBits) + rect.y0,
                                    bit_field(entry, 0, kPrimitiveBits), fetch(depths_m, pixel << 1)};
        put_surface<Primitive>(pass, items[i]->draw, samples, target.gbuffer);
      });
    }
  }
};

}  // namespace

void SurfaceTiles::draw(const Pass& pass, const SurfaceTarget& target) {
  items_.resize(pass.candidate_count);
  for_each_candidate(pass, 512, [&](int candidate, const Draw& draw, const Footprint& footprint) {
    items_[candidate] = {draw, footprint};
  });
  std::vector<ItemList> by_view(pass.views.size);
  std::int64_t total = 0;
  for (const Item& item : items_) {
    if (item.footprint.rect.empty()) continue;
    by_view[item.draw.placement->view].push_back(&item);
    ++total;
  }
  const std::int64_t most_work = max<std::int64_t>(total / (8 * tbb::this_task_arena::max_concurrency()), 256);
  tbb::parallel_for(0, static_cast<int>(by_view.size()), [&](int view) {
    Picture{pass, target, view, most_work, workspaces_}.divide(pass.window, by_view[view]);
  });
}

}  // namespace scanlight
