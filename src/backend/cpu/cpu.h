#pragma once

#include "base/vector_target.h"
#include "pipeline/renderer.h"

namespace scanlight {

std::unique_ptr<Renderer> make_cpu_renderer(std::uint64_t memory_bytes,
                                            VectorTarget target = usable_vector_targets().front());

SL_DECLARE_VECTOR_ENTRY(std::unique_ptr<Renderer> make_renderer(std::uint64_t memory_bytes))

}  // namespace scanlight
