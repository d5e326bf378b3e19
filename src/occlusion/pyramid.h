// The one core of occlusion culling: a pyramid of cells that each say "everything beyond this depth is hidden", and one
// query (Greene et al. 1993). What is asked about rounds outward and nearer; ties and NaNs count as visible.
#pragma once

#include "exec/span.h"
#include "sensor/lens.h"

namespace scanlight {

struct DepthPyramid {
  static constexpr int kLevels = 3, kLevelBits = 2;
  static constexpr int kPixelCellBits = 3;  ///< For one that is filled from pixels.

  /// The cells of one level of one view.
  struct Level {
    Span<float> cells;
    int columns, rows, bits;

    SL_HD float& at(int column, int row) const { return cells[row * columns + column]; }
  };

  Span<float> cells;  ///< For each view, its levels from the finest. Empty if it hides nothing.
  int width = 0, height = 0;
  int cell_bits = kPixelCellBits;
  /// Queries are about a picture with this many more pixels on every side, each as hidden as the nearest real one.
  int border_px = 0;

  SL_HD int cells_below(int index) const {
    int count = 0;
    for (int i = 0; i < index; ++i) count += across(width, i) * across(height, i);
    return count;
  }
  SL_HD int cells_per_view() const { return cells_below(kLevels); }

  SL_HD Level level(int view, int index) const {
    const int columns = across(width, index), rows = across(height, index), count = columns * rows;
    return {{cells.slice(std::int64_t{view} * cells_per_view() + cells_below(index), count), count},
            columns,
            rows,
            cell_bits + kLevelBits * index};
  }

  /// The footprint is not empty.
  SL_HD bool hides(int view, const Footprint& footprint) const {
    // A depth that is worked out for a pixel may be a few units of the last place nearer than its bound.
    constexpr float kNearer = 1 - 0x1p-16F;
    constexpr int kMostCellsAcross = 12;
    if (cells.empty()) return false;
    const auto within = [&](int pixel, int size) { return clamp(pixel - border_px, 0, size - 1); };
    const Rect& asked = footprint.rect;
    const Rect pixels{within(asked.x0, width), within(asked.y0, height), within(asked.x1, width),
                      within(asked.y1, height)};
    int index = 0;
    for (int side = max(pixels.width(), pixels.height()) >> cell_bits; side >= kMostCellsAcross && index + 1 < kLevels;
         side >>= kLevelBits)
      ++index;
    const Level chosen = level(view, index);
    const Rect rect = pixels.tiles(chosen.bits, chosen.bits);
    const float near_m = footprint.near_m * kNearer;
    for (int row = rect.y0; row <= rect.y1; ++row) {
      bool beyond = true;
      for (int column = rect.x0; column <= rect.x1; ++column) beyond &= near_m > chosen.at(column, row);
      if (!beyond) return false;
    }
    return true;
  }

 private:
  SL_HD int across(int pixels, int index) const { return ((pixels - 1) >> (cell_bits + kLevelBits * index)) + 1; }
};

/// Makes one level from the one below: a thread for each of its cells, in all views.
struct CoarsenPyramid {
  DepthPyramid pyramid;
  int index;

  SL_HD int cells_per_view() const { return pyramid.cells_below(index + 1) - pyramid.cells_below(index); }

  SL_HD void operator()(int cell) const {
    constexpr int kSide = 1 << DepthPyramid::kLevelBits;
    const int view = cell / cells_per_view(), place = cell % cells_per_view();
    const DepthPyramid::Level fine = pyramid.level(view, index - 1), coarse = pyramid.level(view, index);
    const int column = place % coarse.columns, row = place / coarse.columns;
    float farthest_m = -kInfinity;
    SL_UNROLL
    for (int i = 0; i < kSide * kSide; ++i) {
      const float depth_m =
          fine.at(min(kSide * column + i % kSide, fine.columns - 1), min(kSide * row + i / kSide, fine.rows - 1));
      farthest_m = max(farthest_m, depth_m < kInfinity ? depth_m : kInfinity);
    }
    coarse.at(column, row) = farthest_m;
  }
};

/// On the host, for one view.
inline void coarsen(const DepthPyramid& pyramid, int view) {
  for (int index = 1; index < DepthPyramid::kLevels; ++index) {
    const CoarsenPyramid one{pyramid, index};
    for (int cell = 0; cell < one.cells_per_view(); ++cell) one(view * one.cells_per_view() + cell);
  }
}

}  // namespace scanlight
