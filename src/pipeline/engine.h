#pragma once

#include <vector>

#include "exec/executor.h"
#include "pipeline/live_pages.h"
#include "pipeline/tally.h"
#include "stream/residency.h"

namespace scanlight {

/// What every stage works with. Schedule runs the hot loops, with the interface of WarpSchedule.
template <Executor Exec, class Schedule>
class Engine {
 public:
  Exec exec;
  Residency residency;
  Schedule schedule{exec};
  LivePages<Exec> live{exec};
  int passes = 0;  ///< Of the frame so far.

  Engine(std::uint64_t host_bytes, std::optional<std::uint64_t> device_bytes)
      : residency(host_bytes, device_bytes.value_or(exec.spare_bytes() / 2), uploader(exec)) {}

  void start_batch(int views) {
    views_ = views;
    const int counts = kTechniques * (views + 1) * kCountersPerView;
    counters_ = counter_buffer_.zeroed(exec, counts + Schedule::kCounters);
    schedule.use_counters({counters_.data + counts, Schedule::kCounters});
  }
  Span<std::uint64_t> counters(Tally tally, Technique technique) const {
    const int size = (tally == Tally::cameras ? views_ : 1) * kCountersPerView;
    const int first = (static_cast<int>(technique) * (views_ + 1) + (tally == Tally::cameras ? 0 : views_));
    return {counters_.slice(first * kCountersPerView, size), size};
  }

  /// Waits for the batch and reads back what its kernels counted. False if it must be drawn again.
  bool finish_batch() {
    counted_.resize(counters_.size);
    exec.download(counted_.data(), counters_.data, counted_.size() * sizeof(std::uint64_t));
    return schedule.is_complete(std::span(counted_).last(Schedule::kCounters));
  }
  /// In the finished batch: in one view, or in all.
  Selected selected(Tally tally, Technique technique, std::optional<int> view = {}) const {
    const Span<std::uint64_t> place = counters(tally, technique);
    const auto all = std::span(counted_).subspan(place.data - counters_.data, place.size);
    return Selected(view ? all.subspan(*view * kCountersPerView, kCountersPerView) : all);
  }

 private:
  static Residency::Uploader uploader(Exec& exec) {
    if (Exec::kSharesHostMemory) return {};
    return [&exec](std::span<const Word> words) {
      const std::shared_ptr<void> memory = exec.allocate(words.size_bytes());
      exec.upload(memory.get(), words.data(), words.size_bytes());
      return std::static_pointer_cast<const Word>(memory);
    };
  }

  int views_ = 0;
  Buffer<std::uint64_t> counter_buffer_;
  Span<std::uint64_t> counters_;
  std::vector<std::uint64_t> counted_;
};

}  // namespace scanlight
