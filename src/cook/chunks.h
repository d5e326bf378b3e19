// Out-of-core division of records into compact chunks that each fit in memory.
#pragma once

#include <bit>

#include "base/parallel.h"
#include "base/progress.h"
#include "cook/splitter.h"
#include "cook/spool.h"

namespace scanlight {

/// A leaf of a binary tree, in a list of the leaves in order. The tree is rebuilt with a stack: push the leaf, then
/// join the top two entries `joins` times.
template <class Content>
struct Leaf {
  Content content;
  int joins = 0;
};

inline constexpr std::uint64_t kChunkBytes = std::uint64_t{8} << 20;

/// Appends the chunks of `spool` to `chunks`. If planes cannot separate the records, as with duplicates, they are cut
/// in the order they came, so the work stays linear.
template <class Record>
void divide_into_chunks(Spool<Record> spool, std::vector<Leaf<Spool<Record>>>& chunks, const Progress& progress,
                        bool by_order = false) {
  constexpr std::uint64_t kChunkRecords = kChunkBytes / sizeof(Record);
  constexpr int kMostDepth = 12;  // Each part buffers a block.
  constexpr std::size_t kBlocksPerBatch = 16;
  spool.close();
  spool.release_buffer();
  if (spool.size() <= 2 * kChunkRecords) return chunks.push_back({std::move(spool)});

  const int depth = min(static_cast<int>(std::bit_width(spool.size() / kChunkRecords)), kMostDepth);
  const Splitter splitter(spool.samples_m(), depth);
  std::vector<Spool<Record>> parts;
  parts.reserve(1 << depth);
  for (int i = 0; i < 1 << depth; ++i) parts.push_back(spool.empty_twin());

  using Batch = std::pair<std::vector<Record>, std::vector<std::uint16_t>>;
  const std::size_t batches = ceil_div(spool.block_count(), kBlocksPerBatch);
  std::size_t done = 0;
  map_in_order(
      batches, 2 * tbb::this_task_arena::max_concurrency(),
      [&](std::size_t i) {
        Batch batch{spool.take(i * kBlocksPerBatch, min((i + 1) * kBlocksPerBatch, spool.block_count())), {}};
        batch.second = by_order ? std::vector<std::uint16_t>(batch.first.size(), (i << depth) / batches)
                                : splitter.parts_of<Record>(batch.first);
        return batch;
      },
      [&](const Batch& batch) {
        for (std::size_t i = 0; i < batch.first.size(); ++i) parts[batch.second[i]].push(batch.first[i]);
        report(progress, "sorting", static_cast<double>(++done) / static_cast<double>(batches));
      });

  for (Spool<Record>& part : parts) part.close();
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const bool stuck = parts[i].size() > spool.size() / 10 * 9;
    divide_into_chunks(std::move(parts[i]), chunks, progress, stuck);
    chunks.back().joins += std::countr_one(i);
  }
}

/// Rebuilds a tree from its leaves in order, with join(left, right) at every node.
template <class Node>
class TreeFold {
 public:
  template <class Join>
  void push(Node leaf, int joins, const Join& join) {
    stack_.push_back(std::move(leaf));
    for (; joins > 0; --joins) {
      join(stack_[stack_.size() - 2], std::move(stack_.back()));
      stack_.pop_back();
    }
  }
  Node& top() { return stack_.back(); }

 private:
  std::vector<Node> stack_;
};

}  // namespace scanlight
