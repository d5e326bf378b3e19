#pragma once

#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

namespace scanlight {

/// Calls make(i) in parallel, at most `in_flight` at a time, and use(result) on the results in order.
template <class Make, class Use>
void map_in_order(std::size_t count, std::size_t in_flight, const Make& make, const Use& use) {
  using Result = std::invoke_result_t<Make, std::size_t>;
  std::size_t next = 0;
  const auto number = [&](tbb::flow_control& control) {
    if (next == count) control.stop();
    return next++;
  };
  // A thread that waits inside make() must not start another, or memory would have no bound.
  const auto isolated = [&](std::size_t i) { return tbb::this_task_arena::isolate([&] { return make(i); }); };
  tbb::parallel_pipeline(in_flight, tbb::make_filter<void, std::size_t>(tbb::filter_mode::serial_in_order, number) &
                                        tbb::make_filter<std::size_t, Result>(tbb::filter_mode::parallel, isolated) &
                                        tbb::make_filter<Result, void>(tbb::filter_mode::serial_in_order, use));
}

}  // namespace scanlight
