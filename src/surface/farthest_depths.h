// Fills the finest level of a depth pyramid from what has been drawn.
#pragma once

#include "occlusion/pyramid.h"
#include "surface/disc_blend.h"

namespace scanlight {

/// The nearest depth in each pixel: a plane of them, a visibility buffer, or neither if nothing has been drawn.
struct NearestDepths {
  Extent extent;
  const float* depth_m = nullptr;
  const std::uint64_t* keys = nullptr;
  bool with_bands = false;  ///< The keys are of discs, and what would blend with one is not hidden by it.

  SL_HD bool empty() const { return depth_m == nullptr && keys == nullptr; }
};

/// A thread for each cell.
struct FindFarthest {
  static constexpr int kSide = 1 << DepthPyramid::kPixelCellBits;

  NearestDepths source;
  DepthPyramid pyramid;
  /// If given, the cells hold what was drawn earlier, and those that hide all beyond this depth are left as they are.
  std::optional<float> settled_m;

  SL_HD void operator()(int cell) const {
    const int count = pyramid.cells_below(1), view = cell / count;
    const DepthPyramid::Level level = pyramid.level(view, 0);
    const int column = cell % count % level.columns, row = cell % count / level.columns;
    float& farthest_m = level.at(column, row);
    if (settled_m && farthest_m < *settled_m * 0.999F) return;
    const int width = min(kSide, pyramid.width - column * kSide), height = min(kSide, pyramid.height - row * kSide);
    const std::int64_t first = (std::int64_t{view} * pyramid.height + row * kSide) * pyramid.width + column * kSide;
    if (source.empty()) {
      farthest_m = kInfinity;
    } else if (source.keys == nullptr) {
      farthest_m = greatest<1>(source.depth_m + first, width, height);
    } else if (!source.with_bands) {
      farthest_m = greatest<2>(reinterpret_cast<const float*>(source.keys + first), width, height);
    } else {
      const auto far_side_m = [](std::uint64_t key) { return depth_of(key) + DiscTag::band_m(identity_of(key)); };
      float by_column[kSide] = {};
      for (int y = 0; y < height; ++y) {
        const std::uint64_t* const keys = source.keys + first + y * pyramid.width;
        SL_UNROLL
        for (int x = 0; x < kSide; ++x) by_column[x] = max(by_column[x], far_side_m(keys[min(x, width - 1)]));
      }
      farthest_m = greatest<1>(by_column, kSide, 1);
    }
  }

 private:
  /// Of the last of each pixel's words. Whole rows are compared, as that takes one vector instruction.
  template <int Words>
  SL_HD float greatest(const float* first, int width, int height) const {
    // Depths are positive, so they are in the order of their bits.
    int by_word[Words * kSide] = {}, most = 0;
    for (int y = 0; y < height; ++y, first += Words * pyramid.width) {
      if (width == kSide) {
        for (int i = 0; i < Words * kSide; ++i) by_word[i] = max(by_word[i], as_int(first[i]));
      } else {
        for (int x = 0; x < width; ++x) most = max(most, as_int(first[Words * x + Words - 1]));
      }
    }
    for (int i = 0; i < Words * kSide; ++i) most = max(most, by_word[i] & (i % Words == Words - 1 ? -1 : 0));
    return as_float(most);
  }
};

}  // namespace scanlight
