#pragma once

#include "math/simd.h"
#include "raster/visibility.h"

namespace scanlight {

/// Samples of `Fields` words each, packed side by side, so that the loop that applies them has no branch to mispredict.
template <int Fields, int Size = 512>
class SampleQueue {
 public:
  /// True once it must be emptied.
  SL_HD bool push(Masks wanted, const std::array<Ints, Fields>& sample) {
    SL_UNROLL
    for (int i = 0; i < Fields; ++i) compress(fields_[i] + count_, wanted, sample[i]);
    count_ += count_bits(lane_bits(wanted));
    return count_ >= Size;
  }
  SL_HD int count() const { return static_cast<int>(count_); }
  SL_HD std::int32_t* field(int index) { return fields_[index]; }
  SL_HD void keep_first(int count) { count_ = count; }

  /// Calls apply(index) for every sample. Neighbours in the queue often share a pixel, and each would wait for the
  /// store of the last, so four parts of the queue take turns.
  template <class Apply>
  SL_HD void drain(const Apply& apply) {
    const std::ptrdiff_t part = count_ / 4;
    for (std::ptrdiff_t i = 0; i < part; ++i) apply(i), apply(i + part), apply(i + 2 * part), apply(i + 3 * part);
    for (std::ptrdiff_t i = 4 * part; i < count_; ++i) apply(i);
    count_ = 0;
  }

 private:
  std::ptrdiff_t count_ = 0;
  // The spare room also keeps the fields from competing for one set of the cache.
  std::int32_t fields_[Fields][Size + 5 * kLanes];
};

/// The visibility buffer of a tile, as a sink. Pixel (x, y) is keys[y * stride + x - origin].
struct TileSink {
  std::uint64_t* keys;
  int stride, origin;
  SampleQueue<3> queue;

  TileSink(std::uint64_t* first_key, int row_stride,
           const Rect& rect)  // NOLINT(*-member-init): the queue starts empty.
      : keys(first_key), stride(row_stride), origin(rect.y0 * row_stride + rect.x0) {}

  SL_HD Ints pixel(Ints x, Ints y) const { return y * stride + x - origin; }

  SL_HD void operator()(Masks wanted, Ints x, Ints y, Floats depth_m, Ints identity) {
    if (queue.push(wanted, {pixel(x, y), as_int(depth_m), identity})) flush();
  }

  SL_RARE void flush() {
    std::uint64_t* const all = keys;
    const std::int32_t *pixels = queue.field(0), *depths = queue.field(1), *identities = queue.field(2);
    queue.drain([=](std::ptrdiff_t i) {
      // Keys sort as float64 too.
      const auto key = std::bit_cast<double>(visibility_key(as_float(depths[i]), identities[i]));
      all[pixels[i]] = std::bit_cast<std::uint64_t>(smaller(key, std::bit_cast<double>(all[pixels[i]])));
    });
  }
};

/// For samples that lie side by side in a row of a tile, from the first lane on. They need no queue.
struct RowSink {
  const TileSink& tile;
  int last_x;

  SL_HD void operator()(Masks wanted, Ints x, Ints y, Floats depth_m, Ints identity) const {
    const int first = x[0];
    lower_keys(tile.keys + (y[0] * tile.stride + first - tile.origin), last_x - first + 1, identity,
               select(wanted, as_int(depth_m), Ints(as_int(kInfinity) + 1)));
  }
};

}  // namespace scanlight
