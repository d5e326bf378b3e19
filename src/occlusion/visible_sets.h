// For each cell of a grid, the pages that may be seen from anywhere in it. docs/visibility.md describes the file.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/file.h"
#include "format/asset.h"

namespace scanlight {

/// A bit for each page of each object.
class PageSet {
 public:
  PageSet() = default;
  explicit PageSet(std::uint64_t pages) : words_(ceil_div(pages, 64)) {}

  void add(std::uint64_t page) { words_[page / 64] |= std::uint64_t{1} << page % 64; }
  void add(const PageSet& more);
  bool has_any(std::uint64_t first, std::uint64_t count) const;
  std::uint64_t count() const;
  std::span<std::uint64_t> words() { return words_; }

 private:
  std::vector<std::uint64_t> words_;
};

class VisibleSets {
 public:
  /// What a view must keep to for the sets to hold: the angle by which what it draws may stray, and how far its near
  /// plane may reach.
  static constexpr double kMargin = 1.0 / 64, kClearanceM = 0.05;
  static constexpr std::uint32_t kCellsPerBlock = 16, kMostCells = 1 << 22;

  struct Layout {
    Vec3d origin_m, cell_m;
    Vec3l cells;
  };

  Layout layout;
  /// Where each object's pages start in a set, and where the last one's end. An object with none is always visible.
  std::vector<std::uint64_t> first_pages;
  std::vector<Bytes> blocks;  ///< The sets of kCellsPerBlock cells each, as pack() gives them.

  static Bytes pack(std::span<PageSet> sets);
  Bytes encode() const;
  /// Nothing if the bytes do not hold together.
  static std::optional<VisibleSets> decode(std::span<const std::byte> bytes);

  std::int64_t cell_count() const { return layout.cells.x * layout.cells.y * layout.cells.z; }
  Box3d box_of(std::int64_t cell) const;
  std::optional<std::int64_t> cell_at(const Vec3d& point_m) const;
  PageSet set_of(std::int64_t cell) const;
  bool may_see(const PageSet& set, int object, const IndexRun& pages) const;
};

}  // namespace scanlight
