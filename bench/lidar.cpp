// Times the lidar rows of docs/benchmarks.md, and prints a line of JSON for each. compare.py runs it.
//
// usage: scanlight-bench-lidar cpu|cuda TRIANGLES FOLDER [mesh|points|splats|drive]...

#include <fmt/format.h>

#include <ctime>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/file.h"
#include "entry.h"
#include "math/axes.h"
#include "scenes.h"
#include "sensor/lidar_rays.h"
#include "support/embree_oracle.h"
#include "support/shapes.h"

namespace scanlight::bench {
namespace {

constexpr int kRings = 128, kColumns = 2048;
constexpr double kRangeM = 300;

Lidar make_lidar() {
  Lidar lidar{{.columns = kColumns, .max_range = kRangeM}};
  for (int ring = 0; ring < kRings; ++ring) lidar.beams.push_back({-25 + 40.0 * ring / (kRings - 1)});
  return lidar;
}

std::vector<Pose> make_poses() {
  std::vector<Pose> poses;
  for (int i = 0; i < 64; ++i) {
    const int row = i / 8;
    const double x = 200 + 85 * (i % 8), y = 200 + 85 * row;
    poses.push_back(Sensor{.position = {x, y, terrain_height_m(x, y) + 2}}.mount());
  }
  return poses;
}

Vec3d terrain_at(double x, double y) { return {x, y, terrain_height_m(x, y)}; }

/// Flat, and lying in the surface, on a jittered lattice.
Splats terrain_splats(std::uint64_t count) {
  const int side = static_cast<int>(std::sqrt(count));
  const double spacing_m = 1000.0 / side;
  test::Random random(1);
  Splats splats;
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      const Vec3d p = terrain_at((column + random.uniform()) * spacing_m, (row + random.uniform()) * spacing_m);
      const Vec3f normal =
          cast<float>(normalize(cross(terrain_at(p.x + 0.01, p.y) - p, terrain_at(p.x, p.y + 0.01) - p)));
      splats.positions.push_back(to_array(p));
      splats.scales.push_back(to_array(cast<float>(Vec3d{0.7, 0.7, 0.02} * spacing_m)));
      splats.rotations.push_back({1 + normal.z, -normal.y, normal.x, 0});
      splats.opacities.push_back(0.9F);
      splats.sh.push_back({});
    }
  }
  return splats;
}

/// Prints the medians of work(0) to work(count - 1), after a round that loads the pages.
void time(const std::string& variant, int count, int rounds, const std::function<std::size_t(int)>& work) {
  std::vector<double> wall_ms, cpu_ms;
  std::size_t returns = 0;
  for (int i = 0; i < (rounds + 1) * count; ++i) {
    const std::clock_t cpu_start = std::clock();
    const auto start = std::chrono::steady_clock::now();
    const std::size_t found = work(i % count);
    const double ms = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    returns += i < count ? found : 0;
    if (i < count) continue;
    wall_ms.push_back(ms);
    cpu_ms.push_back(1000.0 * static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC);
  }
  const auto median = [](std::vector<double> values) { return std::ranges::sort(values), values[values.size() / 2]; };
  const nlohmann::ordered_json line{
      {"variant", variant}, {"wall_ms", median(wall_ms)}, {"cpu_ms", median(cpu_ms)}, {"returns", returns}};
  fmt::print("{}\n", line.dump());
  std::fflush(stdout);
}

void time_scene(const std::string& kind, const Asset& asset, const Resources& resources) {
  Scene scene(resources);
  scene.add(asset);
  const Lidar lidar = make_lidar();
  const std::vector<Pose> poses = make_poses();
  const int rounds = scene.device() == Device::cuda ? 10 : 1;
  time(kind, 64, rounds, [&](int i) { return scene.scan(lidar, poses[i], {.points = false}).starts.size(); });
  time(kind + "-listed", 64, rounds, [&](int i) { return scene.scan(lidar, poses[i]).starts.back(); });
  if (scene.device() == Device::cuda)
    time(kind + "-64-sweeps", 1, rounds,
         [&](int) { return scene.scan(lidar, poses, {.points = false}).starts.size(); });
}

/// Embree's own packets, on the same rays in the same order, on one thread.
void time_embree(const Mesh& mesh) {
  const test::EmbreeOracle embree(mesh, {});
  const RayPlanes rays = lay_out_rays(make_lidar().beams, kColumns);
  const std::vector<Pose> poses = make_poses();
  std::vector<float> ranges_m(std::size_t{kRings} * kColumns);
  time("embree-packets", 64, 1, [&](int i) {
    embree.cast_packets({poses[i][0][3], poses[i][1][3], poses[i][2][3]}, rays.values, kRangeM, ranges_m);
    return std::ranges::count_if(ranges_m, [](float range_m) { return range_m < kRangeM; });
  });
}

/// Points, a rig and a drive over them at 15 m/s, for whole runs of `simulate`.
void write_drive(const std::filesystem::path& folder, std::uint64_t count) {
  write_terrain(folder / "drive.las", count);
  import_asset({folder / "drive.las"}, folder / "drive.scan");
  std::filesystem::remove(folder / "drive.las");
  std::ofstream(folder / "drive.yaml") << "objects: [drive.scan]\n"
                                          "sensors:\n"
                                          "  - {name: front, camera: {size: [1920, 1080], fov: 90}, rate: 30}\n"
                                          "  - {name: top, lidar: os1-128, columns: 2048, rate: 10}\n";
  std::ofstream poses(folder / "drive.csv");
  poses << "time,x,y,z,yaw\n";
  for (int i = 0; i <= 20; ++i)
    poses << fmt::format("{},{},455,{},{}\n", i / 10.0, 440 + 1.5 * i, terrain_height_m(440 + 1.5 * i, 455) + 2, i);
}

}  // namespace

int run(const std::vector<std::string>& words) {
  if (words.size() < 3) throw UsageError("give cpu|cuda TRIANGLES FOLDER [mesh|points|splats|drive]...");
  Resources resources;
  set(resources, "device", words[0]);
  const std::uint64_t count = std::stoull(words[1]);
  const std::filesystem::path folder = words[2];
  for (const std::string& kind : std::span(words).subspan(3)) {
    if (kind == "drive") write_drive(folder, count);
    if (kind == "points") time_scene(kind, terrain_points(count), resources);
    if (kind == "splats") time_scene(kind, terrain_splats(count), resources);
    if (kind != "mesh") continue;
    const int cells = static_cast<int>(std::sqrt(static_cast<double>(count) / 2));
    Mesh mesh = test::grid_mesh(cells, cells, [](double u, double v) { return terrain_at(1000 * u, 1000 * v); });
    mesh.uvs.clear();
    time_scene(kind, full_detail_asset(mesh), resources);
    if (resources.device != Device::cpu) continue;
    time_embree(mesh);
    const std::vector<Pose> poses = make_poses();
    write_file(folder / "lidar.positions", std::as_bytes(std::span(mesh.positions)));
    write_file(folder / "lidar.triangles", std::as_bytes(std::span(mesh.triangles)));
    write_file(folder / "lidar.poses", std::as_bytes(std::span(poses)));
  }
  return 0;
}

}  // namespace scanlight::bench
