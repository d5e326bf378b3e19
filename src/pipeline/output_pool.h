#pragma once

#include <vector>

#include "exec/executor.h"

namespace scanlight {

/// Memory for results, which the caller owns for as long as it likes. What it releases is used again.
class OutputPool {
 public:
  std::shared_ptr<void> take(Executor auto& exec, std::size_t bytes) {
    for (const Block& block : blocks_) {
      if (block.bytes == bytes && block.memory.use_count() == 1) return block.memory;
    }
    constexpr std::size_t kMostBlocks = 16;
    if (blocks_.size() == kMostBlocks) blocks_.erase(blocks_.begin());
    return blocks_.emplace_back(exec.allocate(bytes), bytes).memory;
  }

 private:
  struct Block {
    std::shared_ptr<void> memory;
    std::size_t bytes;
  };
  std::vector<Block> blocks_;
};

}  // namespace scanlight
