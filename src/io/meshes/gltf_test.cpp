#include <meshoptimizer.h>

#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>

#include "io/meshes/test_gltf_file.h"

namespace scanlight::io {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using GltfGeometry = GltfFile;
using GltfFault = GltfFile;

TEST_F(GltfGeometry, KeepsSurveyTransformsInNodesAndAppliesUnits) {
  set("/nodes", R"([{"name": "site", "translation": [5000000.123, 0, 0], "children": [1]},
                    {"mesh": 0, "rotation": [0, 0, 1, 1], "scale": [-2, 1, 1]}])");
  const auto file = read();
  EXPECT_EQ(file.facts.kind, Kind::mesh);
  EXPECT_EQ(file.facts.stated_up, Axis::y);
  EXPECT_THAT(file.facts.notes, IsEmpty());
  EXPECT_EQ(file.model.nodes[0].name, "site");
  EXPECT_LT(determinant(file.model.nodes[1].parent_from_node.linear), 0);
  expect_bounds(file, {4999999.123, -2, 0}, {5000000.123, 0, 0}, 1e-8);
  expect_bounds(read({.metres_per_unit = 0.5}), {2499999.5615, -1, 0}, {2500000.0615, 0, 0}, 1e-8);
}

TEST_F(GltfGeometry, OnlyVisibleMeshesOfTheDefaultSceneCount) {
  set("/nodes", R"([{"mesh": 0, "translation": [90, 0, 0]}, {"mesh": 0}, {"camera": 0, "translation": [0, 90, 0]},
      {"translation": [0, 0, 90], "extensions": {"KHR_lights_punctual": {"light": 0}}},
      {"children": [5], "extensions": {"KHR_node_visibility": {"visible": false}}}, {"mesh": 0, "scale": [9, 9, 9]}])");
  set("/extensions/KHR_lights_punctual/lights", R"([{"type": "point"}])");
  set("/scenes/1", R"({"nodes": [1, 2, 3, 4]})");
  set("/scene", "1");
  set("/extensionsRequired", R"(["KHR_lights_punctual"])");
  expect_bounds(read(), {0, 0, 0}, {1, 1, 0});
  EXPECT_THAT(read().facts.notes, has_note("only scenes[1]"));
}

TEST_F(GltfGeometry, ReadsDataUris) {
  set("/buffers/0/uri", R"("data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAAAAQAAAAAAAAAAAAAAAAAAAQEAAAAAA")");
  expect_bounds(read(), {0, 0, 0}, {2, 3, 0});
}

TEST_F(GltfGeometry, StripsAndFansKeepTheirWinding) {
  set_attribute<float>("POSITION", 3, {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0});
  primitive()["mode"] = 5;
  EXPECT_THAT(read_mesh().triangles, ElementsAre(Triangle{0, 1, 2}, Triangle{1, 3, 2}));
  primitive().update({{"mode", 6}, {"indices", add_accessor<std::uint8_t>(1, {0, 1, 3, 2})}});
  EXPECT_THAT(read_mesh().triangles, ElementsAre(Triangle{0, 1, 3}, Triangle{0, 3, 2}));
}

TEST_F(GltfGeometry, LeavesOutUnusedVertices) {
  set_attribute<float>("POSITION", 3, {9, 9, 9, 1, 0, 0, 8, 8, 8, 0, 1, 0, 0, 0, 1});
  primitive()["indices"] = add_accessor<std::uint16_t>(1, {4, 1, 3});
  EXPECT_THAT(read_mesh().positions, ElementsAre(Double3{1, 0, 0}, Double3{0, 1, 0}, Double3{0, 0, 1}));
  EXPECT_THAT(read_mesh().triangles, ElementsAre(Triangle{2, 0, 1}));
}

TEST_F(GltfGeometry, ReadsQuantizedStridedAndSparseAccessors) {
  set_attribute<std::int16_t>("POSITION", 3, {-32768, 0, 0, 7, 32767, 0, 0, 7, 0, 32767, 0, 7}, true);
  set("/accessors/1/count", "3");
  set("/bufferViews/1/byteStride", "8");
  set_attribute<std::uint8_t>("COLOR_0", 3, {255, 51, 0, 0, 0, 0, 0, 0, 0}, true);
  EXPECT_THAT(read_mesh().positions, ElementsAre(Double3{-1, 0, 0}, Double3{1, 0, 0}, Double3{0, 1, 0}));
  EXPECT_THAT(read_mesh().colors[0], is_near(Float4{1, 0.2F, 0, 1}));

  json["accessors"][1]["sparse"] = {{"count", 1},
                                    {"indices", {{"bufferView", add_view<std::uint8_t>({1})}, {"componentType", 5121}}},
                                    {"values", {{"bufferView", add_view<std::int16_t>({0, 0, 32767})}}}};
  EXPECT_THAT(read_mesh().positions, ElementsAre(Double3{-1, 0, 0}, Double3{0, 0, 1}, Double3{0, 1, 0}));
  json["accessors"][1].erase("bufferView");
  EXPECT_THAT(read_mesh().positions, ElementsAre(Double3{}, Double3{0, 0, 1}, Double3{}));
}

TEST_F(GltfGeometry, DecodesMeshoptWithAFilter) {
  const std::vector<float> positions = {0, 0, 0, 4, 0, 0, 0, 0.5, 0};
  std::vector<std::uint32_t> filtered(9);
  meshopt_encodeFilterExp(filtered.data(), 3, 12, 20, positions.data(), meshopt_EncodeExpSeparate);
  std::vector<unsigned char> packed(meshopt_encodeVertexBufferBound(3, 12));
  packed.resize(meshopt_encodeVertexBuffer(packed.data(), packed.size(), filtered.data(), 3, 12));
  const std::size_t view = add_view(packed);
  Json meshopt = json["bufferViews"][view];
  meshopt.update({{"mode", "ATTRIBUTES"}, {"filter", "EXPONENTIAL"}, {"count", 3}, {"byteStride", 12}});
  json["bufferViews"][0]["extensions"]["KHR_meshopt_compression"] = meshopt;
  expect_bounds(read(), {0, 0, 0}, {4, 0.5, 0});
  set("/bufferViews/0/extensions/KHR_meshopt_compression/count", "4000000000");
  expect_failure("implausible");
}

TEST_F(GltfGeometry, DecodesDraco) {
  draco::TriangleSoupMeshBuilder builder;
  builder.Start(1);
  const int id = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
  const Float3 a = {0, 0, 0}, b = {5, 0, 0}, c = {0, 6, 0};
  builder.SetAttributeValuesForFace(id, draco::FaceIndex(0), a.data(), b.data(), c.data());
  draco::EncoderBuffer packed;
  ASSERT_TRUE(draco::Encoder().EncodeMeshToBuffer(*builder.Finalize(), &packed).ok());
  primitive()["extensions"]["KHR_draco_mesh_compression"] = {{"bufferView", add_view(*packed.buffer())},
                                                             {"attributes", {{"POSITION", id}}}};
  json["accessors"][0].erase("bufferView");
  expect_bounds(read(), {0, 0, 0}, {5, 6, 0});
  set("/bufferViews/1/byteLength", "20");
  expect_failure("damaged data");
}

TEST_F(GltfGeometry, InstancesShareOneMesh) {
  set("/nodes/0/scale", "[2, 2, 2]");
  json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = {
      {"TRANSLATION", add_accessor<float>(3, {1, 0, 0, 0, 0, 5})},
      {"SCALE", add_accessor<float>(3, {1, 1, 1, 1, 3, 1})}};
  const auto file = read();
  EXPECT_EQ(file.model.meshes.size(), 1U);
  EXPECT_EQ(placed_triangles(file.model).size(), 2U);
  expect_bounds(file, {0, 0, 0}, {4, 6, 10});
}

TEST_F(GltfGeometry, MorphTargetsTakeTheNodesWeightsBeforeTheMeshs) {
  primitive()["targets"][0]["POSITION"] = add_accessor<float>(3, {0, 0, 8, 0, 0, 0, 0, 0, 0});
  expect_bounds(read(), {0, 0, 0}, {1, 1, 0});
  set("/meshes/0/weights", "[0.5]");
  expect_bounds(read(), {0, 0, 0}, {1, 1, 4});
  set("/nodes/0/weights", "[0.25]");
  expect_bounds(read(), {0, 0, 0}, {1, 1, 2});
}

TEST_F(GltfGeometry, SkinsFollowTheirJointsAndNotTheirNode) {
  set("/nodes",
      R"([{"mesh": 0, "skin": 0, "translation": [100, 0, 0]}, {"translation": [0, 0, 3]}, {"translation": [0, 0, 9]}])");
  set("/scenes/0/nodes", "[0, 1, 2]");
  const std::vector<float> down_by_one = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -1, 1};
  std::vector<float> matrices = down_by_one;
  test::Collector::append(matrices, down_by_one);
  json["skins"][0] = {{"joints", {1, 2}}, {"inverseBindMatrices", add_accessor(16, matrices)}};
  set_attribute<std::uint8_t>("JOINTS_0", 4, {0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0});
  set_attribute<float>("WEIGHTS_0", 4, {1, 0, 0, 0, 0.5, 0.5, 0, 0, 1, 0, 0, 0});
  expect_bounds(read(), {0, 0, 2}, {1, 1, 5});
  set("/skins/0/joints", "[1]");
  expect_failure("uses joint 1 of 1");
}

TEST_F(GltfGeometry, PointsArePlacedAndTheirColoursEncoded) {
  primitive()["mode"] = 0;
  set_attribute<float>("COLOR_0", 3, {0.5, 0, 1, 0, 0, 0, 0, 0, 0});
  set_attribute<float>("NORMAL", 3, {1, 0, 0, 1, 0, 0, 1, 0, 0});
  set("/nodes/0/matrix", "[0, 2, 0, 0, -2, 0, 0, 0, 0, 0, 2, 0, 0, 0, 7, 1]");
  const auto file = read();
  EXPECT_EQ(file.facts.kind, Kind::points);
  expect_bounds(file, {-2, 0, 7}, {0, 2, 7});
  EXPECT_EQ(file.points.colors[0], (Rgb8{188, 0, 255}));
  EXPECT_THAT(file.points.normals[0], is_near(Float3{0, 1, 0}));
}

TEST_F(GltfGeometry, TheKindWithMostElementsIsReadAndTheRestNoted) {
  set("/meshes/0/primitives/1", R"({"attributes": {"POSITION": 0}, "mode": 0})");
  set("/meshes/0/primitives/2", R"({"attributes": {"POSITION": 0}, "mode": 3})");
  const auto file = read();
  EXPECT_EQ(file.points.positions.size(), 3U);
  EXPECT_THAT(file.facts.notes, testing::AllOf(has_note("1 triangles were left"), has_note("2 line segments")));
}

TEST_F(GltfGeometry, ReadsSplatsOfTheDraftLayout) {
  primitive().update(Json::parse(R"({"mode": 0, "extensions": {"KHR_gaussian_splatting": {}}})"));
  set_attribute<float>("POSITION", 3, {1, 2, 3});
  set_attribute<float>("_ROTATION", 4, {0.6F, 0, 0, 0.8F});
  set_attribute<float>("COLOR_0", 4, {0.5, 0.78209479F, 0.5, 0.25});
  expect_failure("lacks the attribute KHR_gaussian_splatting:SCALE");
  set_attribute<float>("_SCALE", 3, {0.1F, 0.2F, 0.3F});
  const Splats splats = read({.metres_per_unit = 2}).splats;
  EXPECT_THAT(splats.positions, ElementsAre(Double3{2, 4, 6}));
  EXPECT_THAT(splats.scales, ElementsAre(is_near(Float3{0.2F, 0.4F, 0.6F})));
  EXPECT_THAT(splats.rotations, ElementsAre(is_near(Float4{0.8F, 0.6F, 0, 0})));
  EXPECT_THAT(splats.sh, ElementsAre(is_near(Float3{0, 1, 0})));
  EXPECT_THAT(splats.opacities, ElementsAre(0.25));

  primitive()["extensions"]["KHR_gaussian_splatting"]["colorSpace"] = "lin_rec709_display";
  EXPECT_NEAR(0.5 + 0.28209479 * read().splats.sh[0][0], 0.735357, 1e-5);
  EXPECT_THAT(read().facts.notes, has_note("linear light"));
  set_attribute<float>("_SCALE", 3, {-4, -4, -4});
  expect_failure("logarithms");
}

TEST_F(GltfFault, NamesThePlaceInTheJson) {
  const Json good = json;
  for (const auto& [pointer, value, words] : std::vector<std::array<std::string, 3>>{
           {"/nodes/0/mesh", "4", "model.gltf: nodes[0].mesh is 4, but the file has 1 meshes. Export"},
           {"/nodes/0/children", "[0]", "nodes[0] has two parents or is its own ancestor"},
           {"/nodes/0/scale", "[1, 1]", "nodes[0].scale has 2 numbers instead of 3"},
           {"/accessors/0/count", "-3", "accessors[0].count is not a count"},
           {"/accessors/0/count", "3000000", "accessors[0] needs 36000000 bytes"},
           {"/accessors/0/type", R"("VEC2")", "has 2 components where 3 are needed"},
           {"/accessors/0", R"({"componentType": 5126, "type": "VEC3", "count": 900000000})", "implausible"},
           {"/bufferViews/0/byteOffset", "8", "bufferViews[0] needs 36 bytes at byte 8"},
           {"/buffers/0/uri", R"("gone.bin")", "needs \"gone.bin\", which is not in its folder"},
           {"/buffers/0/uri", R"("data:;base64,AA!A")", "damaged base64"},
           {"/extensionsRequired", R"(["ACME_voxels"])", "requires the extension \"ACME_voxels\""},
           {"/asset/version", R"("1.0")", "is glTF 1.0"},
           {"/scenes/0/nodes", "[]", "is empty"}}) {
    json = good;
    set(pointer, value);
    expect_failure(words);
  }
}

TEST_F(GltfFault, IndicesMustMakeTrianglesOfVerticesThatExist) {
  primitive()["indices"] = add_accessor<std::uint8_t>(1, {0, 1, 3});
  expect_failure("meshes[0].primitives[0] uses vertex 3 at index 2, but has 3 vertices");
  primitive()["indices"] = add_accessor<std::uint8_t>(1, {0, 1, 2, 0});
  expect_failure("whole triangles");
}

TEST_F(GltfFault, ExplodingInstancesAreRefused) {
  set("/accessors/1", R"({"componentType": 5126, "type": "VEC3", "count": 5000000})");
  set("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION", "1");
  expect_failure("implausible");
  set("/accessors/1/count", "30000");
  set("/accessors/0", R"({"componentType": 5126, "type": "VEC3", "count": 300000})");
  expect_failure("places 3000000000 triangles");
}

TEST_F(GltfFault, EmptyAndCutFilesAreSaidToBeSo) {
  const auto reading = [&](std::string_view bytes) {
    return [path = folder.write("a.glb", bytes)] { test::collect(read_gltf, path); };
  };
  EXPECT_THAT(reading(""), test::fails_with("is empty"));
  EXPECT_THAT(reading(R"({"asset": {"vers)"), test::fails_with("cut short"));
  EXPECT_THAT(reading({"glTF\2\0\0\0\0\1\0\0\4\0\0\0JSON{}  ", 24}), test::fails_with("it has 24 of 256 bytes"));
}

}  // namespace
}  // namespace scanlight::io
