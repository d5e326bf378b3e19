#pragma once

#include <tbb/parallel_for.h>

#include <atomic>
#include <cstring>
#include <numeric>
#include <string>

#include "base/abandoned.h"
#include "exec/executor.h"
#include "math/simd.h"

namespace scanlight {

/// TBB's threads, each on vectors.
struct CpuExecutor {
  static constexpr bool kSharesHostMemory = true;
  static constexpr std::int64_t kPixelsPerBatch = 1 << 20;
  static constexpr WaveCosts kWaves{.first_clusters = 24, .growth = 2, .discs = 200, .discs_per_pixel = 0.01};

  const std::atomic<bool>* abandon = nullptr;  ///< See Renderer::watch().

  /// For places at which no working memory is half changed.
  void stop_if_abandoned() const {
    if (abandon != nullptr && *abandon) throw_abandoned();
  }

  static std::string name() { return std::string("cpu ") + hwy::TargetName(HWY_STATIC_TARGET); }
  static std::uint64_t spare_bytes() { return 0; }

  static std::shared_ptr<void> allocate(std::size_t bytes) {
    static constexpr std::align_val_t kCacheLine{64};
    return {::operator new(bytes, kCacheLine), [](void* memory) { ::operator delete(memory, kCacheLine); }};
  }
  static void upload(void* target, const void* source, std::size_t bytes) { std::memcpy(target, source, bytes); }
  static void download(void* target, const void* source, std::size_t bytes) { std::memcpy(target, source, bytes); }
  static void fill(void* target, int byte, std::size_t bytes) { std::memset(target, byte, bytes); }
  static void finish() {}
  static void exclusive_scan(Span<std::uint32_t> values) {
    std::exclusive_scan(values.data, values.data + values.size, values.data, 0U);
  }

  template <class Kernel>
  static void for_each(int count, const Kernel& kernel) {
    tbb::parallel_for(tbb::blocked_range(0, count, 256), [&](const tbb::blocked_range<int>& range) {
      for (int i = range.begin(); i < range.end(); ++i) kernel(i);
    });
  }

  template <class Kernel>
  void for_each_pixel(const Extent& extent, const Kernel& kernel) const {
    int pixels_per_task = 4096;
    if constexpr (requires { Kernel::kPixelsPerTask; }) pixels_per_task = Kernel::kPixelsPerTask;
    const tbb::blocked_range rows(0, extent.height * extent.layers, ceil_div(pixels_per_task, extent.width));
    const auto run_rows = [&](const tbb::blocked_range<int>& range) __attribute__((flatten, noinline)) {
      const Kernel local = kernel;  // So that stores cannot alias its settings.
      for (int row = range.begin(); row < range.end(); ++row) {
        const int y = row % extent.height, layer = row / extent.height;
        for_each_run(extent.width, [&](Run x) { local(x, y, layer); });
      }
    };
    tbb::parallel_for(rows, [&](const tbb::blocked_range<int>& range) { stop_if_abandoned(), run_rows(range); });
  }
};

}  // namespace scanlight
