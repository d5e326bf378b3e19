// How the hot loops run on the CPU: a thread owns a tile of the picture, small enough for its cache, so it needs no
// atomic operations. warp/schedule.h is its counterpart.
#pragma once

#include <tbb/enumerable_thread_specific.h>

#include "backend/cpu/vector/executor.h"
#include "backend/cpu/vector/sample_queue.h"
#include "backend/cpu/vector/tiles.h"
#include "splat/blend.h"
#include "surface/disc_blend.h"
#include "surface/resolve.h"

namespace scanlight {

/// Samples of discs that wait for the blend: the pixel, the depth, the falloff and the two words of the payload.
using WaitingSamples = SampleQueue<5, 5 * kTileSide * kTileSide>;

class TileSchedule {
 public:
  /// A cluster that has won pixels of a tile.
  struct Winner {
    int candidate, first, end;
    Draw draw;
  };

  /// One thread's working memory.
  struct Workspace {
    static constexpr std::size_t kPixels = kTileSide * kTileSide + kLanes;
    std::vector<std::uint64_t> keys = std::vector<std::uint64_t>(kPixels);
    std::vector<std::int32_t> owners = std::vector<std::int32_t>(kPixels), winners = owners, sorted = owners;
    std::vector<std::int32_t> places;  ///< For each candidate; all 0 between tiles.
    std::vector<Winner> winning;
    Buffer<float> sums;
    std::unique_ptr<WaitingSamples> disc_samples;
    std::vector<std::vector<std::uint64_t>> splat_lists;  ///< For each tile, the splats that this thread projected.
    std::vector<std::uint64_t> sorted_splats;
  };

  explicit TileSchedule(CpuExecutor& exec) : exec_(exec) {}

  // Lists here grow as they fill, so there is nothing to count.
  static constexpr int kCounters = 0;
  static void use_counters(Span<std::uint64_t> /*counters*/) {}
  static bool is_complete(std::span<const std::uint64_t> /*counters*/) { return true; }

  void draw_surfaces(const Pass& pass, const SurfaceTarget& target, const PassSteps& steps);
  void draw_discs(const Pass& pass, const GBuffer& layer, const SurfaceTarget& surfaces, const DiscSteps& steps);
  const std::uint64_t* keys() { return keys_.resize(exec_, 0).data; }
  void draw_splats(const Pass& pass, const SplatTarget& target);

 private:
  CpuExecutor& exec_;
  Tiler tiler_{exec_};
  tbb::enumerable_thread_specific<Workspace> workspaces_;
  Buffer<std::uint64_t> keys_;  ///< Of whole pictures, while they must outlive a tile.
  Buffer<float> disc_sums_;
  Buffer<ProjectedSplat<float>> splats_;
  Buffer<SplatDepth<float>> depths_;
};

/// A tile's part of a visibility buffer.
struct TileKeys {
  std::uint64_t* first;
  int stride;

  /// Within the keys of whole pictures.
  static TileKeys within(std::uint64_t* all, const Extent& extent, const Tile& tile) {
    return {all + (std::int64_t{tile.view} * extent.height + tile.rect.y0) * extent.width + tile.rect.x0, extent.width};
  }
  std::uint64_t* row(int y) const { return first + std::int64_t{y} * stride; }
  void start(const Tile& tile, const Extent& extent, const SurfaceTarget& earlier) const;
};

void draw_disc_depths(const Pass& pass, const Tile& tile, TileSink& sink);

}  // namespace scanlight
