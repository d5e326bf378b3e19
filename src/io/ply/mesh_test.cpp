#include "io/image/encode.h"
#include "io/ply/ply_writer.h"
#include "io/ply/testing.h"

namespace scanlight::io {
namespace {

using namespace test;
using testing::ElementsAre;

class PlyMesh : public PlyTest {
 protected:
  static std::string faces(int count) {
    return fmt::format("element face {}\nproperty list uchar int vertex_indices\n", count);
  }

  const std::string square = "0 0 0\n1 0 0\n1 1 0\n0 1 0\n";
};

/// Expects every triangle to face +z.
double area_of(const Mesh& mesh) {
  double area = 0;
  for (const auto& [a, b, c] : mesh.triangles) {
    const Vec3d corner = to_vec(mesh.positions[a]);
    const double part = cross(to_vec(mesh.positions[b]) - corner, to_vec(mesh.positions[c]) - corner).z / 2;
    EXPECT_GT(part, 0);
    area += part;
  }
  return area;
}

TEST_F(PlyMesh, ConcavePolygonsAreCoveredOnceWhereverTheFacesStand) {
  const Collector result = read_text(faces(2) + vertices(4), "4 0 1 2 3\n2 0 1\n0 0 0\n2 1 0\n4 0 0\n2 3 0\n");
  EXPECT_EQ(result.facts.kind, Kind::mesh);
  ASSERT_EQ(result.model.nodes.size(), 1);
  EXPECT_THAT(result.model.nodes[0].meshes, ElementsAre(0));
  EXPECT_EQ(area_of(result.model.meshes.at(0)), 4);
  EXPECT_THAT(result.facts.notes, has_note("Dropped 1 faces"));
}

TEST_F(PlyMesh, StripsKeepTheirWinding) {
  const auto result = read_text(vertices(4) + "element tristrips 1\nproperty list int int vertex_indices\n",
                                square + "8 0 1 3 2 -1 0 1 2\n");
  EXPECT_EQ(area_of(result.model.meshes.at(0)), 1.5);
}

TEST_F(PlyMesh, ColoursBecomeLinearOnAWhiteBase) {
  const std::string rgb = properties("uchar", "red green blue");
  for (const Collector& result :
       {read_text(vertices(3) + rgb + faces(1), "0 0 0 255 128 0\n1 0 0 0 0 0\n0 1 0 0 0 0\n3 0 1 2\n"),
        read_text(vertices(4) + faces(2) + rgb, square + "3 0 1 2 255 128 0\n3 0 2 3 9 9 9\n")}) {
    const Mesh& mesh = result.model.meshes.at(0);
    EXPECT_THAT(mesh.colors.at(0), is_near(Float4{1, 0.2158605F, 0, 1}));
    EXPECT_EQ(mesh.colors.size(), 3 * mesh.triangles.size());
    EXPECT_THAT(mesh.material.base_color, testing::Each(1));
  }
}

TEST_F(PlyMesh, FacesChooseTheirTextureAndAMissingOneIsNamed) {
  const std::uint8_t grey = 77;
  folder.write("My Wall.png", encode_png({&grey, 1, 1, 1, Sample::u8}));
  const Collector result = read_text("comment TextureFile My Wall.png\ncomment TextureFile lost.png\n" + vertices(4) +
                                         faces(2) + "property list uchar float texcoord\nproperty int texnumber\n",
                                     square + "3 0 1 2 6 0 0 1 0 1 0.75 0\n3 0 2 3 6 0 0 1 1 0 1 1\n");
  ASSERT_EQ(result.model.meshes.size(), 2);
  const Mesh& wall = result.model.meshes[0];
  EXPECT_THAT(wall.uvs, ElementsAre(Float2{0, 1}, Float2{1, 1}, Float2{1, 0.25F}));
  ASSERT_TRUE(wall.material.base_color_texture.image);
  EXPECT_EQ(wall.material.base_color_texture.image->rgba.at(0), grey);
  EXPECT_EQ(area_of(result.model.meshes[1]), 0.5);
  EXPECT_THAT(result.facts.notes, has_note("lost.png"));
}

TEST_F(PlyMesh, FaultyFacesAreNamed) {
  EXPECT_THAT([&] { read_text(vertices(4) + faces(1), square + "3 0 1 4\n"); }, fails_with("face 1 uses vertex 4"));
  EXPECT_THAT([&] { read_text(vertices(4) + faces(1), square + "3 0 1 -1\n"); }, fails_with("uses vertex -1"));
  EXPECT_THAT([&] { read_text(vertices(4) + faces(2), square + "3 0 1 2\n"); },
              fails_with("2 \"face\" records, but 1"));
}

TEST_F(PlyMesh, RoundTripsAtSurveyCoordinates) {
  const Points points = random_points(3, 500, {5e6, 4e5, 0});
  Mesh mesh{.positions = points.positions, .normals = points.normals};
  mesh.material.base_color = {1, 0.2158605F, 0, 1};
  for (std::uint32_t i = 0; i < 500; ++i) {
    mesh.triangles.push_back({i, (i + 1) % 500, (i + 7) % 500});
    mesh.uvs.push_back({static_cast<float>(i) / 512, 0.25F});
  }
  EXPECT_THAT(write_ply_mesh(out, mesh), testing::IsEmpty());
  const Mesh found = collect(read_ply, out).model.meshes.at(0);
  EXPECT_TRUE(found.positions == mesh.positions && found.triangles == mesh.triangles && found.uvs == mesh.uvs);
  EXPECT_THAT(found.normals.at(499), is_near(mesh.normals[499]));
  EXPECT_THAT(found.colors, testing::Each(is_near(mesh.material.base_color)));
}

}  // namespace
}  // namespace scanlight::io
