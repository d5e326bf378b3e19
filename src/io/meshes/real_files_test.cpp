// Counts and bounds of real files, as independent tools measured them.
#include "io/meshes/fbx.h"
#include "io/meshes/gltf.h"
#include "io/meshes/obj.h"
#include "io/meshes/stl.h"
#include "io/meshes/test_models.h"

namespace scanlight::io {
namespace {

struct RealFile {
  const char* path;
  std::size_t count;
  Double3 low, high;
};

const RealFile kRealFiles[] = {
    {"meshes/apartment.glb", 177934, {0.4438, -0.0993, -11.4337}, {12.8056, 2.6805, -0.13}},
    {"meshes/apartment_meshopt.glb", 177934, {0.4438, -0.0993, -11.4337}, {12.8056, 2.6805, -0.13}},
    {"meshes/fzk_haus.glb", 35906, {-3, -1, -13}, {15, 6.3177, 3}},
    // Of the triangles alone: the file's lines reach x = 6775.4502.
    {"meshes/hotel_room.glb", 99029, {6791.5, -66.1975, -11129.1992}, {13274.5, 2130.7402, -1134.3197}},
    {"meshes/chess_board_draco.glb", 178848, {-157.4911, -1.3464, -136.4902}, {179.5697, 42.2492, 136.4902}},
    {"meshes/vr_gallery.glb", 1930, {-5.0576, -0.0022, -5.0576}, {5.0576, 5.0517, 5.0606}},
    {"meshes/house.glb", 10497, {-0.2513, -0.0017, -0.2522}, {0.2513, 0.1852, 0.2522}},
    {"meshes/formats/milk_truck_draco/CesiumMilkTruck.gltf", 3624, {-1.3961, 0.0015, -2.4309}, {1.396, 2.5843, 2.438}},
    {"meshes/delft/delft.obj", 36271, {84616.468, 447422.999, -0.452}, {85140.839, 447750.636, 16.846}},
    {"meshes/cornell_box/cornell_box.obj", 36, {0, 0, 0}, {556, 548.8, 559.2}},
    {"meshes/formats/spider/spider.obj", 1368, {-92.6552, -42.2338, -106.6912}, {57.9362, 37.504, 86.6912}},
    {"meshes/formats/Spider_ascii.stl", 1368, {-3.1149, -4, -1.6493}, {3.1149, 4, 1.6493}},
    {"meshes/formats/Spider_binary.stl", 1368, {-3.1149, -4, -1.6493}, {3.1149, 4, 1.6493}},
    // The file is in centimetres.
    {"meshes/formats/spider.fbx", 1368, {-92.6552, -42.2338, -106.6912}, {57.9362, 37.504, 86.6912}},
    {"meshes/formats/cubes_with_mirroring_and_pivot.fbx", 420, {-0.0607, -0.1451, -0.0604}, {0.1487, 0.1598, 0.2673}},
    {"splats/formats/balloons.glb", 8000, {-0.0432, 0.0999, -0.0044}, {0.0286, 0.1382, 0.0698}},
    // Stored at (1, 2, 3) under a node that turns z to y.
    {"splats/formats/one_splat_spz.glb", 1, {1, 3, -2}, {1, 3, -2}},
};

test::Collector read_real(const std::filesystem::path& path) {
  const std::string type = lower_extension(path);
  const auto reader = type == ".obj" ? read_obj : type == ".stl" ? read_stl : type == ".fbx" ? read_fbx : read_gltf;
  return test::collect(reader, test::shared_path("data" / path));
}

TEST(RealMeshFiles, HaveTheirCountAndBounds) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const RealFile& real : kRealFiles) {
    SCOPED_TRACE(real.path);
    const auto file = read_real(real.path);
    EXPECT_EQ(file.facts.kind == Kind::mesh ? placed_triangles(file.model).size() : file.splats.positions.size(),
              real.count);
    expect_bounds(file, real.low, real.high, 1e-4);
  }
}

TEST(RealMeshFiles, HaveTheirTextures) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const char* path : {"meshes/hotel_room.glb", "meshes/chess_board_draco.glb", "meshes/formats/spider/spider.obj",
                           "meshes/formats/milk_truck_draco/CesiumMilkTruck.gltf"}) {
    const auto file = read_real(path);
    const auto is_textured = [](const Mesh& mesh) { return mesh.material.base_color_texture.image != nullptr; };
    EXPECT_TRUE(std::ranges::any_of(file.model.meshes, is_textured)) << path;
    EXPECT_THAT(file.facts.notes, testing::Not(has_note("Texture"))) << path;
  }
}

}  // namespace
}  // namespace scanlight::io
