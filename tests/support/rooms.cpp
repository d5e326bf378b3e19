#include "support/rooms.h"

#include "math/axes.h"
#include "math/color.h"
#include "support/shapes.h"

namespace scanlight::test {
namespace {

constexpr Vec3f kWhite{0.75F, 0.75F, 0.75F}, kRed{0.65F, 0.06F, 0.05F}, kGreen{0.12F, 0.45F, 0.15F},
    kBlue{0.1F, 0.25F, 0.65F}, kWood{0.6F, 0.38F, 0.2F};

/// All but the wall at x = 4.
Room furnished_room() {
  Room room{{{{0, 0, 0}, {4, 0, 0}, {0, 3, 0}, kWood},
             {{0, 0, 2.5}, {0, 3, 0}, {4, 0, 0}, kWhite},
             {{0, 0, 0}, {0, 0, 2.5}, {4, 0, 0}, kWhite},
             {{0, 3, 0}, {4, 0, 0}, {0, 0, 2.5}, kWhite},
             {{0, 0, 0}, {0, 3, 0}, {0, 0, 2.5}, kGreen}},
            {0.3, 0.25, 1.5},
            {2.7, 2.2, 0.9}};
  room.add_block({0.9, 2.55, 0}, {1.9, 2.98, 1.8}, kBlue);
  room.add_block({2.6, 2.1, 0}, {3.2, 2.7, 0.55}, kRed, 25);
  room.add_block({1.6, 1.0, 0.7}, {2.6, 1.7, 0.75}, kWhite);
  room.add_block({2.0, 1.25, 0}, {2.2, 1.45, 0.7}, kWhite);
  return room;
}

void add_points(const Panel& panel, double spacing_m, Random& random, Points& points) {
  const auto steps = [&](const Vec3d& side_m) {
    return max(static_cast<int>(std::lround(length(side_m) / spacing_m)), 1);
  };
  const int columns = steps(panel.u_m), rows = steps(panel.v_m);
  const auto byte = [&](int channel) { return to_byte(exact_srgb_from_linear(panel.albedo[channel])); };
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const double u = (column + random.uniform(0.25, 0.75)) / columns, v = (row + random.uniform(0.25, 0.75)) / rows;
      points.positions.push_back(to_array(panel.corner_m + panel.u_m * u + panel.v_m * v));
      points.colors.push_back({byte(0), byte(1), byte(2)});
    }
  }
}

}  // namespace

void Room::add_block(const Vec3d& low_m, const Vec3d& high_m, const Vec3f& albedo, double turn_deg) {
  const Mat3d sides = rotation_from_angles({0, 0, turn_deg}) * diagonal(high_m - low_m);
  const Vec3d corner_m = (low_m + high_m - sides.x - sides.y - sides.z) / 2.0;
  for (const auto& [u, v, w] : {sides, Mat3d{sides.y, sides.z, sides.x}, Mat3d{sides.z, sides.x, sides.y}}) {
    panels.push_back({corner_m, v, u, albedo});
    panels.push_back({corner_m + w, u, v, albedo});
  }
}

void Room::add_to(Scene& scene, double point_spacing_m) const {
  Settings settings = scene.settings();
  settings.up = Axis::z, settings.sun = sun.value_or(Sun{.on = false}), settings.sky = sun ? 1 : 0;
  settings.shadows = true, settings.points = PointMode::solid, settings.background = Double3{};
  scene.set_settings(settings);
  scene.set_lights(lamps);

  std::vector<Mesh> meshes;
  Points points;
  Random random(1);
  for (const Panel& panel : panels) {
    if (point_spacing_m > 0 && panel.emission == Vec3f{}) {
      add_points(panel, point_spacing_m, random, points);
      continue;
    }
    const Material material{.base_color = {panel.albedo.x, panel.albedo.y, panel.albedo.z, 1},
                            .emission = to_array(panel.emission)};
    auto mesh = std::ranges::find_if(meshes, [&](const Mesh& other) {
      return other.material.base_color == material.base_color && other.material.emission == material.emission;
    });
    if (mesh == meshes.end()) mesh = meshes.insert(mesh, {.material = material});
    append(*mesh, grid_mesh(1, 1, rectangle(panel.corner_m, panel.u_m, panel.v_m)));
  }
  for (const Mesh& mesh : meshes) scene.add(mesh);
  ObjectSettings lit;
  lit.lighting = Lighting::full;
  if (point_spacing_m > 0) scene.add(points, lit);
}

Room lamp_box() {
  Room room{{{{-1, -1, -1}, {2, 0, 0}, {0, 2, 0}, kWhite},
             {{-1, 1, -1}, {2, 0, 0}, {0, 0, 2}, kWhite},
             {{-1, -1, 1}, {0, 2, 0}, {2, 0, 0}, kWhite},
             {{-1, -1, -1}, {0, 2, 0}, {0, 0, 2}, kRed},
             {{1, -1, -1}, {0, 0, 2}, {0, 2, 0}, kGreen},
             {{-0.25, -0.25, 0.995}, {0, 0.5, 0}, {0.5, 0, 0}, {}, {15, 13, 10}}},
            {0, -2.2, 0},
            {0, 0, 0}};
  room.add_block({-0.65, 0, -1}, {-0.05, 0.6, 0.2}, kWhite, 18);
  room.add_block({0.05, -0.65, -1}, {0.65, -0.05, -0.4}, kWhite, -18);
  return room;
}

Room closed_room() {
  Room room = furnished_room();
  room.panels.push_back({{4, 0, 0}, {0, 0, 2.5}, {0, 3, 0}, kWhite});
  return room;
}

Room side_lit_room() {
  Room room = closed_room();
  room.panels.push_back({{3.1, 0.003, 0.9}, {0, 0, 0.7}, {0.5, 0, 0}, {}, {20, 19, 17}});
  return room;
}

Room indirectly_lit_room() {
  Room room = closed_room();
  room.add_block({2.2, 0.3, 1.55}, {3.6, 1.5, 1.65}, kWhite);
  room.panels.back() = {{2.25, 0.35, 1.555}, {1.3, 0, 0}, {0, 1.1, 0}, {}, {8, 7.4F, 6.4F}};
  return room;
}

Room point_lit_room() {
  Room room = closed_room();
  room.lamps = {{.position = {3, 0.8, 1.9}, .intensity = 1.8}};
  return room;
}

Room sunlit_room() {
  Room room = furnished_room();
  room.panels.push_back({{4, 0, 0}, {0, 0, 0.8}, {0, 3, 0}, kWhite});
  room.panels.push_back({{4, 0, 2.3}, {0, 0, 0.2}, {0, 3, 0}, kWhite});
  for (const double y_m : {0.0, 1.35, 2.7}) room.panels.push_back({{4, y_m, 0.8}, {0, 0, 1.5}, {0, 0.3, 0}, kWhite});
  room.sun = Sun{112, 33};
  return room;
}

}  // namespace scanlight::test
