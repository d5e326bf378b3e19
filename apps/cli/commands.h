#pragma once

#include <scanlight/scanlight.h>

#include <nlohmann/json_fwd.hpp>
#include <utility>

namespace scanlight::cli {

/// The settings of one group that the command line gives. They are kept as text, to apply over a scene file's.
template <class Group>
struct Given {
  std::vector<std::pair<std::string, std::string>> texts;

  Group over(Group group = {}) const {
    for (const auto& [name, text] : texts) set(group, name, text);
    return group;
  }
};

struct Arguments {
  Paths inputs;
  std::filesystem::path output, depth, range, normals, labels, filled, stats, cameras, sensor, trajectory, report;
  std::filesystem::path ambient_occlusion, surfels;
  std::filesystem::path culled;
  Given<Shot> observer;
  Given<ViewCells> view_cells;
  bool light = false, visibility = false;
  bool json = false, quiet = false, with_collider = false, no_browser = false;
  Given<Resources> resources;
  Given<LoadSettings> load;
  Given<Settings> settings;
  Given<Shot> shot;
  Given<Sensor> mount;
  Given<LidarSettings> lidar;
  Given<TrajectorySettings> trajectory_reading;
  Given<Simulation> simulation;
  Given<LodSettings> lod;
  Given<ProxySettings> proxy;
  Given<ColliderSettings> collider;
  Given<ViewerSettings> viewer;
};

/// `lod_limit` is the default for that setting.
Scene open_scene(const Arguments& arguments, std::optional<std::uint64_t> lod_limit = {});
/// The default for pictures: building a large mesh's levels takes far longer than drawing it whole a few times.
std::optional<std::uint64_t> usual_lod_limit(const Arguments& arguments);
void refuse_if_empty(const Scene& scene, const Arguments& arguments);
/// Before the work, which may take long.
void check_folder(const std::filesystem::path& output);
void print_notes(const Arguments& arguments, const std::vector<std::string>& notes, const std::string& prefix = "");
/// Does nothing without a path.
void write_stats(const std::filesystem::path& path, const nlohmann::ordered_json& stats);

void run_info(const Arguments& arguments);
void run_import(const Arguments& arguments);
void run_export(const Arguments& arguments);
void run_render(const Arguments& arguments);
void run_bake(const Arguments& arguments);
void run_lidar(const Arguments& arguments);
void run_simulate(const Arguments& arguments);
void run_view(const Arguments& arguments);
void run_lod(const Arguments& arguments);
void run_proxy(const Arguments& arguments);
void run_collider(const Arguments& arguments);

}  // namespace scanlight::cli
