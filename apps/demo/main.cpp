// Builds a street of points, splats and meshes through the public interface, and takes pictures of it or
// serves it.

#include <fmt/format.h>

#include "street.h"

namespace demo {
namespace {

using namespace scanlight;

void add_vehicle(Scene& scene, const std::vector<Mesh>& parts, double x, double y) {
  for (const Mesh& part : parts)
    scene.add(part, {.position = {x, y, 0}, .rotation = {0, 0, y > 0 ? 180.0 : 0.0}, .label = 3});
}

Scene build_scene() {
  Scene scene;
  ObjectSettings scanned{.up = Axis::z, .label = 1};
  scanned.lighting = Lighting::full;
  scene.add(scan_street(), scanned);

  const std::array<Asset, 3> trees{grow_tree(1, {0.3, 0.5, 0.17}), grow_tree(2, {0.38, 0.53, 0.16}),
                                   grow_tree(3, {0.72, 0.5, 0.14})};
  Dice dice(3);
  for (int i = 0; i < 12; ++i) {
    const double size = dice(0.9, 1.15);
    scene.add(trees[i % 3], {.position = {-20.0 + 5.6 * i, (i % 2 == 0 ? 1 : -1) * (kKerbM + 0.9), kPavementHeightM},
                             .scale = {size, size, size},
                             .label = 2});
  }

  add_vehicle(scene, build_car({0.02F, 0.16F, 0.5F, 1}), -21.5, 2.3);
  add_vehicle(scene, build_car({0.8F, 0.55F, 0.03F, 1}), -11, -2.6);
  add_vehicle(scene, build_bus(), -3, 2.4);
  add_vehicle(scene, build_car({0.75F, 0.76F, 0.78F, 1}), 6, -2.4);
  add_vehicle(scene, build_car({0.03F, 0.22F, 0.1F, 1}), 22, 2.4);
  return scene;
}

void run(const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  fmt::print("Building a street...\n");
  Scene scene = build_scene();
  fmt::print("Rendering on {}:\n", scene.device_name());

  const auto take = [&](const char* name, const Shot& shot, Settings settings) {
    settings.supersample = 2;
    const PosedCamera view = scene.compose(shot);
    const Frame frame = scene.render(view.camera, {&view.pose, 1}, {}, settings);
    frame.color.save(folder / name);
    const ViewStats& drawn = frame.views[0];
    fmt::print("  {:<12} {:>9} points {:>7} splats {:>7} triangles {:>6.0f} ms\n", name, drawn.points, drawn.splats,
               drawn.triangles, frame.milliseconds);
    return frame;
  };
  const Shot street{.eye = Double3{-31, -2.2, 2.1}, .target = Double3{0, 3.5, 3.6}, .fov = 72};
  take("street.png", street, {}).depth.save(folder / "street-depth.exr");
  take("above.png", {.eye = Double3{-52, -17, 27}, .target = Double3{-12, 2, 2}, .fov = 55}, {});
  Settings by_class;
  by_class.colorize = Colorize::classes;
  take("classes.png", street, by_class);
  std::vector<Light> lamps(6, {.color = {1, 0.7, 0.4}, .intensity = 45});
  for (int i = 0; i < 6; ++i) lamps[i].position = {-22.0 + 11 * i, i % 2 == 0 ? -3.5 : 3.5, 4.5};
  scene.set_lights(lamps);
  take("dusk.png", street, {.sun = {250, 3}, .sky = 0.35});
  scene.set_lights({});
  const Shot close{.eye = Double3{-19.5, 4.4, 1.0}, .target = Double3{-17.5, 7.5, 0.9}, .fov = 50};
  for (const auto& [name, mode] :
       {std::pair{"points.png", PointMode::points}, {"cones.png", PointMode::cones}, {"solid.png", PointMode::solid}}) {
    Settings settings;
    settings.points = mode;
    take(name, close, settings);
  }
  fmt::print("The pictures are in {}\n", std::filesystem::absolute(folder).string());
}

void view() {
  Viewer viewer(build_scene());
  fmt::print("{}\nEnter ends the viewer.\n", viewer.url());
  std::fflush(stdout);
  viewer.open_browser();
  std::getchar();
}

}  // namespace
}  // namespace demo

int main(int count, char** words) {
  try {
    const std::string word = count > 1 ? words[1] : "demo";
    word == "--view" ? demo::view() : demo::run(word);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "scanlight-demo: %s\n", error.what());
    return 1;
  }
}
