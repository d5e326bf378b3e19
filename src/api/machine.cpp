#include "api/machine.h"

#include <tbb/info.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace scanlight {

tbb::task_arena make_arena(const Resources& resources) {
  check(resources);
  const int cores = tbb::info::default_concurrency();
  return {std::min(resources.threads.value_or(cores), cores)};
}

std::uint64_t host_memory_bytes(const Resources& resources) {
  if (resources.memory) return resources.memory->bytes;
  std::uint64_t bytes = static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES)) * ::sysconf(_SC_PAGESIZE);
  if (std::uint64_t limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit) bytes = std::min(bytes, limit);
  return bytes / 2;
}

}  // namespace scanlight
