// What cooking points and cooking splats have in common: spool the records, divide them into chunks, build the chunks
// in parallel and join them in order.
#pragma once

#include <fmt/format.h>

#include "cook/arrange.h"
#include "cook/bulk.h"
#include "cook/cook.h"
#include "cook/pager.h"

namespace scanlight {

/// A cluster spans fewer steps than this, so that its offsets are exact as floats.
inline constexpr double kWidestClusterSteps = 1 << 23;

template <class Record>
class RecordCook {
 public:
  explicit RecordCook(const CookOptions& options)
      : store_(options.memory_bytes, options.spill_folder),
        spool_(store_),
        progress_(options.progress),
        survey_only_(options.survey_only) {}

  /// Drops the record if its position is invalid.
  void add(const Record& record) {
    if (!is_valid_position(record.position_m)) return drop();
    bounds_m_.extend(record.position_m);
    if (!survey_only_) spool_.push(record);
    if ((scramble(++count_) & sample_mask_) == 0) sample(record);
  }
  void drop() { ++dropped_; }
  std::uint64_t count() const { return count_; }

  /// An even sample of a few thousand.
  std::vector<Record> samples() const {
    std::vector<Record> records;
    records.reserve(samples_.size());
    for (const auto& [number, record] : samples_) records.push_back(record);
    return records;
  }

  /// Fills in the count, the bounds, the outline and the note on dropped records.
  void describe(AssetInfo& info, std::string_view noun) const {
    info.count = count_;
    info.bounds_m = bounds_m_;
    if (dropped_ > 0) info.notes.push_back(fmt::format("Dropped {} {} whose values are not finite.", dropped_, noun));
    std::vector<Vec3d> positions_m;
    positions_m.reserve(samples_.size());
    for (const auto& [number, record] : samples_) positions_m.push_back(record.position_m);
    if (count_ > 0) info.outline_m = outline_of(positions_m, bulk_of(positions_m));
  }

  /// Builder has a type Branch with a member `pager`, and
  ///   std::vector<Branch> build(records, cells)  one for each cell of a chunk
  ///   void join(Branch& left, Branch&& right)
  ///   void close(Branch& root)
  template <class Builder>
  void build(const AssetInfo& info, const Builder& builder, AssetWriter& writer) {
    if (survey_only_) return;
    using Branch = typename Builder::Branch;
    const auto join = [&](Branch& left, Branch&& right) { builder.join(left, std::move(right)); };
    const auto prepare = [&](std::vector<NewPage>& pages) {
      tbb::parallel_for(std::size_t{0}, pages.size(), [&](std::size_t i) { writer.prepare(pages[i]); });
    };
    const auto write = [&](std::vector<NewPage>& pages) {
      for (NewPage& page : std::exchange(pages, {})) writer.add(std::move(page));
    };
    std::vector<Leaf<Spool<Record>>> chunks;
    divide_into_chunks(std::move(spool_), chunks, progress_);

    const double widest_m = kWidestClusterSteps * -max_component(-info.grid.step_m);
    const auto build_chunk = [&](std::size_t i) {
      std::vector<Record> records = chunks[i].content.take(0, chunks[i].content.block_count());
      if (records.empty()) return Branch{};
      const std::vector<Leaf<Cell>> cells = arrange(std::span(records), kMaxClusterSize, widest_m);
      std::vector<Branch> branches = builder.build(records, cells);
      TreeFold<Branch> fold;
      for (std::size_t cell = 0; cell < cells.size(); ++cell)
        fold.push(std::move(branches[cell]), cells[cell].joins, join);
      prepare(fold.top().pager.pages());
      return std::move(fold.top());
    };

    TreeFold<Branch> fold;
    std::size_t done = 0;
    map_in_order(chunks.size(), tbb::this_task_arena::max_concurrency() * 3 / 2, build_chunk, [&](Branch branch) {
      write(branch.pager.pages());
      fold.push(std::move(branch), chunks[done].joins, join);
      if (++done == chunks.size()) {
        builder.close(fold.top());
        fold.top().pager.finish();
      }
      tbb::this_task_arena::isolate([&] { prepare(fold.top().pager.pages()); });
      write(fold.top().pager.pages());
      report(progress_, "building", static_cast<double>(done) / static_cast<double>(chunks.size()));
    });
  }

 private:
  void sample(const Record& record) {
    constexpr std::size_t kMostSamples = 8192;
    samples_.emplace_back(count_, record);
    if (samples_.size() < kMostSamples) return;
    sample_mask_ = 2 * sample_mask_ + 1;
    std::erase_if(samples_, [&](const auto& entry) { return (scramble(entry.first) & sample_mask_) != 0; });
  }

  BlockStore store_;
  Spool<Record> spool_;
  Progress progress_;
  bool survey_only_;
  Box3d bounds_m_;
  std::uint64_t count_ = 0, dropped_ = 0, sample_mask_ = 0;
  std::vector<std::pair<std::uint64_t, Record>> samples_;
};

/// The grid positions of records.
template <class Record>
std::vector<Vec3l> cells_of(const Grid& grid, std::span<const Record> records) {
  std::vector<Vec3l> cells(records.size());
  std::ranges::transform(records, cells.begin(), [&](const Record& record) { return grid.nearest(record.position_m); });
  return cells;
}

}  // namespace scanlight
