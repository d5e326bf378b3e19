#include "io/meshes/fbx.h"

#include <fmt/format.h>

#include <assimp/Base64.hpp>

#include "io/meshes/test_models.h"

namespace scanlight::io {
namespace {

/// A textured square of side 2, moved 10 along x, and a camera far away.
constexpr const char* kScene = R"(; FBX 7.4.0 project file
FBXHeaderExtension: {{
  FBXVersion: 7400
}}
GlobalSettings: {{
  Properties70: {{
    P: "UpAxis", "int", "Integer", "",2
    P: "UpAxisSign", "int", "Integer", "",1
    P: "FrontAxis", "int", "Integer", "",1
    P: "UnitScaleFactor", "double", "Number", "",2.54
  }}
}}
Objects: {{
  Geometry: 1, "Geometry::", "Mesh" {{
    Vertices: *12 {{
      a: 0,0,0,2,0,0,2,0,2,0,0,2
    }}
    PolygonVertexIndex: *4 {{
      a: 0,1,2,-4
    }}
    LayerElementUV: 0 {{
      MappingInformationType: "ByPolygonVertex"
      ReferenceInformationType: "Direct"
      UV: *8 {{
        a: 0,0.25,1,0,1,1,0,1
      }}
    }}
    LayerElementMaterial: 0 {{
      MappingInformationType: "AllSame"
      ReferenceInformationType: "IndexToDirect"
      Materials: *1 {{
        a: 0
      }}
    }}
    Layer: 0 {{
      LayerElement: {{
        Type: "LayerElementUV"
        TypedIndex: 0
      }}
      LayerElement: {{
        Type: "LayerElementMaterial"
        TypedIndex: 0
      }}
    }}
  }}
  Model: 2, "Model::wall", "Mesh" {{
    Properties70: {{
      P: "Lcl Translation", "Lcl Translation", "", "A",10,0,0
    }}
  }}
  Model: 6, "Model::eye", "Camera" {{
    Properties70: {{
      P: "Lcl Translation", "Lcl Translation", "", "A",0,900,0
    }}
  }}
  Material: 3, "Material::brick", "" {{
    ShadingModel: "lambert"
  }}
  Texture: 4, "Texture::brick", "" {{
    RelativeFilename: "C:\art\brick.png"
  }}
  Video: 5, "Video::brick", "Clip" {{
    RelativeFilename: "C:\art\brick.png"
    {}
  }}
}}
Connections: {{
  C: "OO",2,0
  C: "OO",6,0
  C: "OO",1,2
  C: "OO",3,2
  C: "OP",4,3, "DiffuseColor"
  C: "OO",5,4
}}
)";

class Fbx : public testing::Test {
 protected:
  test::Collector read(const std::string& text, const ReadOptions& options = {}) {
    return test::collect(read_fbx, folder.write("wall.fbx", text), options);
  }
  static std::string scene(const std::string& embedded = "") { return fmt::format(kScene, embedded); }

  test::ScratchFolder folder;
  const Rgba pixel = {200, 50, 20, 255};
};

TEST_F(Fbx, ItsUnitBecomesMetresAndItsAxesStay) {
  const auto file = read(scene());
  EXPECT_EQ(file.facts.stated_up, Axis::z);
  EXPECT_THAT(file.facts.notes, has_note("0.0254 m"));
  EXPECT_EQ(file.model.meshes.at(0).positions.size(), 4U);
  expect_bounds(file, {0.254, 0, 0}, {0.3048, 0, 0.0508});
  expect_bounds(read(scene(), {.metres_per_unit = 1}), {10, 0, 0}, {12, 0, 2});
}

TEST_F(Fbx, TexturesAreEmbeddedOrBesideIt) {
  EXPECT_THAT(read(scene()).facts.notes, has_note("brick.png"));
  const Bytes png = png_of_one_row(pixel);
  std::string base64;
  Assimp::Base64::Encode(reinterpret_cast<const std::uint8_t*>(png.data()), png.size(), base64);
  const Mesh mesh = read(scene(fmt::format("Content: ,\n\"{}\"", base64))).model.meshes.at(0);
  ASSERT_NE(mesh.material.base_color_texture.image, nullptr);
  EXPECT_EQ(mesh.material.base_color_texture.image->rgba, pixel);
  EXPECT_EQ(mesh.uvs[0], (Float2{0, 0.75}));

  folder.write("brick.png", png);
  EXPECT_NE(read(scene()).model.meshes.at(0).material.base_color_texture.image, nullptr);
}

TEST_F(Fbx, OtherAndCutFilesAreRefused) {
  EXPECT_THAT([&] { read(""); }, test::fails_with("is empty"));
  EXPECT_THAT([&] { read("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"); }, test::fails_with("cannot be read as FBX"));
  EXPECT_THAT([&] { read(scene().substr(0, 700)); }, test::fails_with("cannot be read as FBX"));
}

}  // namespace
}  // namespace scanlight::io
