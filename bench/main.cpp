// Times the rows of docs/benchmarks.md that are frames, and prints a line of JSON for each. compare.py runs it.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <ctime>
#include <nlohmann/json.hpp>

#include "api/asset_state.h"
#include "base/file.h"
#include "entry.h"
#include "scenes.h"
#include "support/reference.h"

namespace scanlight::bench {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

struct Options {
  fs::path data, keep;
  std::vector<std::string> devices{"auto"};
  std::string threads;
  int rounds = 3;
  bool quality = false;
  std::vector<std::string> rows;
};

struct Run {
  const Options& options;
  std::string row;
  std::optional<Asset>& terrain;  ///< Kept for the next device, since it may take minutes to make.
  Scene scene;
  Camera camera = Camera::pinhole(1920, 1080, 60);
  std::vector<Pose> poses;
  Settings settings{.pixel_error = 0, .background = Double3{}};
  bool batch = false;

  template <class T>
  void keep(const char* name, const std::vector<T>& values) const {
    if (!options.keep.empty())
      write_file(options.keep / fmt::format("{}.{}", row, name), std::as_bytes(std::span(values)));
  }

  /// Medians over the path, after one round that loads the pages and sizes the buffers.
  Json time(const std::string& variant, const Outputs& outputs = {}) const {
    std::vector<double> wall_ms, cpu_ms;
    Frame frame;
    const std::size_t step = batch ? poses.size() : 1;
    for (int round = 0; round <= options.rounds; ++round) {
      for (std::size_t i = 0; i < poses.size(); i += step) {
        frame = {};
        const std::clock_t start = std::clock();
        frame = scene.render(camera, std::span(poses).subspan(i, step), outputs, settings);
        if (round == 0) continue;
        cpu_ms.push_back(1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
        wall_ms.push_back(frame.milliseconds);
      }
    }
    const auto median = [](std::vector<double> values) { return std::ranges::sort(values), values[values.size() / 2]; };
    if (!options.keep.empty())
      frame.color.save(options.keep / fmt::format("{}{}.jpg", row, variant.empty() ? "" : "-" + variant));
    const ViewStats& drawn = frame.views[0];
    return {{"row", row},
            {"variant", variant},
            {"device", scene.device_name()},
            {"wall_ms", median(wall_ms)},
            {"cpu_ms", median(cpu_ms)},
            {"drawn", drawn.points + drawn.splats + drawn.triangles},
            {"focal", camera.fx}};
  }
};

void print(const Json& line) {
  fmt::print("{}\n", line.dump());
  std::fflush(stdout);
}

/// The peers draw a pixel for each point, so the row does too; the variants show the defaults.
void time_points(Run& run) {
  run.settings.points = PointMode::points;
  run.settings.point_size = 1;
  print(run.time(""));
  run.settings.point_size.reset();
  print(run.time("sized"));
  run.settings.pixel_error = 1;
  print(run.time("pixel-error-1"));
}

void points(Run& run) {
  const Points cloud = tiled_scan(run.options.data, 10'000'000);
  run.scene.add(cloud);
  run.poses = orbit({82, 82, 0}, 170, 130, Axis::z, 8, 0.3, 0.785);
  run.keep("positions", cloud.positions), run.keep("colors", cloud.colors), run.keep("poses", run.poses);
  time_points(run);
}

void points_full(Run& run) {
  run.scene.add(terrain_points(500'000'000));
  run.poses = orbit({500, 500, 0}, 1100, 1300, Axis::z, 8, 0.3, 0.785);
  time_points(run);
}

/// Lit, with shadows, at the default pixel error. The terrain fills the picture, or stretches from the feet to the
/// horizon.
void solid(Run& run, std::uint64_t count) {
  if (!run.terrain) run.terrain = terrain_points(count);
  run.scene.add(*run.terrain);
  run.settings = {.sun = {135, 25}};
  run.settings.lighting = Lighting::full;
  run.poses = orbit({500, 500, 60}, 250, 400, Axis::z, 8, 0.3, 0.785);
  print(run.time(""));
  run.poses.clear();
  for (int i = 0; i < 8; ++i) {
    const double x = 200 + 85 * i, height_m = terrain_height_m(x, 200) + 2;
    run.poses.push_back(look_at({x, 200, height_m}, {500, 900, height_m - 60}));
  }
  print(run.time("from-the-ground"));
}

void triangles(Run& run, int columns, int rows) {
  const Mesh wall = knots(columns, rows);
  run.scene.add(wall);
  run.poses = orbit({}, 0.72 * columns, 0.03 * columns, Axis::z, 8, -0.14, 0.04);
  run.keep("positions", wall.positions), run.keep("normals", wall.normals), run.keep("triangles", wall.triangles),
      run.keep("poses", run.poses);
  run.settings.shadows = false;  // The peer casts none.
  print(run.time(""));
  run.settings.shadows = true;
  print(run.time("with-shadows"));
  run.settings.pixel_error = 1;
  print(run.time("pixel-error-1-shadows"));
  run.settings.shadows = false;
  print(run.time("pixel-error-1"));
}

/// 10,000 objects share one knot. Then 500 objects share a block of 20, which leaves the host little to plan.
void instanced_triangles(Run& run) {
  constexpr int kColumns = 125, kRows = 80;
  run.poses = orbit({}, 0.72 * kColumns, 0.03 * kColumns, Axis::z, 8, -0.14, 0.04);
  const auto time_wall = [&](int columns, int rows, const std::string& variant) {
    for (const Object& object : run.scene.objects()) run.scene.remove(object);
    const Asset block(knots(columns, rows));
    for (int x = 0; x < kColumns; x += columns) {
      for (int z = 0; z < kRows; z += rows) {
        ObjectSettings place;
        place.position = {x + (columns - kColumns) / 2.0, 0.3 * ((x + z) % 2), z + (rows - kRows) / 2.0};
        run.scene.add(block, place);
      }
    }
    run.settings.pixel_error = 1, run.settings.shadows = false;
    print(run.time(variant));
    run.settings.shadows = true;
    print(run.time(variant.empty() ? "with-shadows" : variant + "-with-shadows"));
  };
  time_wall(1, 1, "");
  time_wall(5, 4, "blocks");
}

struct SplatRow {
  int columns, rows;
  double radius_m, height_m, target_m;
  float scale = 1;
  bool batch = false;
};

const Camera kSplatCamera{.width = 1920, .height = 1080, .fx = 1400, .fy = 1400, .cx = 960, .cy = 540, .near = 0.2};

/// Pixel error 1 is compared with full detail, over the pixels that splats cover, and with --quality full detail with
/// the reference renderer.
void time_splats(Run& run, const test::ReferenceScene& objects) {
  const auto picture = [&] { return run.scene.render(run.camera, {run.poses.data(), 1}, {}, run.settings); };
  const Frame full = picture();
  const Pictures color = full.color.on_host(), depth = full.depth.on_host();
  Json line = run.time("", {.depth = false});
  if (run.options.quality)
    line["psnr"] = test::psnr(color.bytes(), test::render_reference(objects, run.camera, run.poses[0]).color);
  print(line);
  print(run.time("with-depth"));

  run.settings.pixel_error = 1;
  line = run.time("pixel-error-1", {.depth = false});
  const Pictures coarser = picture().color.on_host();
  std::array<std::vector<std::uint8_t>, 2> covered;
  for (std::size_t i = 0; i < color.size(); ++i) {
    if (depth.floats()[i / 3] < kInfinity)
      covered[0].push_back(color.bytes()[i]), covered[1].push_back(coarser.bytes()[i]);
  }
  line["psnr"] = min(test::psnr(covered[0], covered[1]), 99.0);
  print(line);
}

void splats(Run& run, const SplatRow& row) {
  test::ReferenceScene objects{.splats = {{playbots(run.options.data, row.columns, row.rows, row.scale), {}}}};
  run.scene.add(objects.splats[0].first);
  run.batch = row.batch;
  run.camera = row.batch ? Camera::pinhole(128, 128, 70) : kSplatCamera;
  run.camera.near = 0.2;
  const int views = row.batch ? 256 : 8;
  run.poses =
      orbit({0, row.target_m, 0}, row.radius_m, row.height_m, Axis::minus_y, views, 0.3, radians(360.0 / views));
  time_splats(run, objects);
}

/// A capture other than the rows' own.
void toy_house(Run& run) {
  const test::ReferenceScene objects{.splats = {{read_splats(run.options.data / "splats/toy_house_v2.spz"), {}}}};
  const Box3d bulk_m = run.scene.add(objects.splats[0].first).asset().state().paged->info().bulk_m();
  const double radius_m = 0.8 * length(bulk_m.size());
  run.poses =
      orbit(to_array(bulk_m.centre()), radius_m, bulk_m.centre().y - 0.4 * radius_m, Axis::minus_y, 8, 0.3, 0.785);
  time_splats(run, objects);
}

void room(Run& run) {
  const test::ReferenceScene objects{.splats = {{splat_room(1'000'000), {}}}};
  run.scene.add(objects.splats[0].first);
  run.camera.near = 0.2;
  run.poses = orbit({0, 0, 1.2}, 2, 1.6, Axis::z, 8, 0.3, 0.785);
  time_splats(run, objects);
}

/// 105 million, at pixel error 1, beside the six million of the other rows. Each is seen from the cameras of
/// `splats-6M`, and from as much farther as its grid is larger.
void splat_world(Run& run) {
  run.settings.pixel_error = 1;
  run.camera = kSplatCamera;
  for (const auto& [columns, rows] : {std::pair{4, 3}, {15, 14}}) {
    const Object object = run.scene.add(playbot_world(run.options.data, columns, rows));
    for (const double farther : columns == 4 ? std::vector{1.0} : std::vector{1.0, 4.2}) {
      run.poses = orbit({0, 0.4, 0}, 4.6 * farther, -4.2 * farther, Axis::minus_y, 8, 0.3, radians(45));
      print(run.time(columns == 4 ? "6M" : farther == 1 ? "" : "from-farther", {.depth = false}));
    }
    run.scene.remove(object);
  }
}

/// Not a row: the files that the rows of whole commands read.
void write_inputs(Run& run) {
  const Points cloud = tiled_scan(run.options.data, 20'000'000);
  write_las(run.options.keep / "20M.las", cloud);
  write_las(run.options.keep / "20M.laz", cloud);
  write_las(run.options.keep / "100k.laz", tiled_scan(run.options.data, 100'000));
}

const std::map<std::string, void (*)(Run&)>& all_rows() {
  static const std::map<std::string, void (*)(Run&)> rows{
      {"points", points},
      {"points-full", points_full},
      {"solid-10M", [](Run& run) { solid(run, 10'000'000); }},
      {"solid-100M", [](Run& run) { solid(run, 100'000'000); }},
      {"solid-1B", [](Run& run) { solid(run, 1'000'000'000); }},
      {"triangles-1M", [](Run& run) { triangles(run, 4, 3); }},
      {"triangles-10M", [](Run& run) { triangles(run, 13, 8); }},
      {"triangles-1B", instanced_triangles},
      {"splats", [](Run& run) { splats(run, {1, 1, 1.5, -1.0, -0.3}); }},
      {"splats-1M", [](Run& run) { splats(run, {2, 1, 2.2, -1.7, -0.2}); }},
      {"splats-6M", [](Run& run) { splats(run, {4, 3, 4.6, -4.2, 0.4}); }},
      {"splats-6M-close", [](Run& run) { splats(run, {4, 3, 3.4, -1.4, 0.3}); }},
      {"splats-6M-large", [](Run& run) { splats(run, {4, 3, 4.6, -4.2, 0.4, 3}); }},
      {"splats-batch", [](Run& run) { splats(run, {1, 1, 1.5, -1.0, -0.3, 1, true}); }},
      {"splats-house", toy_house},
      {"splats-room", room},
      {"splats-100M", splat_world},
      {"inputs", write_inputs},
      {"terrain-20M", [](Run& run) { write_terrain(run.options.keep / "terrain-20M.las", 20'000'000); }},
      {"terrain-200M", [](Run& run) { write_terrain(run.options.keep / "terrain-200M.las", 200'000'000); }},
      {"terrain-1B", [](Run& run) { write_terrain(run.options.keep / "terrain-1B.las", 1'000'000'000); }},
      {"nothing", [](Run&) {}},  // Succeeds if the device can be used.
  };
  return rows;
}

}  // namespace

int run(const std::vector<std::string>& words) {
  Options options;
  CLI::App app("Times rows of the benchmarks.", "scanlight-bench");
  app.add_option("ROW", options.rows)->required()->check(CLI::IsMember(all_rows()));
  app.add_option("--data", options.data, "The folder with points/ and splats/.");
  app.add_option("--keep", options.keep, "A folder for pictures, and for the scenes as raw arrays.");
  app.add_option("--device", options.devices, "One, or several with commas.")->delimiter(',')->allow_extra_args(false);
  app.add_option("--threads", options.threads, "For drawing.");
  app.add_option("--rounds", options.rounds)->check(CLI::PositiveNumber);
  app.add_flag("--quality", options.quality, "Compare splats with the reference renderer.");
  CLI11_PARSE(app, std::vector(words.rbegin(), words.rend()));  // It takes them from the back.
  Resources resources;
  set(resources, "threads", options.threads);
  for (const std::string& row : options.rows) {
    std::optional<Asset> terrain;
    for (const std::string& device : options.devices) {
      set(resources, "device", device);
      Run one{options, row, terrain, Scene(resources)};
      all_rows().at(row)(one);
    }
  }
  return 0;
}

}  // namespace scanlight::bench
