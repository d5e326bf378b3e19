// Charts are patches that face one way, projected flat. They are turned to their smallest boxes and packed on shelves.

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "meshops/proxy.h"
#include "meshops/topology.h"

namespace scanlight::meshops {
namespace {

struct Chart {
  std::vector<Index> faces;
  Mat3d flat_from_surface;
  Box3d box;  ///< Flat; at least as wide as high.
  Vec2<int> place;
};

std::array<Float2, 3> flatten(const Corners& corners, const Affine3d& flat_from_surface) {
  std::array<Float2, 3> flat{};
  for (int i = 0; i < 3; ++i) {
    const Vec3f p = cast<float>(flat_from_surface * corners[i]);
    flat[i] = {p.x, p.y};
  }
  return flat;
}

/// With v pointing down the texture, so that it is not mirrored when seen from the front.
Mat3d flat_frame(const Vec3d& normal, double angle) {
  const Vec3d x = perpendicular_to(normal);
  const Vec3d u = x * std::cos(angle) + cross(normal, x) * std::sin(angle);
  return transpose(Mat3d{u, cross(u, normal), normal});
}

void turn_to_smallest_box(const Surface& surface, const Vec3d& normal, Chart& chart) {
  for (int degrees = 0; degrees < 180; degrees += 5) {
    const Mat3d frame = flat_frame(normal, radians(degrees));
    Box3d box;
    for (const Index face : chart.faces) {
      for (const Vec3d& corner : surface.corners(surface.faces[face])) box.extend(frame * corner);
    }
    const auto cost = [](const Vec3d& size) { return (size.x + 1) * (size.y + 1) * (size.y > size.x ? 2 : 1); };
    if (degrees == 0 || cost(box.size()) < cost(chart.box.size())) chart.box = box, chart.flat_from_surface = frame;
  }
}

/// Each grows from the largest face that is left.
std::vector<Chart> grow_charts(const Surface& surface, std::vector<Index>& chart_of) {
  constexpr double kLeastCosine = 0.5;
  const Topology topology(surface);
  std::vector<Vec3d> normals;
  normals.reserve(surface.faces.size());
  for (const Face& face : surface.faces) normals.push_back(area_normal(surface.corners(face)));
  std::vector<Index> seeds(normals.size());
  std::iota(seeds.begin(), seeds.end(), 0);
  std::ranges::stable_sort(seeds, std::greater(), [&](Index face) { return length_squared(normals[face]); });

  std::vector<Chart> charts;
  chart_of.assign(normals.size(), kNone);
  for (const Index seed : seeds) {
    if (chart_of[seed] != kNone) continue;
    const Vec3d normal = length_squared(normals[seed]) > 1e-20 ? normalize(normals[seed]) : Vec3d{0, 0, 1};
    const Affine3d frame{flat_frame(normal, 0.3), {}};
    Chart& chart = charts.emplace_back();
    std::unordered_set<std::int64_t> covered;  // A ramp that winds over itself must not share texels.
    const auto try_to_add = [&](Index face) {
      std::vector<std::int64_t> own;
      for_each_texel(flatten(surface.corners(surface.faces[face]), frame), -0.01F,
                     [&](std::int64_t x, std::int64_t y) { own.push_back(y * (1 << 24) + x); });
      if (std::ranges::any_of(own, [&](std::int64_t texel) { return covered.contains(texel); })) return;
      covered.insert(own.begin(), own.end());
      chart_of[face] = charts.size() - 1;
      chart.faces.push_back(face);
    };
    try_to_add(seed);
    for (std::size_t i = 0; i < chart.faces.size(); ++i) {
      const Face& face = surface.faces[chart.faces[i]];
      for (int k = 0; k < 3; ++k) {
        topology.for_each_face(face.vertices[k], [&](Index other, int corner) {
          if (chart_of[other] == kNone &&
              surface.faces[other].vertices[(corner + 2) % 3] == face.vertices[(k + 1) % 3] &&
              dot(normalize(normals[other]), normal) > kLeastCosine)
            try_to_add(other);
          return true;
        });
      }
    }
    turn_to_smallest_box(surface, normal, chart);
  }
  return charts;
}

/// `charts` are in order of falling height. Each takes the first gap that it fits, and leaves one beside it and one
/// below.
bool pack(std::span<Chart* const> charts, double scale, int size) {
  struct Gap {
    int x, y, width, height;
  };
  std::vector<Gap> gaps{{0, 0, size, size}};
  const auto texels = [&](double extent) { return static_cast<int>(std::ceil(extent * scale)) + 2 * kChartPadding; };
  for (Chart* chart : charts) {
    const int width = texels(chart->box.size().x), height = texels(chart->box.size().y);
    const auto found = std::find_if(gaps.rbegin(), gaps.rend(),
                                    [&](const Gap& gap) { return gap.width >= width && gap.height >= height; });
    if (found == gaps.rend()) return false;
    const Gap gap = *found;
    chart->place = {gap.x + kChartPadding, gap.y + kChartPadding};
    *found = {gap.x, gap.y + height, gap.width, gap.height - height};
    if (found->height <= 2 * kChartPadding) gaps.erase(std::next(found).base());
    if (gap.width - width > 2 * kChartPadding) gaps.push_back({gap.x + width, gap.y, gap.width - width, height});
  }
  return true;
}

}  // namespace

Atlas make_atlas(const Surface& surface, int size) {
  constexpr double kLeastScale = 0.1;  // Texels a cell.
  Atlas atlas{size};
  std::vector<Chart> charts = grow_charts(surface, atlas.charts);
  std::vector<Chart*> order(charts.size());
  std::ranges::transform(charts, order.begin(), [](Chart& chart) { return &chart; });
  std::ranges::stable_sort(order, std::greater(), [](const Chart* chart) { return chart->box.size().y; });

  while (!pack(order, kLeastScale, atlas.size)) atlas.size *= 2;
  double scale = kLeastScale;
  for (int step = 0; step < 10; ++step) {
    const double larger = scale * std::exp2(std::ldexp(8, -step));
    if (pack(order, larger, atlas.size)) scale = larger;
  }
  pack(order, scale, atlas.size);
  atlas.texels.resize(surface.faces.size());
  for (const Chart& chart : charts) {
    const Affine3d texels_from_surface{chart.flat_from_surface * scale,
                                       cast<double>(Vec3i{chart.place.x, chart.place.y, 0}) - chart.box.low * scale};
    for (const Index face : chart.faces)
      atlas.texels[face] = flatten(surface.corners(surface.faces[face]), texels_from_surface);
  }
  return atlas;
}

}  // namespace scanlight::meshops
