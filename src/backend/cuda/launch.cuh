// The ways to launch a kernel, and the macros with which .cu files instantiate them.
#pragma once

#include "backend/cuda/executor.h"
#include "math/scalar.h"

namespace scanlight {

/// The group interface of exec/executor.h.
struct CudaGroup {
  static constexpr unsigned kWholeWarp = 0xFFFFFFFF;

  SL_DEVICE int index() const { return blockIdx.x; }
  SL_DEVICE int count() const { return gridDim.x; }
  SL_DEVICE int thread() const { return threadIdx.x; }
  SL_DEVICE int warp() const { return threadIdx.x / kWarpSize; }
  SL_DEVICE int lane() const { return threadIdx.x % kWarpSize; }
  SL_DEVICE void sync() const { __syncthreads(); }
  SL_DEVICE void sync_warp() const { __syncwarp(); }
  SL_DEVICE std::uint32_t ballot(bool flag) const { return __ballot_sync(kWholeWarp, flag); }
  template <class T>
  SL_DEVICE T shuffle(T value, int from) const {
    return __shfl_sync(kWholeWarp, value, from);
  }
  SL_DEVICE std::uint32_t least(std::uint32_t value) const {
#if __CUDA_ARCH__ >= 800
    return __reduce_min_sync(kWholeWarp, value);
#else
    for (int step = 1; step < kWarpSize; step *= 2) value = min(value, shuffle(value, lane() ^ step));
    return value;
#endif
  }
  SL_DEVICE std::uint32_t most(std::uint32_t value) const { return ~least(~value); }
};

/// Every kernel starts with this, so that launch() may start it while the one before is ending.
SL_DEVICE void await_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

template <auto Function, class... Arguments>
void launch(cudaStream_t stream, dim3 grid, dim3 threads, const Arguments&... arguments) {
  static const bool awaits = [] {
    cudaFuncAttributes compiled{};
    check_cuda(cudaFuncGetAttributes(&compiled, Function));
    return compiled.ptxVersion >= 90;
  }();
  cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{grid, threads, 0, stream, &early, awaits ? 1U : 0U};
  if (grid.x > 0) check_cuda(cudaLaunchKernelEx(&config, Function, arguments...));
}

inline constexpr int kFlatThreads = 128, kPixelColumns = 32, kPixelRows = 4, kTileColumns = 16, kTileRows = 8;

template <class Kernel>
__global__ void __launch_bounds__(kFlatThreads) run_flat(int count, const __grid_constant__ Kernel kernel) {
  await_earlier_kernels();
  const int index = blockIdx.x * kFlatThreads + threadIdx.x;
  if (index < count) kernel(index);
}

template <class Kernel>
__global__ void __launch_bounds__(kPixelColumns* kPixelRows)
    run_pixels(Extent extent, const __grid_constant__ Kernel kernel) {
  await_earlier_kernels();
  const int x = blockIdx.y * kPixelColumns + threadIdx.x, y = blockIdx.z * kPixelRows + threadIdx.y;
  if (x < extent.width && y < extent.height) kernel(x, y, static_cast<int>(blockIdx.x));
}

/// For a kernel that chases pointers, on one layer: neighbours run together, and its registers are held to what lets
/// Kernel::kResidentTiles tiles share a multiprocessor.
template <class Kernel>
__global__ void __launch_bounds__(kTileColumns* kTileRows, Kernel::kResidentTiles)
    run_tiles(Extent extent, const __grid_constant__ Kernel kernel) {
  await_earlier_kernels();
  const int x = blockIdx.x * kTileColumns + threadIdx.x, y = blockIdx.y * kTileRows + threadIdx.y;
  if (x < extent.width && y < extent.height) kernel(x, y, 0);
}

#if __CUDA_ARCH__ == 750
inline constexpr int kMostResidentThreads = 1024;
#else
inline constexpr int kMostResidentThreads = 2048;
#endif

template <class Kernel>
constexpr int kLeastResident = 0;
template <class Kernel>
  requires(Kernel::kLeastResident > 0)
constexpr int kLeastResident<Kernel> = min<int>(Kernel::kLeastResident, kMostResidentThreads / Kernel::kThreads);

template <class Kernel>
__global__ void __launch_bounds__(Kernel::kThreads, kLeastResident<Kernel>)
    run_groups(const __grid_constant__ Kernel kernel) {
  using Shared = typename Kernel::Shared;
  __shared__ __align__(16) unsigned char memory[sizeof(Shared)];
  await_earlier_kernels();
  CudaGroup group;
  kernel(group, *reinterpret_cast<Shared*>(memory));
}

template <class Kernel>
void CudaExecutor::for_each(int count, const Kernel& kernel) {
  launch<run_flat<Kernel>>(ready_stream(), ceil_div(count, kFlatThreads), kFlatThreads, count, kernel);
}

// Layers go in x, the only dimension of a grid that may exceed 65,535.
template <class Kernel>
void CudaExecutor::for_each_pixel(const Extent& extent, const Kernel& kernel) {
  if constexpr (requires { Kernel::kResidentTiles; }) {
    const dim3 grid(ceil_div(extent.width, kTileColumns), ceil_div(extent.height, kTileRows));
    launch<run_tiles<Kernel>>(ready_stream(), grid, dim3(kTileColumns, kTileRows), extent, kernel);
  } else {
    const dim3 grid(extent.layers, ceil_div(extent.width, kPixelColumns), ceil_div(extent.height, kPixelRows));
    launch<run_pixels<Kernel>>(ready_stream(), grid, dim3(kPixelColumns, kPixelRows), extent, kernel);
  }
}

template <class Kernel>
void CudaExecutor::for_each_group(int count, const Kernel& kernel) {
  launch<run_groups<Kernel>>(ready_stream(), count, Kernel::kThreads, kernel);
}

#define SL_FLAT_KERNEL(...) template void CudaExecutor::for_each(int, const __VA_ARGS__&)
#define SL_PIXEL_KERNEL(...) template void CudaExecutor::for_each_pixel(const Extent&, const __VA_ARGS__&)
#define SL_GROUP_KERNEL(...) template void CudaExecutor::for_each_group(int, const __VA_ARGS__&)

}  // namespace scanlight
