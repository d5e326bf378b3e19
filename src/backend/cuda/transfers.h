#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace scanlight {

/// Small copies and fills that one kernel does together. A frame has a dozen, and as calls of their own they would take
/// longer than a small frame's drawing.
class Transfers {
 public:
  struct One {
    std::byte* target;
    const std::byte* source;  ///< Null to fill.
    unsigned size, byte;
  };
  static constexpr int kMost = 16;

  /// Both ends are memory that kernels can reach. False if it is too large or not of whole words.
  bool add(void* target, const void* source, std::size_t size, int byte, cudaStream_t stream);
  void launch(cudaStream_t stream);

 private:
  One waiting_[kMost] = {};
  int count_ = 0;
};

}  // namespace scanlight
