// An executor owns memory and runs kernels on one processor. It knows nothing about rendering.
//
// A kernel is a trivially copyable struct of spans and settings with a const call operator. Work runs in the order
// in which it was given and is complete after finish().
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "exec/span.h"

namespace scanlight {

/// Columns, rows and layers of a stack of pictures.
struct Extent {
  int width = 0, height = 1, layers = 1;

  SL_HD std::int64_t count() const { return std::int64_t{width} * height * layers; }
};

/// For work that is cut into waves, each of which is waited for and looked at.
struct WaveCosts {
  double first_clusters = 0;              ///< In the first wave.
  double growth = 0;                      ///< A later one has this many times as many as all before it.
  double discs = 0, discs_per_pixel = 0;  ///< What could be drawn in the time that a wave adds.
};

/// Besides these, an executor has
///
///   for_each(count, kernel)         kernel(int index), once per index
///   for_each_pixel(extent, kernel)  kernel(x, y, layer), where x is an int or a Run of neighbouring columns
///   exclusive_scan(span)
///
/// and one with warps (CUDA, checked) has
///
///   for_each_group(count, kernel)   kernel(group, shared) on Kernel::kThreads threads that share a Kernel::Shared,
///                                   which starts out uninitialized; if there is a Kernel::kLeastResident, registers
///                                   are rationed so that as many groups fit on a multiprocessor
///
/// A group offers index(), count(), thread(), warp(), lane(), sync(), and within a warp sync_warp(), ballot(flag),
/// shuffle(value, lane), least(value) and most(value). Every thread of the warp or group must make the same calls.
template <class E>
concept Executor = requires(E exec, void* target, const void* source, std::size_t size) {
  { exec.allocate(size) } -> std::same_as<std::shared_ptr<void>>;
  exec.upload(target, source, size);
  exec.download(target, source, size);  // Waits for earlier work.
  exec.fill(target, 0, size);
  exec.finish();
  { E::kSharesHostMemory } -> std::convertible_to<bool>;
};

inline constexpr int kWarpSize = 32;

/// Scratch memory that only grows, so that a steady frame allocates nothing. Contents do not survive growth.
template <class T>
class Buffer {
 public:
  Span<T> resize(Executor auto& exec, std::int64_t count) {
    if (count > capacity_) {
      const std::int64_t capacity = capacity_ == 0 ? count : count + count / 8;
      if (memory_) exec.finish();  // A copy to it may still be waiting.
      *this = {};                  // The old and the new block need not fit at once.
      memory_ = exec.allocate(capacity * sizeof(T));
      capacity_ = capacity;
    }
    return {static_cast<T*>(memory_.get()), count};
  }

  Span<T> zeroed(Executor auto& exec, std::int64_t count) {
    const Span<T> span = resize(exec, count);
    exec.fill(span.data, 0, count * sizeof(T));
    return span;
  }

  /// `values` must live until the work that reads them is done: some executors read them in place.
  template <Executor E>
  Span<const T> share(E& exec, std::span<const T> values) {
    if constexpr (E::kSharesHostMemory) return {values.data(), std::ssize(values)};
    const Span<T> span = resize(exec, std::ssize(values));
    exec.upload(span.data, values.data(), values.size_bytes());
    return span.read_only();
  }

 private:
  std::shared_ptr<void> memory_;
  std::int64_t capacity_ = 0;
};

}  // namespace scanlight
