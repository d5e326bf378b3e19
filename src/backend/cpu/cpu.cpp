#include "backend/cpu/cpu.h"

namespace scanlight {

std::unique_ptr<Renderer> make_cpu_renderer(std::uint64_t memory_bytes, VectorTarget target) {
  return SL_VECTOR_ENTRY(target, make_renderer)(memory_bytes);
}

}  // namespace scanlight
