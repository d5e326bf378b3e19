#pragma once

#include "pipeline/renderer.h"

namespace scanlight {

/// Runs the GPU's kernels on the CPU, for tests: in a shuffled order, on poisoned memory, with every span checked.
std::unique_ptr<Renderer> make_checked_renderer(std::uint64_t memory_bytes);

}  // namespace scanlight
