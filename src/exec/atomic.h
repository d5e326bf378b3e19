// Relaxed atomics for kernels.
#pragma once

#include <atomic>
#include <cstdint>

#include "base/portable.h"

#ifdef __CUDACC__
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#endif

namespace scanlight {

/// Returns the earlier value.
SL_DEVICE std::uint32_t atomic_add(std::uint32_t& counter, std::uint32_t amount) {
#ifdef __CUDACC__
  return atomicAdd(&counter, amount);
#else
  return std::atomic_ref(counter).fetch_add(amount, std::memory_order_relaxed);
#endif
}

SL_DEVICE std::uint64_t atomic_add(std::uint64_t& counter, std::uint64_t amount) {
#ifdef __CUDACC__
  return atomicAdd(reinterpret_cast<unsigned long long*>(&counter), amount);
#else
  return std::atomic_ref(counter).fetch_add(amount, std::memory_order_relaxed);
#endif
}

/// One thread gives a word to others, which may wait for it only if that thread is sure to be running.
SL_DEVICE void publish(std::uint32_t& word, std::uint32_t value) { static_cast<volatile std::uint32_t&>(word) = value; }
SL_DEVICE std::uint32_t await_nonzero(const volatile std::uint32_t& word) {
  std::uint32_t value = word;
  while (value == 0) value = word;
  return value;
}

SL_DEVICE void atomic_min(std::uint64_t& least, std::uint64_t candidate) {
#ifdef __CUDACC__
  atomicMin(reinterpret_cast<unsigned long long*>(&least), candidate);
#else
  const std::atomic_ref shared(least);
  std::uint64_t seen = shared.load(std::memory_order_relaxed);
  while (candidate < seen && !shared.compare_exchange_weak(seen, candidate, std::memory_order_relaxed)) {
  }
#endif
}

/// Sums of whole numbers under 2^24 are exact, and so do not depend on the order of the threads.
SL_DEVICE void atomic_add4(float* sums, float a, float b, float c, float d) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  atomicAdd(reinterpret_cast<float4*>(sums), make_float4(a, b, c, d));
#elif defined(__CUDACC__)
  atomicAdd(sums, a), atomicAdd(sums + 1, b), atomicAdd(sums + 2, c), atomicAdd(sums + 3, d);
#else
  for (const float value : {a, b, c, d}) std::atomic_ref(*sums++).fetch_add(value, std::memory_order_relaxed);
#endif
}

/// atomic_add(counters[index], 1) for when neighbouring threads often name the same counter: a warp asks once.
SL_DEVICE std::uint32_t take_ticket(std::uint32_t& counter) {
#ifdef __CUDACC__
  const unsigned peers = __match_any_sync(__activemask(), static_cast<unsigned>(reinterpret_cast<size_t>(&counter)));
  const int leader = __ffs(peers) - 1, lane = threadIdx.x % 32;
  const unsigned first = lane == leader ? atomicAdd(&counter, __popc(peers)) : 0;
  return __shfl_sync(peers, first, leader) + __popc(peers & ((1U << lane) - 1));
#else
  return atomic_add(counter, 1);
#endif
}

/// Adds to a total that many threads share; a warp adds once.
SL_DEVICE void accumulate(std::uint64_t& total, std::uint32_t amount) {
#ifdef __CUDACC__
  namespace cg = cooperative_groups;
  const auto peers = cg::labeled_partition(cg::coalesced_threads(), reinterpret_cast<size_t>(&total));
  const unsigned sum = cg::reduce(peers, amount, cg::plus<unsigned>());
  if (peers.thread_rank() == 0) atomicAdd(reinterpret_cast<unsigned long long*>(&total), sum);
#else
  std::atomic_ref(total).fetch_add(amount, std::memory_order_relaxed);
#endif
}

}  // namespace scanlight
