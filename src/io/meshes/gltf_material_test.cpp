#include <webp/encode.h>

#include "io/meshes/test_gltf_file.h"

namespace scanlight::io {
namespace {

class GltfMaterial : public GltfFile {
 protected:
  GltfMaterial() {
    primitive()["material"] = 0;
    set_attribute<float>("TEXCOORD_0", 2, {0, 0, 1, 0, 0, 1});
    json["images"][0]["bufferView"] = add_view(png_of_one_row(pixel));
    set("/textures", R"([{"source": 0}])");
    set("/materials", R"([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}])");
  }

  const Rgba pixel = {10, 20, 30, 255};
};

TEST_F(GltfMaterial, TheDefaultIsWhiteMetalSeenFromOneSide) {
  primitive().erase("material");
  const Material material = read_mesh().material;
  EXPECT_EQ(material.base_color, (Float4{1, 1, 1, 1}));
  EXPECT_EQ(material.metallic, 1);
  EXPECT_FALSE(material.double_sided);
}

TEST_F(GltfMaterial, AnImageIsDecodedOnceForAllItsTextures) {
  set("/samplers", R"([{"wrapS": 33071, "wrapT": 33648}])");
  set("/textures/1", R"({"source": 0, "sampler": 0})");
  set("/materials/0/normalTexture", R"({"index": 1, "scale": 0.5})");
  const Material material = read_mesh().material;
  EXPECT_EQ(material.base_color_texture.image->rgba, pixel);
  EXPECT_EQ(material.base_color_texture.image, material.normal_texture.image);
  EXPECT_EQ(material.normal_texture.wrap_u, Wrap::clamp);
  EXPECT_EQ(material.normal_texture.wrap_v, Wrap::mirror);
  EXPECT_EQ(material.normal_scale, 0.5);
}

TEST_F(GltfMaterial, ReadsWebp) {
  std::uint8_t* webp = nullptr;
  const std::size_t size = WebPEncodeLosslessRGBA(pixel.data(), 1, 1, 4, &webp);
  folder.write("a b.webp", std::as_bytes(std::span(webp, size)));
  WebPFree(webp);
  set("/images/0", R"({"uri": "a%20b.webp"})");
  set("/textures/0", R"({"extensions": {"EXT_texture_webp": {"source": 0}}})");
  set("/extensionsRequired", R"(["EXT_texture_webp"])");
  EXPECT_EQ(read_mesh().material.base_color_texture.image->rgba, pixel);
}

TEST_F(GltfMaterial, TexturesThatCannotBeLoadedAreNamedAndTheGeometryLoads) {
  folder.write("wood.ktx2", "\xABKTX 20\xBB\r\n\x1A\n");
  set("/images", R"([{"uri": "wood.ktx2"}, {"uri": "glow.png"}])");
  set("/textures", R"([{"extensions": {"KHR_texture_basisu": {"source": 0}}}, {"source": 1}])");
  set("/extensionsRequired", R"(["KHR_texture_basisu"])");
  json["materials"][0].update(Json::parse(R"({"emissiveTexture": {"index": 1}, "emissiveFactor": [1, 1, 1]})"));
  const auto file = read();
  EXPECT_THAT(file.facts.notes, testing::AllOf(has_note("wood.ktx2"), has_note("glow.png")));
  EXPECT_EQ(file.model.meshes[0].triangles.size(), 1U);
  EXPECT_EQ(file.model.meshes[0].material.base_color_texture.image, nullptr);
  EXPECT_EQ(file.model.meshes[0].material.emission, Float3{});
}

TEST_F(GltfMaterial, TheColourTexturesSetAndTransformAreBaked) {
  set_attribute<float>("TEXCOORD_1", 2, {1, 1, 1, 0, 0, 0});
  set("/materials/0/pbrMetallicRoughness/baseColorTexture", R"({"index": 0, "texCoord": 1, "extensions":
      {"KHR_texture_transform": {"offset": [0, 1], "rotation": 1.57079632679, "scale": [0.5, 0.25]}}})");
  set("/materials/0/normalTexture/index", "0");
  const auto file = read();
  EXPECT_THAT(file.model.meshes[0].uvs,
              testing::ElementsAre(is_near(Float2{0.25, 0.5}), is_near(Float2{0, 0.5}), is_near(Float2{0, 1})));
  EXPECT_EQ(file.model.meshes[0].material.normal_texture.image, nullptr);
  EXPECT_THAT(file.facts.notes, has_note("materials[0].normalTexture was left out"));
}

TEST_F(GltfMaterial, ATextureWithoutCoordinatesIsNoted) {
  primitive()["attributes"].erase("TEXCOORD_0");
  EXPECT_EQ(read_mesh().material.base_color_texture.image, nullptr);
  EXPECT_THAT(read().facts.notes, has_note("without texture coordinates"));
}

TEST_F(GltfMaterial, SpecularGlossinessGivesItsDiffusePart) {
  set("/materials/0", R"({"extensions": {"KHR_materials_pbrSpecularGlossiness":
      {"diffuseFactor": [0.5, 0.25, 1, 1], "diffuseTexture": {"index": 0}}}})");
  const Material material = read_mesh().material;
  EXPECT_EQ(material.base_color, (Float4{0.5, 0.25, 1, 1}));
  EXPECT_EQ(material.metallic, 0);
  EXPECT_EQ(material.base_color_texture.image->rgba, pixel);
}

}  // namespace
}  // namespace scanlight::io
