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

  bool empty() const { return depth_m == nullptr && keys == nullptr; }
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
    // Depths are positive, so they are in the order of their bits.
    const auto farthest = [&](const auto& bits_at) {
      int most = 0;
      if (width == kSide && height == kSide) {
        int by_column[kSide] = {};
        for (int y = 0; y < kSide; ++y) {
          for (int x = 0; x < kSide; ++x) by_column[x] = max(by_column[x], bits_at(first + y * pyramid.width + x));
        }
        for (const int bits : by_column) most = max(most, bits);
      } else {
        for (int i = 0; i < width * height; ++i)
          most = max(most, bits_at(first + i / width * pyramid.width + i % width));
      }
      return as_float(most);
    };
    if (source.with_bands) {
      farthest_m = farthest([&](std::int64_t i) {
        return as_int(depth_of(source.keys[i]) + DiscTag::band_m(identity_of(source.keys[i])));
      });
    } else if (source.keys != nullptr) {
      farthest_m = farthest([&](std::int64_t i) { return as_int(depth_of(source.keys[i])); });
    } else {
      farthest_m =
          source.depth_m == nullptr ? kInfinity : farthest([&](std::int64_t i) { return as_int(source.depth_m[i]); });
    }
  }
};

}  // namespace scanlight
