// Resources as this machine offers them.
#pragma once

#include <tbb/task_arena.h>

#include "scanlight/settings.h"

namespace scanlight {

/// Work that is run in it uses at most resources.threads threads.
tbb::task_arena make_arena(const Resources& resources);

/// resources.memory, or else half of what the machine or its container has.
std::uint64_t host_memory_bytes(const Resources& resources);

}  // namespace scanlight
