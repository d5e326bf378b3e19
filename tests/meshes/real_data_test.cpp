// The files that the mesh tools write of real data, read back and checked with Embree.

#include <scanlight/scanlight.h>

#include "io/formats/formats.h"
#include "io/meshes/model_tools.h"
#include "support/collector.h"
#include "support/files.h"
#include "support/mesh_oracle.h"

namespace scanlight::test {
namespace {

namespace fs = std::filesystem;

Collector read_whole(const fs::path& path) {
  Collector file;
  io::read_file(path, {}, file);
  return file;
}

std::vector<Mesh> placed_meshes(const fs::path& path) {
  const io::Model model = read_whole(path).model;
  const std::vector<Affine3d> poses = io::world_from_nodes(model);
  std::vector<Mesh> meshes;
  for (std::size_t i = 0; i < poses.size(); ++i) {
    for (const int mesh : model.nodes[i].meshes) meshes.push_back(io::transformed(model.meshes[mesh], poses[i]));
  }
  return meshes;
}

class RealMesh : public testing::TestWithParam<const char*> {};

TEST_P(RealMesh, StaysWithinTheLimit) {
  SKIP_WITHOUT_SHARED_DATA();
  const ScratchFolder folder;
  const fs::path input = shared_path("data/meshes") / GetParam();
  const std::vector<Mesh> original = placed_meshes(input);
  Box3d box;
  for (const Vec3d& point : sample_densely(original, 0)) box.extend(point);
  LodSettings settings;
  settings.max_deviation = {0.003 * length(box.size())};
  const LodReport report = write_lods(input, folder / "out.glb", settings, {.up = Axis::y});
  const double found_m = sampled_deviation_m(original, placed_meshes(folder / "out.glb"), 100'000);
  EXPECT_LE(found_m, max(report.levels[1].deviation_m, 1e-6 * length(box.size())));
  EXPECT_LE(report.levels[1].deviation_m, settings.max_deviation[0]);
  EXPECT_LE(report.levels[1].triangles, report.levels[0].triangles);
}

INSTANTIATE_TEST_SUITE_P(Of, RealMesh,
                         testing::Values("apartment_meshopt.glb", "chess_board_draco.glb", "fzk_haus.glb",
                                         "hotel_room.glb", "house.glb", "vr_gallery.glb", "delft/delft.obj",
                                         "cornell_box/cornell_box.obj", "formats/Spider_ascii.stl",
                                         "formats/Spider_binary.stl", "formats/spider.fbx", "formats/spider/spider.obj",
                                         "formats/cubes_with_mirroring_and_pivot.fbx",
                                         "formats/milk_truck_draco/CesiumMilkTruck.gltf"));

class RealScan : public testing::TestWithParam<const char*> {};

TEST_P(RealScan, HasAColliderThatStaysNearItAndStopsABall) {
  SKIP_WITHOUT_SHARED_DATA();
  const fs::path input = shared_path("data/points") / GetParam();
  Scene scene({.device = Device::cpu});
  scene.add_input(input);
  const auto [mesh, spacing_m] = make_collider(scene);
  Mesh dots{.positions = read_whole(input).points.positions};
  // The oracle takes triangles, so each point becomes one of a tenth of a millimetre.
  const auto count = static_cast<std::uint32_t>(dots.positions.size());
  for (std::uint32_t i = 0; i < count; ++i) {
    const auto [x, y, z] = dots.positions[i];
    dots.positions.insert(dots.positions.end(), {{x + 1e-4, y, z}, {x, y + 1e-4, z}});
    dots.triangles.push_back({i, count + 2 * i, count + 2 * i + 1});
  }
  const MeshOracle points({&dots, 1}), collider({&mesh, 1});
  double area_m2 = 0, near_m2 = 0;
  for (const auto& [a, b, c] : mesh.triangles) {
    const double own_m2 = length(io::area_normal(mesh.positions[a], mesh.positions[b], mesh.positions[c]));
    const Vec3d centre_m = (to_vec(mesh.positions[a]) + to_vec(mesh.positions[b]) + to_vec(mesh.positions[c])) / 3;
    area_m2 += own_m2, near_m2 += points.distance_m(centre_m) <= 2 * spacing_m ? own_m2 : 0;
  }
  EXPECT_GT(near_m2 / area_m2, 0.99);

  int met = 0, dropped = 0;
  for (std::uint32_t i = 0; i < count; i += 17, ++dropped)
    met += collider.distance_m(to_vec(dots.positions[i])) <= 1.5 * spacing_m ? 1 : 0;
  EXPECT_GT(met, 0.99 * dropped);
}

INSTANTIATE_TEST_SUITE_P(Of, RealScan, testing::Values("room_scan1.pcd"));

}  // namespace
}  // namespace scanlight::test
