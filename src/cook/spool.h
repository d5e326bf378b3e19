#pragma once

#include "cook/block_store.h"
#include "math/scramble.h"
#include "math/vec.h"

namespace scanlight {

/// A sequence of records that may be larger than memory. It is written once and read once. A Record is trivially
/// copyable and has a Vec3d position_m.
template <class Record>
class Spool {
 public:
  static constexpr std::size_t kPerBlock = BlockStore::kBlockBytes / sizeof(Record);

  explicit Spool(BlockStore& store) : store_(&store) {}

  void push(const Record& record) {
    if (tail_.capacity() == 0) tail_.reserve(kPerBlock);
    tail_.push_back(record);
    if (tail_.size() == kPerBlock) close();
  }

  /// Stores what is still buffered. Nothing may be pushed afterwards, unless that filled a block.
  void close() {
    if (tail_.empty()) return;
    samples_m_.push_back(tail_[scramble(size_ + 1) % tail_.size()].position_m);
    blocks_.push_back(store_->put(std::as_bytes(std::span(tail_))));
    size_ += tail_.size();
    tail_.size() == kPerBlock ? tail_.clear() : release_buffer();
  }
  void release_buffer() { std::vector<Record>().swap(tail_); }

  std::uint64_t size() const { return size_; }
  std::size_t block_count() const { return blocks_.size(); }
  /// One position from each block.
  const std::vector<Vec3d>& samples_m() const { return samples_m_; }

  /// Moves the records of blocks `first` to `end` - 1 out. Different blocks may be taken from different threads.
  std::vector<Record> take(std::size_t first, std::size_t end) {
    std::vector<Record> records(min<std::uint64_t>(end * kPerBlock, size_) - first * kPerBlock);
    for (std::size_t block = first; block < end; ++block) {
      const std::span part = std::span(records).subspan((block - first) * kPerBlock);
      store_->take(std::move(blocks_[block]), std::as_writable_bytes(part.first(min(part.size(), kPerBlock))));
    }
    return records;
  }

  Spool empty_twin() const { return Spool(*store_); }

 private:
  BlockStore* store_;
  std::vector<BlockStore::Block> blocks_;
  std::vector<Record> tail_;
  std::vector<Vec3d> samples_m_;
  std::uint64_t size_ = 0;
};

}  // namespace scanlight
