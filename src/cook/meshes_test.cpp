// Cuts through the levels of a mesh.

#include <gtest/gtest.h>

#include <set>

#include "cook/cook.h"
#include "format/mesh_planes.h"
#include "support/mesh_oracle.h"
#include "support/shapes.h"

namespace scanlight {
namespace {

/// The clusters that are acceptable while their parents are not.
Mesh cut_through(const PagedAsset& asset, const std::function<bool(const Detail&)>& accepts) {
  Mesh mesh;
  for (std::uint32_t index = 0; index < asset.pages().size(); ++index) {
    const std::shared_ptr<const Page> page = asset.read(index);
    for (const Cluster& cluster : std::span(clusters_of(page->data()), asset.pages()[index].cluster_count)) {
      if (!accepts(cluster.own) || accepts(cluster.parent)) continue;
      const MeshPlanes planes(cluster, page->data() + cluster.first_word);
      const auto first = static_cast<int>(mesh.positions.size());
      for (int i = 0; i < cluster.vertex_count; ++i)
        mesh.positions.push_back(
            to_array(asset.info().grid.position_m(cluster.origin + cast<std::int64_t>(planes.offset(i)))));
      for (int i = 0; i < cluster.count; ++i)
        mesh.triangles.push_back(to_array(cast<std::uint32_t>(planes.corners(i) + Vec3i{first, first, first})));
    }
  }
  return mesh;
}

/// A closed, bumpy ring in two materials, one of them textured, in survey coordinates. Its levels take every Effort.
class MeshLevels : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    Mesh ring = test::ring(256, 96);
    for (Double3& p : ring.positions)
      p = to_array(to_vec(p) + Vec3d{5e5, 4e6, 0.03 * std::sin(9 * p[0]) * std::sin(7 * p[1])});
    test::add_smooth_normals(ring);
    meshes = {ring, ring};
    const auto is_first = [&](const auto& triangle) { return ring.positions[triangle[0]][2] > 0.1; };
    std::erase_if(meshes[0].triangles, is_first);
    std::erase_if(meshes[1].triangles, std::not_fn(is_first));
    meshes[1].material.base_color_texture.image =
        std::make_shared<const Image>(1, 1, std::vector<std::uint8_t>(4, 200));
    asset = cook_meshes(std::array{PlacedMesh{meshes.data()}, PlacedMesh{&meshes[1]}}, {}, *write_to_memory(),
                        {.most_with_care = 40000});
  }

  static inline std::vector<Mesh> meshes;
  static inline std::shared_ptr<const PagedAsset> asset;
};

TEST_F(MeshLevels, NoCutHasACrack) {
  test::Random random(1);
  std::set<std::size_t> sizes;
  for (int i = 0; i < 24; ++i) {
    const Vec3f eye_m = cast<float>(Vec3d{1.4, 1.4, 0.4} + random.in_cube(3));
    const float angle = std::exp2(random.single(-11, -2));
    const Mesh cut = cut_through(*asset, [&](const Detail& detail) {
      return detail.error_m <= angle * max(length(detail.sphere.centre - eye_m) - detail.sphere.radius, 0.01F);
    });
    EXPECT_EQ(test::count_open_edges(cut), 0) << i;
    sizes.insert(cut.triangles.size());
  }
  EXPECT_GT(sizes.size(), 12);
}

TEST_F(MeshLevels, ErrorsAreBounds) {
  EXPECT_EQ(cut_through(*asset, [](const Detail& detail) { return detail.error_m == 0; }).triangles.size(),
            2 * 256 * 96);
  for (const auto& [error_m, most] : {std::pair{0.006F, 20000U}, {0.03F, 5000U}, {0.3F, 1000U}}) {
    const Mesh cut = cut_through(*asset, [&](const Detail& detail) { return detail.error_m <= error_m; });
    EXPECT_LE(test::sampled_deviation_m(meshes, {&cut, 1}, 10000), error_m);
    EXPECT_LT(cut.triangles.size(), most);
  }
}

}  // namespace
}  // namespace scanlight
