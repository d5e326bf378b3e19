#include "cook/block_store.h"

#include <unistd.h>

#include <cstring>
#include <system_error>
#include <utility>

#include "base/fail.h"

namespace scanlight {
namespace {

[[noreturn]] void fail_spilling(const std::filesystem::path& folder, int error) {
  fail_in(folder, "cannot hold the import's temporary data ({}). Free some space there.",
          std::generic_category().message(error));
}

}  // namespace

BlockStore::~BlockStore() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

BlockStore::Block BlockStore::put(std::span<const std::byte> bytes) {
  Block block;
  std::unique_lock lock(mutex_);
  if (spare_memory_blocks_ > 0) {
    --spare_memory_blocks_;
    lock.unlock();
    block.memory = std::make_unique_for_overwrite<std::byte[]>(kBlockBytes);
    std::memcpy(block.memory.get(), bytes.data(), bytes.size());
    return block;
  }
  if (descriptor_ < 0) {
    std::error_code reported_below;
    std::filesystem::create_directories(spill_folder_, reported_below);
    std::string name = spill_folder_ / ".scanlight-XXXXXX";
    descriptor_ = ::mkstemp(name.data());
    if (descriptor_ < 0) fail_spilling(spill_folder_, errno);
    ::unlink(name.c_str());
  }
  if (free_offsets_.empty()) free_offsets_.push_back(std::exchange(file_bytes_, file_bytes_ + kBlockBytes));
  block.offset = free_offsets_.back();
  free_offsets_.pop_back();
  lock.unlock();
  const ssize_t written = ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(block.offset));
  if (written != std::ssize(bytes)) fail_spilling(spill_folder_, written < 0 ? errno : ENOSPC);
  return block;
}

void BlockStore::take(Block block, std::span<std::byte> bytes) {
  if (block.memory) {
    std::memcpy(bytes.data(), block.memory.get(), bytes.size());
  } else if (::pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(block.offset)) != std::ssize(bytes)) {
    fail_spilling(spill_folder_, errno);
  }
  const std::scoped_lock lock(mutex_);
  if (block.memory) {
    ++spare_memory_blocks_;
  } else {
    free_offsets_.push_back(block.offset);
  }
}

}  // namespace scanlight
