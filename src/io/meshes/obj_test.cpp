#include "io/meshes/obj.h"

#include <fmt/format.h>

#include "io/meshes/test_models.h"

namespace scanlight::io {
namespace {

using testing::ElementsAre;

constexpr const char* kVertices = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

class Obj : public testing::Test {
 protected:
  test::Collector read(const std::string& text, const ReadOptions& options = {}) {
    return test::collect(read_obj, folder.write("model.obj", text), options);
  }
  /// A mapped triangle whose material has these statements.
  test::Collector read_with_material(const std::string& statements, const std::string& vertices = kVertices) {
    folder.write("my looks.mtl", "newmtl Material #1\n" + statements);
    return read("mtllib my looks.mtl\nusemtl Material #1\n" + vertices + "vt 0.25 0.125\nf 1/1 2/1 3/1\n");
  }
  Material material_of(const std::string& statements) {
    return read_with_material(statements).model.meshes.at(0).material;
  }

  test::ScratchFolder folder;
};

TEST_F(Obj, RandomSurveyCoordinatesComeBackExactly) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> offset(-100, 100);
  std::vector<Corners> triangles(500);
  std::string text;
  for (Corners& corners : triangles) {
    for (Vec3d& p : corners) {
      p = {5000000.123 + offset(random), offset(random), 1e-7 * offset(random)};
      text += fmt::format("v {} {} {}\n", p.x, p.y, p.z);
    }
    text += "f -3 -2 -1\n";
  }
  EXPECT_EQ(placed_triangles(read(text).model), triangles);
}

TEST_F(Obj, SpellingsOfOneTriangleAgree) {
  const std::vector<Corners> expected = {{{{0, 0, 0}, {1.5, 0, 0}, {0, 1, 0}}}};
  for (const char* text :
       {"\xEF\xBB\xBFv 0 0 0\r\nv\t1.5  0 0 # right\r\n\r\n v 0 1 0 1\r\nf 1 2 3 # end",
        "# from C:\\models\\\nv 0 0 0\nv 1.5 \\\n 0 0\nv 0 1 0\nf 1 \\\n2 \\\n3\n",
        "f 1/ 2/ 3/\nv 0 0 0\nv +15e-1 0 0\nv 0 1 0\n", "v 0 0 0\nv 1,5 0 0\nv 0 1,0 0\nf 1/1/1 2/2/1 3/3/1\n",
        "v 0 0 0\nv 1.5 0 0\nv 0 1 0\nv 9 9 9\nvn -1.#IND 0 0\nf 1//1 2//1 3//1\nl 1 4\n"}) {
    EXPECT_EQ(placed_triangles(read(text).model), expected) << text;
  }
}

TEST_F(Obj, WhatIsGuessedOrLeftOutIsNoted) {
  EXPECT_THAT(read("mtllib gone.mtl\nusemtl oak\nv 0,5 0 0\nv 1 0 0\nv 0 1 0\nl 1 2\nf 1 2\nf 1/1 2/1 3/1").facts.notes,
              testing::UnorderedElementsAre(
                  testing::HasSubstr("gone.mtl"), testing::HasSubstr("\"oak\""), testing::HasSubstr("decimal"),
                  testing::HasSubstr("2, the first being \"l\" on line 6"), testing::HasSubstr("has none")));
}

TEST_F(Obj, ConcaveFacesStayInsideTheirOutline) {
  const auto triangles = placed_triangles(read("v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 4 0\nf 1 2 3 4").model);
  ASSERT_EQ(triangles.size(), 2U);
  for (const auto& [a, b, c] : triangles) EXPECT_EQ(cross(b - a, c - a).z, 6);
}

TEST_F(Obj, ObjectsHoldGroupsAndMaterialsSplitMeshes) {
  const Model model = read(std::string(kVertices) +
                           "o car\ng front wheel\nf 1 2 3\ng body\nusemtl a\nf 1 2 3\n"
                           "usemtl b\nf 1 2 3\nusemtl a\nf 3 2 1\no tree\nf 1 2 3\no unused")
                          .model;
  std::vector<std::string> nodes;
  nodes.reserve(model.nodes.size());
  for (const Model::Node& node : model.nodes)
    nodes.push_back(fmt::format("{} {} {}", node.name, node.parent, node.meshes.size()));
  EXPECT_THAT(nodes, ElementsAre("car -1 0", "front wheel 0 1", "body 0 2", "tree -1 1"));
  EXPECT_EQ(model.meshes[1].triangles.size(), 2U);
}

TEST_F(Obj, SmoothingGroupsShareNormalsAcrossMaterials) {
  const std::string roof = std::string(kVertices) + "v 0 0 1\n";
  EXPECT_THAT(read(roof + "s off\nf 1 2 3\nf 1 4 2").model.meshes[0].normals, testing::IsEmpty());
  const Mesh smooth = read(roof + "s 1\nf 1 2 3\nusemtl other\nf 1 4 2").model.meshes[0];
  EXPECT_THAT(smooth.normals[0], is_near(Float3{0, 0.70710678F, 0.70710678F}));
  const Mesh creased = read(roof + "s 1\nf 1 2 3\ns 2\nf 1 4 2").model.meshes[0];
  EXPECT_THAT(creased.normals[creased.triangles[0][0]], is_near(Float3{0, 0, 1}));
  EXPECT_THAT(creased.normals[creased.triangles[1][0]], is_near(Float3{0, 1, 0}));
}

TEST_F(Obj, VertexColoursAreSrgbOnEitherScale) {
  for (const char* color : {"1 0.2 0", "255 51 0"}) {
    const Mesh mesh = read(fmt::format("v 0 0 0\nv 1 0 0 {}\nv 0 1 0\nf 1 2 3", color)).model.meshes[0];
    EXPECT_THAT(mesh.colors, ElementsAre(Float4{1, 1, 1, 1}, is_near(Float4{1, 0.0331048F, 0, 1}), Float4{1, 1, 1, 1}));
    EXPECT_EQ(mesh.material.base_color, (Float4{1, 1, 1, 1}));
  }
}

TEST_F(Obj, AFileWithoutFacesIsPoints) {
  const auto file = read("v 1000 2000 3000 1 0.2 0\nvn 0 0 2\n", {.metres_per_unit = 0.001});
  EXPECT_EQ(file.facts.kind, Kind::points);
  EXPECT_THAT(file.points.positions, ElementsAre(Double3{1, 2, 3}));
  EXPECT_THAT(file.points.colors, ElementsAre(Rgb8{255, 51, 0}));
  EXPECT_THAT(file.points.normals, ElementsAre(Float3{0, 0, 1}));
}

TEST_F(Obj, MaterialColoursAreLinear) {
  const Material material = material_of("Ka 9 9 9\nKd 0.5 0.25 0.125\nKe 17\nd 0.5\nTr 0.9");
  EXPECT_EQ(material.name, "Material #1");
  EXPECT_EQ(material.base_color, (Float4{0.5, 0.25, 0.125, 0.5}));
  EXPECT_EQ(material.emission, (Float3{17, 17, 17}));
  EXPECT_EQ(material.alpha_mode, AlphaMode::blend);
  EXPECT_TRUE(material.double_sided);
  EXPECT_EQ(material_of("Tr 0.25").base_color[3], 0.75);
  EXPECT_EQ(material_of("Tr 1").alpha_mode, AlphaMode::opaque);
}

TEST_F(Obj, MapsTakeOptionsAndNamesWithSpaces) {
  folder.write("maps/old oak.png", png_of_one_row({1, 2, 3, 255}));
  const Mesh mesh = read_with_material("map_Kd -s 2 4 1 -o 0.25 -clamp on -bm 1 Maps\\Old Oak.PNG\nKd 0 0 0",
                                       "v 0 0 0 1 0 0\nv 1 0 0 1 0 0\nv 0 1 0 1 0 0\n")
                        .model.meshes[0];
  EXPECT_EQ(mesh.material.base_color_texture.image->rgba, (Rgba{1, 2, 3, 255}));
  EXPECT_EQ(mesh.material.base_color_texture.wrap_u, Wrap::clamp);
  EXPECT_EQ(mesh.material.base_color, (Float4{1, 1, 1, 1}));
  EXPECT_EQ(mesh.uvs[0], (Float2{0.75, 0.5}));
  EXPECT_THAT(mesh.colors, testing::IsEmpty());
  EXPECT_EQ(read_with_material("").model.meshes[0].uvs[0], (Float2{0.25, 0.875}));
  EXPECT_THAT(read_with_material("map_Kd gone.jpg").facts.notes, has_note("gone.jpg"));
}

TEST_F(Obj, AnOpacityMapCutsOutTheColourMap) {
  folder.write("leaf.png", png_of_one_row({0, 200, 0, 255, 0, 100, 0, 255}));
  folder.write("mask.png", png_of_one_row({0, 0, 0, 255, 255, 255, 255, 255}));
  const Material material = material_of("map_Kd leaf.png\nmap_d mask.png");
  EXPECT_EQ(material.alpha_mode, AlphaMode::mask);
  EXPECT_EQ(material.base_color_texture.image->rgba, (Rgba{0, 200, 0, 0, 0, 100, 0, 255}));
}

TEST_F(Obj, FaultsNameTheirLine) {
  for (const auto& [line, words] : std::vector<std::array<std::string, 2>>{
           {"f 1 2 4", "model.obj: line 4: a face uses number 4 of the vertices, but there are 3"},
           {"f 1 2 4294967298", "number 4294967298"},
           {"f 1 2 -4", "line 4: a face reaches back"},
           {"f 0 1 2", "line 4: \"0\" is not a corner"},
           {"f 1 2 3.5", "line 4: \"3.5\" is not a corner"},
           {"vn 0 0 1\nf 1//2 2//1 3//1", "line 5: a face uses number 2 of the normals"},
           {"v 1 2", "line 4: expected a number but found nothing"}}) {
    EXPECT_THAT([&] { read(kVertices + line); }, test::fails_with(words));
  }
  EXPECT_THAT([&] { read("# nothing\n"); }, test::fails_with("is empty"));
  EXPECT_THAT(read_with_material("Kd spectral oak.rfl").facts.notes, has_note("looks.mtl: line 2"));
}

}  // namespace
}  // namespace scanlight::io
