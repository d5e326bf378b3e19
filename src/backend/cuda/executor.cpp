#include "backend/cuda/executor.h"

#include <tbb/parallel_for.h>

#include <bit>
#include <cstring>

#include "base/fail.h"
#include "math/scalar.h"

namespace scanlight {
namespace {

/// One thread would take several times as long as the bus does.
void copy_on_host(std::byte* target, const std::byte* source, std::size_t bytes) {
  const tbb::blocked_range<std::size_t> all(0, bytes, 256 << 10);
  const auto copy = [&](const auto& part) { std::memcpy(target + part.begin(), source + part.begin(), part.size()); };
  all.is_divisible() ? tbb::parallel_for(all, copy) : copy(all);
}

}  // namespace

void check_cuda(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  if (status == cudaErrorMemoryAllocation)
    fail("the GPU is out of memory. Lower --memory or the picture's size, or use --device cpu.");
  fail("the GPU failed: {}. Try --device cpu.", cudaGetErrorString(status));
}

// The stream is ordered against the default stream, where other libraries may still be reading an earlier result.
CudaExecutor::CudaExecutor() {
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreate(&stream));
  stream_ = {stream, cudaStreamDestroy};
  void* staging = nullptr;
  check_cuda(cudaMallocHost(&staging, kStagingBytes));
  staging_ = {static_cast<std::byte*>(staging), cudaFreeHost};
}

std::string CudaExecutor::name() const {
  cudaDeviceProp properties{};
  check_cuda(cudaGetDeviceProperties(&properties, 0));
  return fmt::format("cuda {}", properties.name);
}

std::uint64_t CudaExecutor::spare_bytes() const {
  std::size_t spare = 0, total = 0;
  check_cuda(cudaMemGetInfo(&spare, &total));
  return spare;
}

std::shared_ptr<void> CudaExecutor::allocate(std::size_t bytes) {
  void* memory = nullptr;
  check_cuda(cudaMallocAsync(&memory, bytes, ready_stream()));
  return {memory, [stream = stream_](void* freed) { cudaFreeAsync(freed, stream.get()); }};
}

void CudaExecutor::copy(void* target, const void* source, std::size_t bytes) {
  if (!transfers_.add(target, source, bytes, 0, stream_.get()))
    check_cuda(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream_.get()));
}

void CudaExecutor::upload(void* target, const void* source, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes;) {
    if (staged_ == kStagingBytes) finish();
    const std::size_t piece = min(bytes - done, kStagingBytes - staged_);
    copy_on_host(staging_.get() + staged_, static_cast<const std::byte*>(source) + done, piece);
    copy(static_cast<std::byte*>(target) + done, staging_.get() + staged_, piece);
    staged_ += ceil_div(piece, 256) * 256;
    done += piece;
  }
}

void CudaExecutor::download(void* target, const void* source, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes; done += kStagingBytes) {
    const std::size_t piece = min(bytes - done, kStagingBytes);
    ready_stream();  // Uploads may still need the staging memory.
    copy(staging_.get(), static_cast<const std::byte*>(source) + done, piece);
    finish();
    copy_on_host(static_cast<std::byte*>(target) + done, staging_.get(), piece);
  }
}

void CudaExecutor::fill(void* target, int byte, std::size_t bytes) {
  if (!transfers_.add(target, nullptr, bytes, byte, stream_.get()))
    check_cuda(cudaMemsetAsync(target, byte, bytes, stream_.get()));
}

void CudaExecutor::wait_for(std::uintptr_t stream) const noexcept {
  cudaEvent_t reached = nullptr;
  if (cudaEventCreateWithFlags(&reached, cudaEventDisableTiming) != cudaSuccess) return;  // The process is ending.
  cudaEventRecord(reached, std::bit_cast<cudaStream_t>(stream));
  cudaStreamWaitEvent(stream_.get(), reached);
  cudaEventDestroy(reached);
}

void CudaExecutor::finish() {
  check_cuda(cudaStreamSynchronize(ready_stream()));
  staged_ = 0;
}

}  // namespace scanlight
