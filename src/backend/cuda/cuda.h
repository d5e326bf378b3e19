#pragma once

#include "pipeline/renderer.h"

namespace scanlight {

#ifdef SL_WITH_CUDA
/// Why there is no usable GPU; empty if there is one.
std::string why_no_cuda();

std::unique_ptr<Renderer> make_cuda_renderer(std::uint64_t host_bytes, std::optional<std::uint64_t> device_bytes);

/// From memory that another library owns, after the work on the default stream.
void copy_from_gpu(void* target, const void* source, std::size_t bytes);
#else
inline std::string why_no_cuda() { return "this build has no CUDA back end"; }

inline std::unique_ptr<Renderer> make_cuda_renderer(std::uint64_t, std::optional<std::uint64_t>) { return nullptr; }

inline void copy_from_gpu(void*, const void*, std::size_t) { throw Error("this build cannot read arrays on a GPU."); }
#endif

}  // namespace scanlight
