#include "backend/cuda/cuda.h"

#include "backend/cuda/executor.h"
#include "pipeline/pipeline.h"
#include "warp/schedule.h"

namespace scanlight {

std::string why_no_cuda() {
  int count = 0, major = 0, minor = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  cudaGetLastError();
  if (status == cudaErrorInsufficientDriver) return "there is no NVIDIA driver for CUDA 13 (version 580 or later)";
  if (status != cudaSuccess) return cudaGetErrorString(status);
  check_cuda(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  check_cuda(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, 0));
  return major * 10 + minor < 75 ? "the GPU is older than Turing (compute capability 7.5)" : "";
}

void copy_from_gpu(void* target, const void* source, std::size_t bytes) {
  check_cuda(cudaMemcpy(target, source, bytes, cudaMemcpyDeviceToHost));
}

std::unique_ptr<Renderer> make_cuda_renderer(std::uint64_t host_bytes, std::optional<std::uint64_t> device_bytes) {
  return std::make_unique<Pipeline<CudaExecutor, WarpSchedule<CudaExecutor>>>(host_bytes, device_bytes);
}

}  // namespace scanlight
