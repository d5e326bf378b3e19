// Puts records in the order of a k-d tree, so that any aligned run of them is compact.
//
// The top of the tree cuts boxes in the middle, which sets outliers apart at once. It ends in cells of a few thousand
// records. Within a cell the cuts are at medians, rounded so that all runs but the last are full.
#pragma once

#include <tbb/parallel_for.h>

#include "cook/chunks.h"
#include "math/box.h"

namespace scanlight {

inline constexpr std::size_t kMostInCell = 4096;

struct Cell {
  std::size_t first = 0, count = 0;
};

/// Consecutive parts of at most `run` records.
inline std::vector<Cell> runs_of(const Cell& cell, std::size_t run) {
  std::vector<Cell> runs;
  for (std::size_t first = 0; first < cell.count; first += run)
    runs.push_back({cell.first + first, min(run, cell.count - first)});
  return runs;
}

/// How many of `count` records go left, if they are to end in runs of `run`.
inline std::size_t left_share(std::size_t count, std::size_t run) { return ceil_div(ceil_div(count, run), 2) * run; }

/// The order that puts a cell's positions into runs of `cluster`, and those into runs of 16.
std::vector<std::uint32_t> order_by_medians(std::span<const Vec3f> positions, std::size_t cluster);

template <class Record>
Box3d bounds_of(std::span<Record> records, std::size_t stride = 1) {
  Box3d box;
  for (std::size_t i = 0; i < records.size(); i += stride) box.extend(records[i].position_m);
  return box;
}

template <class Record>
void divide_into_cells(std::span<Record> records, std::size_t first, double widest_m, std::vector<Leaf<Cell>>& cells) {
  // A sample's bounds are enough to place a cut.
  Box3d box = bounds_of(records, records.size() <= kMostInCell ? 1 : records.size() / 127);
  if (box.low == box.high) box = bounds_of(records);
  const int axis = largest_axis(box.size());
  if (records.size() <= kMostInCell && box.size()[axis] <= widest_m) return cells.push_back({{first, records.size()}});

  // No branch depends on the data: every record is swapped, and the boundary moves on or not.
  const double middle_m = box.centre()[axis];
  double Vec3d::* const member = coordinate(axis);
  std::size_t left = 0;
  for (Record& record : records) {
    const bool goes_left = record.position_m.*member <= middle_m;
    std::swap(record, records[left]);
    left += goes_left ? 1 : 0;
  }
  if (left == records.size()) left /= 2;  // Duplicates.
  divide_into_cells(records.first(left), first, widest_m, cells);
  divide_into_cells(records.subspan(left), first + left, widest_m, cells);
  ++cells.back().joins;
}

/// No cell is wider than `widest_m`. `records` is not empty.
template <class Record>
std::vector<Leaf<Cell>> arrange(std::span<Record> records, std::size_t cluster, double widest_m) {
  std::vector<Leaf<Cell>> cells;
  divide_into_cells(records, 0, widest_m, cells);

  tbb::parallel_for(std::size_t{0}, cells.size(), [&](std::size_t i) {
    const std::span cell = records.subspan(cells[i].content.first, cells[i].content.count);
    const std::vector<Record> before(cell.begin(), cell.end());
    std::vector<Vec3f> positions(cell.size());
    for (std::size_t k = 0; k < cell.size(); ++k) positions[k] = cast<float>(cell[k].position_m - cell[0].position_m);
    const std::vector<std::uint32_t> order = order_by_medians(positions, cluster);
    for (std::size_t k = 0; k < cell.size(); ++k) cell[k] = before[order[k]];
  });
  return cells;
}

}  // namespace scanlight
