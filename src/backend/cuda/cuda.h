#pragma once

#include "pipeline/renderer.h"

namespace scanlight {

#ifdef SL_WITH_CUDA
/// Why there is no usable GPU; empty if there is one.
std::string why_no_cuda();

std::unique_ptr<Renderer> make_cuda_renderer(std::uint64_t host_bytes, std::optional<std::uint64_t> device_bytes);
#else
inline std::string why_no_cuda() { return "this build has no CUDA back end"; }

inline std::unique_ptr<Renderer> make_cuda_renderer(std::uint64_t, std::optional<std::uint64_t>) { return nullptr; }
#endif

}  // namespace scanlight
