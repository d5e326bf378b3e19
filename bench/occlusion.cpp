// Times the occlusion rows of docs/benchmarks.md, and prints a line of JSON for each. compare.py runs it.
//
// usage: scanlight-bench-occlusion cpu|cuda DATA FOLDER [building|city|open]-[triangles|points|splats]...

#include <fmt/format.h>
#include <scanlight/scanlight.h>

#include <ctime>
#include <nlohmann/json.hpp>
#include <numeric>

#include "api/asset_state.h"
#include "api/unpack.h"
#include "entry.h"
#include "support/sampling.h"

namespace scanlight::bench {
namespace {

namespace fs = std::filesystem;

/// Copies of one file on a grid, and a path among them.
struct Site {
  std::string file;
  Axis up;
  double point_spacing_m, splat_spacing_m;
  Vec3d pitch_m;
  Box<int> copies, more_copies;  ///< The second is where to find places for more.
  Vec3d first_eye_m, last_eye_m, first_target_m, last_target_m;
};

// A flat has six rooms. The path crosses the kitchen of one in a corner, looking into the building.
const Site kBuilding{"meshes/apartment.glb",
                     Axis::y,
                     0.015,
                     0.03,
                     {8.4, 2.78, 9.2},
                     {{-2, 0, -2}, {0, 1, 0}},
                     {{-6, 0, -6}, {0, 4, 0}},
                     {11.5, 1.6, -5.8},
                     {7.5, 1.6, -4},
                     {5, 1.4, -7},
                     {7, 1.4, -11}};
// Along a street of the middle tile, towards its open end.
const Site kCity{"meshes/delft/delft.obj",
                 Axis::z,
                 0.12,
                 0.25,
                 {525, 328, 0},
                 {{-4, -4, 0}, {5, 5, 0}},
                 {{-20, -20, 0}, {20, 20, 0}},
                 {84903, 447515, 2.5},
                 {84945, 447550, 2.5},
                 {84960, 447590, 4},
                 {85000, 447575, 4}};
// One tile from above, where nothing is hidden.
const Site kOpen{kCity.file,
                 Axis::z,
                 0.12,
                 0.25,
                 {},
                 {{}, {}},
                 {{}, {}},
                 {84930, 447530, 130},
                 {84980, 447520, 130},
                 {84930, 447531, 0},
                 {84980, 447521, 0}};

const Camera kCamera = Camera::pinhole(1920, 1080, 90);

Asset asset_of(const Site& site, const fs::path& data, std::string_view kind) {
  Asset mesh = load(data / site.file, {.lod_limit = 0});
  if (kind == "triangles") return mesh;
  const std::vector<Mesh> meshes = unpack_meshes(*mesh.state().paged);
  return kind == "points" ? Asset(test::points_on(meshes, site.point_spacing_m))
                          : Asset(test::splats_on(meshes, site.splat_spacing_m));
}

void for_each_copy(const Box<int>& copies, const std::function<void(const Vec3i&)>& visit) {
  for (int x = copies.low.x; x <= copies.high.x; ++x) {
    for (int y = copies.low.y; y <= copies.high.y; ++y) {
      for (int z = copies.low.z; z <= copies.high.z; ++z) visit({x, y, z});
    }
  }
}

Scene scene_of(const Site& site, const Asset& asset, const Resources& resources) {
  Scene scene(resources);
  scene.set_settings({.up = site.up, .pixel_error = 0});
  for_each_copy(site.copies, [&](const Vec3i& copy) {
    scene.add(asset, {.position = to_array(site.pitch_m * cast<double>(copy))});
  });
  return scene;
}

std::vector<Pose> path_of(const Site& site) {
  std::vector<Pose> poses;
  for (int i = 0; i < 8; ++i) {
    const auto between = [&](const Vec3d& first, const Vec3d& last) {
      return to_array(first + (last - first) * (i / 7.0));
    };
    poses.push_back(
        look_at(between(site.first_eye_m, site.last_eye_m), between(site.first_target_m, site.last_target_m), site.up));
  }
  return poses;
}

/// Those that it adds are the nearest that no pose of the path sees.
Scene with_ten_times_as_many(const Site& site, const Asset& asset, const Resources& resources) {
  Scene scene = scene_of(site, asset, resources);
  const std::size_t wanted = 10 * scene.objects().size();
  const Info info = asset.info();
  std::vector<Vec3d> places_m;
  for_each_copy(site.more_copies, [&](const Vec3i& copy) {
    if (!site.copies.contains(copy)) places_m.push_back(site.pitch_m * cast<double>(copy));
  });
  std::ranges::stable_sort(places_m, {}, [](const Vec3d& place_m) { return length(place_m); });
  std::vector<Region> boxes;
  boxes.reserve(places_m.size());
  for (const Vec3d& place_m : places_m)
    boxes.push_back({to_array(to_vec(info.min) + place_m), to_array(to_vec(info.max) + place_m)});
  std::vector<bool> is_seen(boxes.size());
  for (const Pose& pose : path_of(site)) {
    const VisibleSet set = scene.visible(kCamera, pose, boxes);
    for (std::size_t i = 0; i < boxes.size(); ++i) is_seen[i] = is_seen[i] || set.boxes[i];
  }
  for (std::size_t i = 0, count = scene.objects().size(); count < wanted; ++i) {
    if (!is_seen.at(i)) scene.add(asset, {.position = to_array(places_m[i])}), ++count;
  }
  return scene;
}

double drawn_in(const Frame& frame) {
  return static_cast<double>(frame.views[0].points + frame.views[0].splats + frame.views[0].triangles);
}

struct Timing {
  std::vector<double> ms;
  double drawn = 0;  ///< In a round.

  double median() const {
    std::vector sorted = ms;
    return std::ranges::sort(sorted), sorted[sorted.size() / 2];
  }
  double mean() const { return std::reduce(ms.begin(), ms.end()) / static_cast<double>(ms.size()); }
};

/// The scenes take turns, after a round that loads their pages, so that a busy machine slows them alike.
std::vector<Timing> time_scenes(std::span<const Scene> scenes, std::span<const Pose> poses, int rounds) {
  std::vector<Timing> timings(scenes.size());
  for (int round = 0; round <= rounds; ++round) {
    for (const Pose& pose : poses) {
      for (std::size_t i = 0; i < scenes.size(); ++i) {
        const std::clock_t start = std::clock();
        const Frame frame = scenes[i].render(kCamera, pose);
        const double cpu_ms = 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
        if (round > 0) timings[i].ms.push_back(scenes[i].device() == Device::cpu ? cpu_ms : frame.milliseconds);
        if (round == rounds) timings[i].drawn += drawn_in(frame);
      }
    }
  }
  return timings;
}

void time_row(const std::string& row, const fs::path& data, const fs::path& folder, const Resources& resources) {
  const std::string name = row.substr(0, row.find('-'));
  const Site& site = name == "building" ? kBuilding : name == "city" ? kCity : kOpen;
  const Asset asset = asset_of(site, data, row.substr(name.size() + 1));
  const std::vector<Pose> poses = path_of(site);
  std::vector scenes{scene_of(site, asset, resources), scene_of(site, asset, resources)};
  Settings off = scenes[1].settings();
  off.occlusion = false;
  scenes[1].set_settings(off);
  if (&site != &kOpen) scenes.push_back(with_ten_times_as_many(site, asset, resources));

  const std::vector<Timing> timings = time_scenes(scenes, poses, &site == &kOpen ? 8 : 1);
  nlohmann::ordered_json line{{"row", row},
                              {"primitives", asset.count() * scenes[0].objects().size()},
                              {"ms", timings[0].median()},
                              {"off_ms", timings[1].median()},
                              {"mean_ms", timings[0].mean()},
                              {"off_mean_ms", timings[1].mean()},
                              {"fewer", timings[1].drawn / timings[0].drawn}};
  if (&site != &kOpen) {
    double cold = 0;
    for (const Pose& pose : poses) cold += drawn_in(scene_of(site, asset, resources).render(kCamera, pose));
    line["fewer_cold"] = timings[1].drawn / cold;
    line["ten_times_ms"] = timings[2].median();
  }
  scenes[0].render(kCamera, poses[3]).color.save(folder / (row + ".png"));
  fmt::print("{}\n", line.dump());
  std::fflush(stdout);
}

}  // namespace

int run(const std::vector<std::string>& words) {
  if (words.size() < 4) throw UsageError("give cpu|cuda DATA FOLDER ROW...");
  Resources resources;
  set(resources, "device", words[0]);
  for (const std::string& row : std::span(words).subspan(3)) time_row(row, words[1], words[2], resources);
  return 0;
}

}  // namespace scanlight::bench
