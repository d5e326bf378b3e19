#include "sensor/lidar_rays.h"

#include <algorithm>
#include <numeric>

#include "math/axes.h"

namespace scanlight {

RayPlanes lay_out_rays(const std::vector<Beam>& beams, int columns) {
  RayPlanes rays{static_cast<int>(beams.size()), columns, columns};
  for (const Beam& beam : beams) rays.reach_m = max(rays.reach_m, length(to_vec(beam.origin)));
  const std::size_t size = beams.size() * columns;
  rays.values.resize((rays.reach_m > 0 ? 7 : 4) * size);
  std::vector<Mat3d> heads(columns);
  for (int i = 0; i < columns; ++i) heads[i] = rotation_from_angles({0, 0, 180 - 360.0 * i / columns});

  for (int row = 0; row < rays.rows; ++row) {
    const Beam& beam = beams[row];
    const Vec3d direction = rotation_from_angles({0, -beam.elevation, beam.azimuth}).x;
    const int delay = static_cast<int>(std::lround(beam.azimuth / 360 * columns)) + columns;
    for (int column = 0; column < columns; ++column) {
      const int firing = (column + delay) % columns;
      float* const ray = &rays.values[static_cast<std::size_t>(row) * columns + column];
      const Vec3f way = cast<float>(heads[firing] * direction),
                  origin_m = cast<float>(heads[firing] * to_vec(beam.origin));
      for (int axis = 0; axis < 3; ++axis) ray[axis * size] = way[axis];
      for (int axis = 0; axis < 3 && rays.reach_m > 0; ++axis) ray[(3 + axis) * size] = origin_m[axis];
      ray[rays.values.size() - size] = static_cast<float>(firing) / static_cast<float>(columns);
    }
  }
  rays.rings_from_top.resize(beams.size());
  std::iota(rays.rings_from_top.begin(), rays.rings_from_top.end(), 0);
  std::ranges::stable_sort(rays.rings_from_top, {}, [&](int ring) { return -beams[ring].elevation; });
  return rays;
}

RayPlanes lay_out_rays(const ScanPattern& pattern, int columns) {
  const int period = static_cast<int>(pattern.directions.size()) / pattern.rings;
  RayPlanes rays{pattern.rings, columns, period + columns, period};
  const std::size_t size = static_cast<std::size_t>(rays.rows) * rays.row_stride;
  rays.values.resize(3 * size);
  for (int row = 0; row < rays.rows; ++row) {
    for (int column = 0; column < rays.row_stride; ++column) {
      const Vec3f way = normalize(to_vec(pattern.directions[column % period * rays.rows + row]));
      for (int axis = 0; axis < 3; ++axis) rays.values[axis * size + row * rays.row_stride + column] = way[axis];
    }
    for (int column = 0; column < columns; ++column)
      rays.values.push_back(static_cast<float>(column) / static_cast<float>(columns));
  }
  return rays;
}

}  // namespace scanlight
