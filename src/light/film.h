// Where a stage leaves its colours.
#pragma once

#include "exec/executor.h"
#include "math/packing.h"

namespace scanlight {

/// Interleaved RGB pictures, one after another.
struct Film {
  enum class Encoding {
    srgb8,
    linear,   ///< Floats.
    display,  ///< Floats on the sRGB curve, unclamped: what splats blend in.
  };

  Extent extent;
  Encoding encoding = Encoding::srgb8;
  void* pixels = nullptr;  ///< Null if no colour is wanted.

  SL_HD bool is_linear() const { return encoding == Encoding::linear; }

  Film layers(int first, int count) const {
    void* const start = pixels == nullptr             ? nullptr
                        : encoding == Encoding::srgb8 ? static_cast<void*>(row<std::uint8_t>(0, first))
                                                      : row<float>(0, first);
    return {{extent.width, extent.height, count}, encoding, start};
  }

  /// `color` is linear if the film is, and display values otherwise.
  template <class Index>
  SL_HD void put(const Index& x, int y, int view, const Vec3<FloatOf<Index>>& color) const {
    if (encoding == Encoding::srgb8) {
      put3(row<std::uint8_t>(y, view), x, quantize(color.x, 255), quantize(color.y, 255), quantize(color.z, 255));
    } else {
      put3(row<float>(y, view), x, color.x, color.y, color.z);
    }
  }

  /// From a film of floats.
  template <class Index>
  SL_HD Vec3<FloatOf<Index>> at(const Index& x, int y, int view) const {
    const auto fields = fetch_fields<3>(row<float>(y, view), x);
    return {fields[0], fields[1], fields[2]};
  }

  template <class F>
  SL_HD Vec3<F> from_display(const Vec3<F>& color) const {
    return is_linear() ? linear_from_srgb(color) : color;
  }
  template <class F>
  SL_HD Vec3<F> from_linear(const Vec3<F>& color) const {
    return is_linear() ? color : srgb_from_linear(color);
  }

  template <class T>
  SL_HD T* row(int y, int view) const {
    return static_cast<T*>(pixels) + 3 * (std::int64_t{view} * extent.height + y) * extent.width;
  }
};

/// Averages factor x factor samples of a linear film into each pixel.
struct Downsample {
  Film samples, film;
  int factor;

  template <class Index>
  SL_HD void operator()(const Index& x, int y, int view) const {
    using F = FloatOf<Index>;
    const IntOf<Index> first = min(indices(x), IntOf<Index>(film.extent.width - 1)) * (3 * factor);
    Vec3<F> sum;
    for (int down = 0; down < factor; ++down) {
      const float* row = samples.row<float>(y * factor + down, view);
      for (int across = 0; across < factor; ++across, row += 3) {
        sum = sum + Vec3<F>{fetch(row, first), fetch(row + 1, first), fetch(row + 2, first)};
      }
    }
    film.put(x, y, view, film.from_linear(sum * (1.0F / static_cast<float>(factor * factor))));
  }
};

}  // namespace scanlight
