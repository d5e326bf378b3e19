#include "backend/cpu/cpu.h"
#include "backend/cpu/vector/tile_schedule.h"
#include "pipeline/pipeline.h"

namespace scanlight::SL_VECTOR_TARGET {

std::unique_ptr<Renderer> make_renderer(std::uint64_t memory_bytes) {
  return std::make_unique<Pipeline<CpuExecutor, TileSchedule>>(memory_bytes, std::nullopt);
}

}  // namespace scanlight::SL_VECTOR_TARGET
