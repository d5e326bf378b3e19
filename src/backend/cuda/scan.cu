// CUB is slow to compile, so it has a file to itself.

#include <cub/device/device_scan.cuh>

#include "backend/cuda/executor.h"

namespace scanlight {

void CudaExecutor::exclusive_scan(Span<std::uint32_t> values) {
  const auto count = static_cast<int>(values.size);
  std::size_t bytes = 0;
  check_cuda(cub::DeviceScan::ExclusiveSum(nullptr, bytes, values.data, count, ready_stream()));
  check_cuda(cub::DeviceScan::ExclusiveSum(scan_scratch_.resize(*this, bytes).data, bytes, values.data, count,
                                           ready_stream()));
}

}  // namespace scanlight
