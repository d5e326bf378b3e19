// Marks for code that is compiled for both processors.
#pragma once

// SL_RARE keeps a template that seldom runs out of its caller, which then needs fewer registers.
#ifdef __CUDACC__
#define SL_HD __host__ __device__ __forceinline__
#define SL_DEVICE __device__ __forceinline__
#define SL_RARE __host__ __device__ __noinline__
#else
#define SL_HD inline __attribute__((always_inline))
#define SL_DEVICE inline
#define SL_RARE __attribute__((noinline))
#endif

#ifdef __CUDA_ARCH__
#define SL_NO_UNROLL _Pragma("unroll 1")
#else
#define SL_NO_UNROLL
#endif

#if defined(__CUDA_ARCH__) || defined(__clang__)
#define SL_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define SL_UNROLL
#else
#define SL_UNROLL _Pragma("GCC unroll 16")
#endif
