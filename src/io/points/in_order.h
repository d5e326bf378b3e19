#pragma once

#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <cstddef>
#include <exception>
#include <utility>

namespace scanlight::io {

/// Runs make(0) to make(count - 1) in parallel, and gives the results to take() one at a time and in order, until
/// take() returns false. Only a few results exist at once.
template <class Make, class Take>
void make_in_order(std::size_t count, const Make& make, const Take& take) {
  // A failure waits for its turn, so the first fault in the file is reported, and take() is never cancelled midway.
  struct Outcome {
    decltype(make(count)) result;
    std::exception_ptr failure;
  };
  std::size_t next = 0;
  std::atomic<bool> wanted = true;
  const auto hand_out = [&](tbb::flow_control& control) {
    if (next == count || !wanted) control.stop();
    return next++;
  };
  const auto attempt = [&](std::size_t index) -> Outcome {
    try {
      return {make(index), nullptr};
    } catch (...) {
      return {{}, std::current_exception()};
    }
  };
  const auto receive = [&](Outcome&& outcome) {
    if (!wanted) return;
    if (outcome.failure) std::rethrow_exception(outcome.failure);
    wanted = take(std::move(outcome.result));
  };
  tbb::parallel_pipeline(2 * tbb::this_task_arena::max_concurrency(),
                         tbb::make_filter<void, std::size_t>(tbb::filter_mode::serial_in_order, hand_out) &
                             tbb::make_filter<std::size_t, Outcome>(tbb::filter_mode::parallel, attempt) &
                             tbb::make_filter<Outcome, void>(tbb::filter_mode::serial_in_order, receive));
}

}  // namespace scanlight::io
