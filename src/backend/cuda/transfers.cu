#include <algorithm>
#include <array>
#include <bit>

#include "backend/cuda/launch.cuh"

namespace scanlight {
namespace {

constexpr int kThreads = 256;
using List = std::array<Transfers::One, Transfers::kMost>;

__global__ void __launch_bounds__(kThreads) transfer(const __grid_constant__ List list) {
  await_earlier_kernels();
  const Transfers::One& one = list[blockIdx.y];
  const auto* const source = reinterpret_cast<const unsigned*>(one.source);
  for (unsigned i = blockIdx.x * kThreads + threadIdx.x; i < one.size / 4; i += gridDim.x * kThreads) {
    reinterpret_cast<unsigned*>(one.target)[i] = source != nullptr ? source[i] : one.byte * 0x01010101;
  }
}

}  // namespace

bool Transfers::add(void* target, const void* source, std::size_t size, int byte, cudaStream_t stream) {
  constexpr std::size_t kLargestCopy = 128 << 10, kLargestFill = 1 << 20;
  const One next{static_cast<std::byte*>(target), static_cast<const std::byte*>(source), static_cast<unsigned>(size),
                 static_cast<unsigned char>(byte)};
  const bool fits = size <= (source != nullptr ? kLargestCopy : kLargestFill) &&
                    (std::bit_cast<std::size_t>(target) | std::bit_cast<std::size_t>(source) | size) % 4 == 0;
  const auto comes_first = [&](const One& one) {
    const auto overlaps = [&](const std::byte* first) {
      return first < one.target + one.size && one.target < first + size;
    };
    return overlaps(next.target) || (source != nullptr && overlaps(next.source));
  };
  if (!fits || count_ == kMost || std::any_of(waiting_, waiting_ + count_, comes_first)) launch(stream);
  if (fits && size > 0) waiting_[count_++] = next;
  return fits;
}

void Transfers::launch(cudaStream_t stream) {
  if (count_ == 0) return;
  unsigned largest = 0;
  for (int i = 0; i < count_; ++i) largest = max(largest, waiting_[i].size);
  const dim3 grid(min(ceil_div(largest / 4, kThreads), 64U), count_);
  count_ = 0;
  scanlight::launch<transfer>(stream, grid, kThreads, std::to_array(waiting_));
}

}  // namespace scanlight
