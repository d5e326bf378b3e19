#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include "backend/cuda/transfers.h"
#include "exec/executor.h"

namespace scanlight {

/// One stream on the first visible GPU. The host compiler sees only the declarations of the launches; the .cu files
/// instantiate them for each kernel.
class CudaExecutor {
 public:
  static constexpr bool kSharesHostMemory = false;
  static constexpr std::int64_t kPixelsPerBatch = 1 << 23;
  static constexpr int kResidentGroups = 1024;
  static constexpr WaveCosts kWaves{.first_clusters = 512, .growth = 6, .discs = 3e5, .discs_per_pixel = 0.05};

  CudaExecutor();

  std::string name() const;
  std::uint64_t spare_bytes() const;

  std::shared_ptr<void> allocate(std::size_t bytes);
  void upload(void* target, const void* source, std::size_t bytes);
  void download(void* target, const void* source, std::size_t bytes);
  void fill(void* target, int byte, std::size_t bytes);
  void finish();
  void wait_for(std::uintptr_t stream) const noexcept;

  template <class Kernel>
  void for_each(int count, const Kernel& kernel);
  template <class Kernel>
  void for_each_pixel(const Extent& extent, const Kernel& kernel);
  template <class Kernel>
  void for_each_group(int count, const Kernel& kernel);
  void exclusive_scan(Span<std::uint32_t> values);

 private:
  static constexpr std::size_t kStagingBytes = std::size_t{16} << 20;

  /// The stream, with all earlier transfers on it.
  cudaStream_t ready_stream() { return transfers_.launch(stream_.get()), stream_.get(); }
  void copy(void* target, const void* source, std::size_t bytes);

  std::shared_ptr<CUstream_st> stream_;
  Transfers transfers_;
  std::shared_ptr<std::byte> staging_;  ///< Pinned, so that copies do not wait for the stream.
  std::size_t staged_ = 0;
  Buffer<std::byte> scan_scratch_;
};

void check_cuda(cudaError_t status);

}  // namespace scanlight
