#include "backend/checked/checked.h"

#include "backend/checked/executor.h"
#include "pipeline/pipeline.h"
#include "pipeline/sensor_stages.h"
#include "warp/schedule.h"

namespace scanlight {

std::unique_ptr<Renderer> make_checked_renderer(std::uint64_t memory_bytes) {
  return std::make_unique<Pipeline<CheckedExecutor, WarpSchedule<CheckedExecutor>>>(memory_bytes, memory_bytes);
}

}  // namespace scanlight
