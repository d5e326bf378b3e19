// Times the rows of bounce light in docs/benchmarks.md, and prints a line of JSON for each. compare.py runs it.
//
// usage: scanlight-bench-bleed cpu|cuda [box=REFERENCE_FOLDER | gather=SURFELS | room=PICTURE.png]...

#include <fmt/format.h>

#include <chrono>
#include <ctime>
#include <nlohmann/json.hpp>

#include "base/file.h"
#include "entry.h"
#include "io/image/decode.h"
#include "scenes.h"
#include "support/rooms.h"
#include "support/shapes.h"

namespace scanlight::bench {
namespace {

using Json = nlohmann::ordered_json;

class Timer {
 public:
  void time(const std::function<void()>& work) {
    const std::clock_t cpu_start = std::clock();
    const auto start = std::chrono::steady_clock::now();
    work();
    wall_ms_.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    cpu_ms_.push_back(1000.0 * static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC);
  }

  /// The medians, less those of `base`.
  void print(const std::string& variant, const std::string& remark = "", const Timer& base = {}) const {
    const auto median = [](std::vector<double> values) {
      return std::ranges::sort(values), values.empty() ? 0 : values[values.size() / 2];
    };
    const Json line{{"variant", variant},
                    {"wall_ms", median(wall_ms_) - median(base.wall_ms_)},
                    {"cpu_ms", median(cpu_ms_) - median(base.cpu_ms_)},
                    {"remark", remark}};
    fmt::print("{}\n", line.dump());
    std::fflush(stdout);
  }

 private:
  std::vector<double> wall_ms_, cpu_ms_;
};

void change(Scene& scene, std::initializer_list<std::pair<std::string_view, std::string>> values) {
  Settings settings = scene.settings();
  for (const auto& [name, text] : values) set(settings, name, text);
  scene.set_settings(settings);
}

double psnr(const Pictures& color, const std::filesystem::path& reference) {
  const Image expected = io::decode_image(InputFile(reference).read_all(), 1 << 20);
  const Pictures host = color.on_host();
  double sum = 0;
  for (std::size_t i = 0; i < host.size(); ++i) sum += square(host.bytes()[i] - expected.rgba[i / 3 * 4 + i % 3]);
  return 10 * std::log10(square(255.0) * static_cast<double>(host.size()) / sum);
}

void time_box(const std::filesystem::path& folder, const Resources& resources) {
  const Asset box = load(folder / "box.obj", {.up = Axis::z});
  const auto make_scene = [&](int supersample) {
    Scene scene(resources);
    scene.add(box);
    change(scene, {{"sun", "none"},
                   {"sky", "0"},
                   {"bounces", "8"},
                   {"background", "0,0,0"},
                   {"supersample", std::to_string(supersample)}});
    scene.device();
    return scene;
  };
  const int rounds = make_scene(1).device() == Device::cuda ? 15 : 3;
  const Outputs color{.depth = false};
  const Camera wide = Camera::pinhole(1920, 1080, 38);
  for (const bool is_reference : {true, false}) {
    Timer cold;
    Frame frame;
    for (int i = 0; i < rounds; ++i) {
      frame = {};
      const Scene scene = make_scene(is_reference ? 4 : 1);
      cold.time([&] {
        frame = scene.render(is_reference ? Camera::pinhole(512, 512, 38) : wide, look_at({0, -3.9, 0}, {}), color);
      });
    }
    cold.print(is_reference ? "512x512" : "1920x1080",
               is_reference ? fmt::format("{:.1f} dB", psnr(frame.color, folder / "box.png")) : "");
  }

  Scene scene = make_scene(1);
  Timer cached, relit;
  scene.compute_light();
  for (int i = 0; i < 5 * rounds; ++i)
    cached.time([&] { scene.render(wide, look_at({0.4 * std::sin(i), -3.2, 0.3 * std::cos(i)}, {}), color); });
  cached.print("cached", "the box fills the picture");
  for (int i = 0; i < rounds; ++i) {
    scene.set_lights({{.position = {0, -0.5, 0.01 * i}, .intensity = 1}});
    relit.time([&] { scene.compute_light(); });
  }
  relit.print("lamp moved");
}

/// A square of 128 x 128 receivers, 12 m over terrain. Gathering is what a new occlusion distance costs beyond a new
/// sky.
void time_gather(double count, const Resources& resources) {
  const double spacing_m = 1000 / std::sqrt(count), side_m = 128 * spacing_m;
  Scene scene(resources);
  scene.add(terrain_points(static_cast<std::uint64_t>(1.3 * count)));
  scene.add(test::grid_mesh(16, 16, [&](double u, double v) {
    const double x = 500 + (u - 0.5) * side_m, y = 500 + (v - 0.5) * side_m;
    return Vec3d{x, y, terrain_height_m(x, y) + 12};
  }));
  change(scene, {{"bounces", "1"}, {"surfel_size", fmt::format("{}", spacing_m)}});
  const LightReport first = scene.compute_light();
  Timer with, without;
  for (int i = 2; i < 5; ++i) {
    for (Timer* const timer : {&with, &without}) {
      change(scene, {{timer == &with ? "occlusion_distance" : "sky", std::to_string(i)}});
      timer->time([&] { scene.compute_light(); });
    }
  }
  with.print(fmt::format("{} surfels", first.surfels),
             fmt::format("{} receivers; {:.0f} ms from nothing", first.receivers, first.milliseconds), without);
}

/// Also writes the pictures of the docs.
void time_room(const std::filesystem::path& picture, const Resources& resources) {
  const test::Room room = test::sunlit_room();
  Scene scene(resources);
  room.add_to(scene);
  change(scene, {{"background", ""}, {"supersample", "3"}});
  const Camera camera = Camera::pinhole(480, 320, 80);
  scene.render(camera, room.pose()).color.save(picture.parent_path() / ("off-" + picture.filename().string()));
  change(scene, {{"bounces", "6"}});
  Timer timer;
  LightReport report;
  timer.time([&] { report = scene.compute_light(); });
  timer.print("sunlit room", fmt::format("{} surfels", report.surfels));
  scene.render(camera, room.pose()).color.save(picture);
}

}  // namespace

int run(const std::vector<std::string>& words) {
  if (words.size() < 2) throw UsageError("give cpu|cuda [box=REFERENCE_FOLDER | gather=SURFELS | room=PICTURE.png]...");
  Resources resources;
  set(resources, "device", words[0]);
  for (const std::string& word : std::span(words).subspan(1)) {
    const std::string value = word.substr(word.find('=') + 1);
    if (word.starts_with("box=")) time_box(value, resources);
    if (word.starts_with("gather=")) time_gather(std::stod(value), resources);
    if (word.starts_with("room=")) time_room(value, resources);
  }
  return 0;
}

}  // namespace scanlight::bench
