// The tables of settings for lidars, rigs and trajectories.

#include <ranges>

#include "api/rig.h"
#include "api/setting_table.h"

namespace scanlight {

constexpr auto names_of(Returns) { return std::to_array<std::string_view>({"first", "strongest", "last", "dual"}); }
constexpr auto names_of(TrajectoryAxes) { return std::to_array<std::string_view>({"rig", "camera"}); }
constexpr auto names_of(Compression) { return std::to_array<std::string_view>({"none", "zstd"}); }

namespace {

Table<LidarSettings> make_table(const LidarSettings& /*tag*/) {
  using G = LidarSettings;
  return {
      field<G>("rate", &G::rate, "HZ", "Sweeps a second.", {0.01, 1000}),
      field<G>("columns", &G::columns, "N", "Firings in a sweep. Default: as many as the sensor makes at its rate.",
               {1, 1 << 20}),
      field<G>("min_range", &G::min_range, "M", "What is nearer blocks a ray, and gives no return.", {0, 1e9}),
      field<G>("max_range", &G::max_range, "M", "What is farther gives no return.", {1e-6, 1e9}),
      field<G>("returns", &G::returns, "",
               "Which echoes of a beam are kept; dual is the last and the strongest other."),
      field<G>("divergence", &G::divergence, "MRAD", "A beam's full angle. Default: 0 for first returns, else 3.",
               {0, 200}),
      field<G>("return_gap", &G::return_gap, "M", "Surfaces in one beam that lie closer give one echo.", {0, 1e9}),
      field<G>("falloff", &G::falloff, "M", "The range at which intensity has halved.", {1e-6, 1e12}),
      field<G>("range_noise", &G::range_noise, "M", "The standard deviation of Gaussian noise along each ray.",
               {0, 1e6}),
      field<G>("dropout", &G::dropout, "SHARE", "The chance that a return is lost.", {0, 1}),
      field<G>("seed", &G::seed, "N", "Chooses the noise and the dropout.", {0, 2e9}),
  };
}

Table<Sensor> make_table(const Sensor& /*tag*/) {
  using G = Sensor;
  Table<G> table{
      field<G>("name", &G::name, "NAME",
               "Of its topics, its frame and its folder: a letter, then letters, digits and _."),
      field<G>("position", &G::position, "X,Y,Z", "Where the sensor stands, in metres."),
      field<G>("rotation", &G::rotation, "ROLL,PITCH,YAW", "Degrees about forward, then left, then up."),
      field<G>("rate", &G::rate, "HZ", "Frames a second. Default: 30 for a camera, and a lidar's own.", {0.01, 1000}),
      field<G>("outputs", &G::outputs, "color,depth,range,normals,labels", "What a camera records."),
  };
  Field<G>& outputs = row_of(table, "outputs");
  outputs.is_list = false;
  outputs.parse = [](G& g, std::string_view text) {
    g.outputs = text.empty() ? G{}.outputs : std::vector<std::string>();
    for (const auto part : std::views::split(text, ','))
      std::erase(g.outputs.emplace_back(part.begin(), part.end()), ' ');
    return true;
  };
  outputs.format = [](const G& g) { return fmt::to_string(fmt::join(g.outputs, ",")); };
  outputs.in_range = [](const G& g) {
    const auto is_named = [&](const CameraOutput& output) { return std::ranges::count(g.outputs, output.name) == 1; };
    return !g.outputs.empty() && std::ranges::count_if(kCameraOutputs, is_named) == std::ssize(g.outputs);
  };
  return table;
}

Table<TrajectorySettings> make_table(const TrajectorySettings& /*tag*/) {
  using G = TrajectorySettings;
  return {
      field<G>("trajectory_rate", &G::trajectory_rate, "HZ",
               "Poses a second, for a KITTI file with no times.txt beside it.", {1e-6, 1e6}),
      field<G>("trajectory_axes", &G::trajectory_axes, "",
               "With camera, its poses have x right, y down and z forward, as KITTI's own do."),
  };
}

Table<Simulation> make_table(const Simulation& /*tag*/) {
  using G = Simulation;
  Table<G> table{
      field<G>("shard", &G::shard, "I/N", "Does part I, counting from 0, of N equal stretches of the run."),
      field<G>("duration", &G::duration, "S", "Stops this long after the trajectory's start. Default: at its end.",
               {0, 1e9}),
      field<G>("compression", &G::compression, "", "Of the chunks of an MCAP file."),
  };
  Field<G>& shard = row_of(table, "shard");
  shard.parse = [](G& g, std::string_view text) {
    g.shard = G{}.shard;
    const std::size_t cut = text.find_first_of("/,");
    return text.empty() || (cut != std::string_view::npos && setting_text::parse(text.substr(0, cut), g.shard[0]) &&
                            setting_text::parse(text.substr(cut + 1), g.shard[1]));
  };
  shard.format = [](const G& g) { return fmt::format("{}/{}", g.shard[0], g.shard[1]); };
  shard.in_range = [](const G& g) { return g.shard[0] >= 0 && g.shard[0] < g.shard[1]; };
  return table;
}

}  // namespace

SL_SETTINGS_GROUP(LidarSettings);
SL_SETTINGS_GROUP(Sensor);
SL_SETTINGS_GROUP(TrajectorySettings);
SL_SETTINGS_GROUP(Simulation);

}  // namespace scanlight
