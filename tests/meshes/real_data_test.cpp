// The files that the mesh tools write of real data, read back and checked with Embree.

#include <scanlight/scanlight.h>

#include "io/formats/formats.h"
#include "io/meshes/model_tools.h"
#include "support/collector.h"
#include "support/files.h"
#include "support/mesh_oracle.h"
#include "support/shapes.h"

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

/// The points of a cloud as the oracle takes them: each a triangle of a tenth of a millimetre.
Mesh dots_at(const std::vector<Double3>& positions) {
  Mesh dots;
  for (const auto& [x, y, z] : positions) {
    const auto first = static_cast<std::uint32_t>(dots.positions.size());
    dots.positions.insert(dots.positions.end(), {{x, y, z}, {x + 1e-4, y, z}, {x, y + 1e-4, z}});
    dots.triangles.push_back({first, first + 1, first + 2});
  }
  return dots;
}

TEST(RealScan, HasAColliderThatStaysNearItAndStopsABall) {
  SKIP_WITHOUT_SHARED_DATA();
  constexpr double kMedianSpacingM = 0.0343, kFloorM = -1.27, kBallRadiusM = 0.05;
  const fs::path input = shared_path("data/points/room_scan1.pcd");
  Scene scene({.device = Device::cpu});
  scene.add_input(input);
  const auto [mesh, spacing_m] = make_collider(scene);
  const std::vector<Double3> positions = read_whole(input).points.positions;
  const Mesh dots = dots_at(positions);
  const MeshOracle points({&dots, 1}), collider({&mesh, 1});
  Random random(1);
  double area_m2 = 0, near_m2 = 0;
  for (const auto& [a, b, c] : mesh.triangles) {
    const double own_m2 = length(io::area_normal(mesh.positions[a], mesh.positions[b], mesh.positions[c]));
    const Vec3d on_edge_m =
        to_vec(mesh.positions[b]) + (to_vec(mesh.positions[c]) - to_vec(mesh.positions[b])) * random.uniform();
    const Vec3d sample_m =
        to_vec(mesh.positions[a]) + (on_edge_m - to_vec(mesh.positions[a])) * std::sqrt(random.uniform());
    area_m2 += own_m2, near_m2 += points.distance_m(sample_m) <= 2 * kMedianSpacingM ? own_m2 : 0;
  }
  EXPECT_GT(near_m2 / area_m2, 0.95);

  std::vector<Vec3d> floor_m;
  std::size_t missed = 0;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (abs(positions[i][2] - kFloorM) < 0.08) floor_m.push_back(to_vec(positions[i]));
    if (i % 17 == 0 && collider.distance_m(to_vec(positions[i])) > 1.5 * spacing_m) missed += 17;
  }
  EXPECT_GT(floor_m.size(), 10'000);
  EXPECT_LT(collider.largest_distance_m(floor_m), kBallRadiusM);
  EXPECT_LT(missed, positions.size() / 100);
}

}  // namespace
}  // namespace scanlight::test
