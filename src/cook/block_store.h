#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace scanlight {

/// Temporary storage in blocks of one size: in memory up to a limit, and beyond it in a file that has no name, so that
/// nothing is left behind however the process ends. Safe from several threads.
class BlockStore {
 public:
  static constexpr std::size_t kBlockBytes = std::size_t{64} << 10;

  struct Block {
    std::unique_ptr<std::byte[]> memory;  ///< Null if the block is in the file.
    std::uint64_t offset = 0;
  };

  BlockStore(std::uint64_t memory_bytes, std::filesystem::path spill_folder)
      : spare_memory_blocks_(memory_bytes / kBlockBytes), spill_folder_(std::move(spill_folder)) {}
  BlockStore(const BlockStore&) = delete;
  BlockStore& operator=(const BlockStore&) = delete;
  ~BlockStore();

  Block put(std::span<const std::byte> bytes);
  /// Reads a block and frees its space for the next put().
  void take(Block block, std::span<std::byte> bytes);

 private:
  std::mutex mutex_;
  std::uint64_t spare_memory_blocks_;
  std::filesystem::path spill_folder_;
  int descriptor_ = -1;
  std::uint64_t file_bytes_ = 0;
  std::vector<std::uint64_t> free_offsets_;
};

}  // namespace scanlight
