// What the tests of the mesh formats share.
#pragma once

#include <algorithm>

#include "io/image/encode.h"
#include "io/meshes/model_tools.h"
#include "math/box.h"
#include "support/collector.h"
#include "support/files.h"

namespace scanlight::io {

using Corners = std::array<Vec3d, 3>;

/// Every triangle where the node tree puts it, counter-clockwise from its front even below a mirror.
inline std::vector<Corners> placed_triangles(const Model& model) {
  std::vector<Corners> triangles;
  std::vector<Affine3d> world_from_node;
  for (const Model::Node& node : model.nodes) {
    const Affine3d world = (node.parent < 0 ? Affine3d{} : world_from_node.at(node.parent)) * node.parent_from_node;
    world_from_node.push_back(world);
    for (const int index : node.meshes) {
      const Mesh& mesh = model.meshes.at(index);
      for (const Triangle& triangle : mesh.triangles) {
        Corners& corners = triangles.emplace_back();
        for (int i = 0; i < 3; ++i) corners[i] = world * to_vec(mesh.positions.at(triangle[i]));
        if (determinant(world.linear) < 0) std::swap(corners[1], corners[2]);
      }
    }
  }
  return triangles;
}

inline Box3d bounds_of(const test::Collector& read) {
  Box3d box;
  for (const Corners& corners : placed_triangles(read.model)) {
    for (const Vec3d& corner : corners) box.extend(corner);
  }
  for (const Double3& position : read.points.positions) box.extend(to_vec(position));
  for (const Double3& position : read.splats.positions) box.extend(to_vec(position));
  return box;
}

template <class T, std::size_t N>
auto is_near(const std::array<T, N>& expected, double tolerance = 1e-6) {
  return testing::Truly([=](const std::array<T, N>& actual) {
    return std::ranges::equal(actual, expected, [=](double a, double b) { return abs(a - b) <= tolerance; });
  });
}

inline void expect_bounds(const test::Collector& read, const Double3& low, const Double3& high,
                          double tolerance = 1e-6) {
  const Box3d box = bounds_of(read);
  EXPECT_THAT(to_array(box.low), is_near(low, tolerance));
  EXPECT_THAT(to_array(box.high), is_near(high, tolerance));
}

inline auto has_note(const std::string& words) { return testing::Contains(testing::HasSubstr(words)); }

using Rgba = std::vector<std::uint8_t>;

inline Bytes png_of_one_row(const Rgba& rgba) {
  return encode_png({rgba.data(), static_cast<int>(rgba.size() / 4), 1, 4});
}

}  // namespace scanlight::io
