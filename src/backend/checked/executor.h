#pragma once

#include <algorithm>
#include <cstring>
#include <numeric>
#include <string>

#include "backend/checked/fibers.h"
#include "exec/executor.h"

namespace scanlight {

class CheckedExecutor {
 public:
  static constexpr bool kSharesHostMemory = false;
  static constexpr std::int64_t kPixelsPerBatch = 1 << 16;
  static constexpr int kResidentGroups = 3;
  static constexpr WaveCosts kWaves{.first_clusters = 4, .growth = 2};

  static std::string name() { return "checked"; }
  static std::uint64_t spare_bytes() { return 0; }

  static std::shared_ptr<void> allocate(std::size_t bytes) {
    const std::shared_ptr<void> memory(std::malloc(bytes), std::free);
    poison(memory.get(), bytes);
    return memory;
  }
  static void upload(void* target, const void* source, std::size_t bytes) { download(target, source, bytes); }
  static void download(void* target, const void* source, std::size_t bytes) {
    std::copy_n(static_cast<const std::byte*>(source), bytes, static_cast<std::byte*>(target));
  }
  static void fill(void* target, int byte, std::size_t bytes) { std::memset(target, byte, bytes); }
  static void finish() {}
  static void exclusive_scan(Span<std::uint32_t> values) {
    std::exclusive_scan(values.data, values.data + values.size, values.data, 0U);
  }

  template <class Kernel>
  void for_each(int count, const Kernel& kernel) {
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random_);
    for (const int index : order) kernel(index);
  }

  template <class Kernel>
  void for_each_pixel(const Extent& extent, const Kernel& kernel) {
    for_each(static_cast<int>(extent.count()), [&](int i) {
      kernel(i % extent.width, i / extent.width % extent.height, i / extent.width / extent.height);
    });
  }

  template <class Kernel>
  void for_each_group(int count, const Kernel& kernel) {
    using Shared = typename Kernel::Shared;
    const std::shared_ptr<void> shared = allocate(sizeof(Shared));
    for_each(count, [&](int index) {
      poison(shared.get(), sizeof(Shared));
      fibers_.run(index, count, Kernel::kThreads,
                  [&](FiberGroup& group) { kernel(group, *static_cast<Shared*>(shared.get())); });
    });
  }

 private:
  /// As floats these bytes are a huge number, and as indices far out of range.
  static void poison(void* memory, std::size_t bytes) { std::memset(memory, 0x7E, bytes); }

  std::mt19937 random_{1};
  Fibers fibers_;
};

}  // namespace scanlight
