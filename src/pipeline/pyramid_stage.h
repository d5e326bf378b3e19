// A depth pyramid in the executor's memory, with a copy that the host can read.
#pragma once

#include <vector>

#include "surface/farthest_depths.h"

namespace scanlight {

template <Executor Exec>
class PyramidStage {
 public:
  DepthPyramid on_device, on_host;

  explicit PyramidStage(Exec& exec) : exec_(exec) {}

  void clear() { on_device = on_host = {}; }

  /// Waits for the source. `settled_m` may be given if that has only gained nearer depths since the last call.
  void fill(const NearestDepths& source, int border_px = 0, std::optional<float> settled_m = {}) {
    if (on_device.cells.empty() || on_device.width != source.extent.width) settled_m.reset();
    views_ = source.extent.layers;
    on_device = {.width = source.extent.width, .height = source.extent.height, .border_px = border_px};
    on_device.cells = cells_.resize(exec_, std::int64_t{views_} * on_device.cells_per_view());
    exec_.for_each(views_ * on_device.cells_below(1), FindFarthest{source, on_device, settled_m});
    coarsen();
    on_host = {};
    if (!source.empty()) fetch();
  }

  /// After kernels have written the finest level.
  void refresh() { coarsen(), fetch(); }

 private:
  void coarsen() {
    for (int index = 1; index < DepthPyramid::kLevels; ++index) {
      const CoarsenPyramid kernel{on_device, index};
      exec_.for_each(views_ * kernel.cells_per_view(), kernel);
    }
  }

  void fetch() {
    on_host = on_device;
    if constexpr (Exec::kSharesHostMemory) return;
    copy_.resize(on_device.cells.size);
    on_host.cells.data = copy_.data();
    exec_.download(copy_.data(), on_device.cells.data, copy_.size() * sizeof(float));
  }

  Exec& exec_;
  int views_ = 0;
  Buffer<float> cells_;
  std::vector<float> copy_;
};

}  // namespace scanlight
