#pragma once

#include <tbb/parallel_for.h>

#include <algorithm>

namespace scanlight::meshops {

/// Calls visit(first, end) in parallel on runs that do not depend on the threads.
template <class Visit>
void for_each_run(std::size_t count, const Visit& visit) {
  const std::size_t run = std::max<std::size_t>(count / 256, 4096);
  tbb::parallel_for(std::size_t{0}, count, run, [&](std::size_t first) { visit(first, std::min(first + run, count)); });
}

}  // namespace scanlight::meshops
