// Marks for code that is compiled for both processors.
#pragma once

#ifdef __CUDACC__
#define SL_HD __host__ __device__ __forceinline__
#define SL_DEVICE __device__ __forceinline__
#else
#define SL_HD inline __attribute__((always_inline))
#define SL_DEVICE inline
#endif

#if defined(__CUDA_ARCH__) || defined(__clang__)
#define SL_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define SL_UNROLL
#else
#define SL_UNROLL _Pragma("GCC unroll 16")
#endif
