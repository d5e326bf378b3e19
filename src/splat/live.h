// Live splats become an ordinary page at the start of each frame, on the processor that draws them. They are in no
// order, so their clusters have no useful bounds, and no coarser levels.
#pragma once

#include "format/asset.h"
#include "format/splat_code.h"
#include "scanlight/live.h"

namespace scanlight {

/// Calls visit(column, its name, the numbers in a row) for those that are given, the count aside.
template <class Arrays, class Visit>
void for_each_column(Arrays& arrays, const Visit& visit) {
  const auto one = [&](auto& column, const char* name, int width) {
    if (column.data != nullptr) visit(column, name, width);
  };
  one(arrays.positions, "positions", 3), one(arrays.opacities, "opacities", 1);
  one(arrays.scales, "scales", 3), one(arrays.rotations, "rotations", 4), one(arrays.covariances, "covariances", 6);
  one(arrays.sh, "sh", 3 * sh_coefficient_count(arrays.sh_degree)), one(arrays.colors, "colors", 3);
}

/// From the start of a column's first row to the end of its last.
inline std::size_t bytes_of(const Column& column, std::int64_t rows, int width) {
  const int size = column.type == Column::Type::float16 ? 2 : column.type == Column::Type::int64 ? 8 : 4;
  return (rows - 1) * column.row_bytes + width * size;
}

/// A thread for each row.
struct PackLiveSplats {
  /// So far that every view meets every cluster.
  static constexpr float kEverywhereM = 1e12F;

  Column positions, opacities, scales, rotations, covariances, sh, colors, count;
  int capacity, sh_degree;
  Word* page;
  std::uint64_t* over_capacity;  ///< Raised to the number of rows that the count asks for in vain.

  PackLiveSplats(const SplatArrays& a, Word* words, std::uint64_t* over)
      : positions(a.positions),
        opacities(a.opacities),
        scales(a.scales),
        rotations(a.rotations),
        covariances(a.covariances),
        sh(a.sh),
        colors(a.colors),
        count(a.count),
        capacity(static_cast<int>(a.capacity)),
        sh_degree(a.sh_degree),
        page(words),
        over_capacity(over) {}

  /// Its positions are floats, in metres. Shapes keep their precision from 2 micrometres to 1.8 km.
  SL_HD Cluster cluster_at(int index, int rows) const {
    const int clusters = ceil_div(capacity, kMaxClusterSize), words = (8 + sh_word_count(sh_degree)) * kMaxClusterSize;
    const Sphere everywhere{{}, kEverywhereM};
    return {.size = Vec3i{1, 1, 1} * (1 << PositionCode::kWideBits),  // For three planes.

            .margin_m = kEverywhereM,
            .own = {everywhere, 0},
            .parent = {everywhere, kInfinity},
            .first_word = static_cast<Word>(clusters * kClusterWords) + static_cast<Word>(index) * words,
            .count = static_cast<std::uint16_t>(clamp(rows - index * kMaxClusterSize, 0, +kMaxClusterSize)),
            .attributes = static_cast<std::uint16_t>(sh_degree | has_float_positions),
            .unit_m = 0x1p-5F};
  }

  PageInfo page_info() const {
    const int clusters = ceil_div(capacity, kMaxClusterSize);
    return {PageBounds::of(cluster_at(0, 0)), static_cast<std::uint32_t>(clusters), cluster_at(clusters, 0).first_word};
  }

  SL_HD void operator()(int row) const {
    const std::int64_t wanted = count.data == nullptr               ? capacity
                                : count.type == Column::Type::int64 ? *static_cast<const std::int64_t*>(count.data)
                                                                    : *static_cast<const std::int32_t*>(count.data);
    if (row == 0 && wanted > capacity) *over_capacity = max<std::uint64_t>(*over_capacity, wanted - capacity);
    const int index = row % kMaxClusterSize;
    const Cluster cluster = cluster_at(row / kMaxClusterSize, clamp<std::int64_t>(wanted, 0, capacity));
    if (index == 0) reinterpret_cast<Cluster*>(page)[row / kMaxClusterSize] = cluster;
    if (index >= cluster.count) return;

    float sum = 0;  // Not finite if any value is not.
    const auto read3 = [&](const Column& column) { return to_vec(read<3>(column, row, sum)); };
    Triangle<float> shape_m{};
    if (covariances.data != nullptr) {
      shape_m = cholesky_factor(read<6>(covariances, row, sum));
    } else {
      const std::array q = read<4>(rotations, row, sum);
      shape_m = triangular_factor(rotation_from_quaternion(q[0], q[1], q[2], q[3]) * diagonal(read3(scales)));
    }
    const Vec3f position_m = read3(positions);
    const Vec3f display = sh.data == nullptr ? read3(colors) : fma(read3(sh), +kShConstant, Vec3f{0.5F, 0.5F, 0.5F});
    const std::array rest = read<SplatPaint::kShValues>(sh.data == nullptr ? colors : sh, row, sum, 3,
                                                        3 * sh_coefficient_count(sh_degree) - 3);
    const float opacity = read<1>(opacities, row, sum)[0];
    const bool valid = abs(sum + shape_m[0] + shape_m[3] + shape_m[5]) < kInfinity;

    const SplatPlanes planes(cluster, page + cluster.first_word);
    SL_UNROLL
    for (int axis = 0; axis < 3; ++axis) planes.words[axis * planes.stride + index] = as_int(position_m[axis]);
    SplatPaint::of(display, valid ? clamp(opacity, 0.0F, 1.0F) : 0, rest, sh_degree)
        .put(planes, index, shape_m, cluster.unit_m);
  }

 private:
  /// `count` numbers of a row from `first` on, which are added to `sum`, and then zeros.
  template <int Size>
  SL_HD static std::array<float, Size> read(const Column& column, int row, float& sum, int first = 0,
                                            int count = Size) {
    const void* const start = static_cast<const std::byte*>(column.data) + row * column.row_bytes;
    std::array<float, Size> values{};
    SL_UNROLL
    for (int i = 0; i < Size; ++i) {
      if (i >= count) break;
      values[i] = column.type == Column::Type::float16 ? from_half(static_cast<const std::uint16_t*>(start)[first + i])
                                                       : static_cast<const float*>(start)[first + i];
      sum += values[i];
    }
    return values;
  }
};

}  // namespace scanlight
