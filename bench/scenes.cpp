#include "scenes.h"

#include "api/asset_state.h"
#include "base/parallel.h"
#include "cook/cook.h"
#include "io/formats/formats.h"
#include "io/points/las_writer.h"
#include "math/color.h"
#include "support/collector.h"
#include "support/shapes.h"

namespace scanlight::bench {
namespace {

test::Collector read_whole(const std::filesystem::path& path) {
  test::Collector collector;
  io::read_file(path, {}, collector);
  return collector;
}

/// From green to sand as t goes from 0 to 1, with a grain as a camera's.
Rgb8 natural_color(double t, test::Random& random) {
  const double grain = random.uniform(-0.03, 0.03);
  return {to_byte(0.25 + 0.6 * t + grain), to_byte(0.45 + 0.3 * t + grain), to_byte(0.2 + 0.4 * t + grain)};
}

std::size_t lattice_side(std::uint64_t count) { return static_cast<std::size_t>(std::ceil(std::sqrt(count))); }

template <class Take>
void for_each_terrain_row(std::uint64_t count, const Take& take) {
  const std::size_t side = lattice_side(count);
  const double spacing_m = 1000 / static_cast<double>(side);
  const auto make_row = [&](std::size_t row) {
    test::Random random(row);
    Points points;
    for (std::size_t column = 0; column < side; ++column) {
      const double x = (static_cast<double>(column) + random.uniform()) * spacing_m,
                   y = (static_cast<double>(row) + random.uniform()) * spacing_m;
      points.positions.push_back({x, y, terrain_height_m(x, y)});
      points.colors.push_back(natural_color((points.positions.back()[2] - 20) / 80, random));
    }
    return points;
  };
  map_in_order(side, 64, make_row, take);
}

Vec3d playbot_offset_m(int copy, int columns, int rows) {
  const int row = copy / columns;
  return Vec3d{copy % columns - (columns - 1) / 2.0, 0, row - (rows - 1) / 2.0} * 2.05;
}

io::WritePlan millimetre_plan(std::uint64_t count) {
  return {.count = count, .georeference = {.grid = FileGrid{{0.001, 0.001, 0.001}}}, .has_colors = true};
}

}  // namespace

double terrain_height_m(double x, double y) {
  return 60 + 30 * std::sin(0.011 * x) * std::cos(0.013 * y) + 8 * std::sin(0.07 * x + 0.05 * y) +
         2 * std::sin(0.31 * x) * std::sin(0.29 * y);
}

Asset terrain_points(std::uint64_t count) {
  const std::unique_ptr<Cook<Points>> cook = cook_points({});
  for_each_terrain_row(count, [&](const Points& points) { cook->add(points); });
  return make_asset(cook->finish({}, Grid{{}, {0.001, 0.001, 0.001}}, *write_to_memory()), "terrain");
}

void write_terrain(const std::filesystem::path& path, std::uint64_t count) {
  io::WritePlan plan = millimetre_plan(square(lattice_side(count)));
  plan.bounds_m = {{0, 0, 20}, {1000, 1000, 100}};
  const auto writer = io::make_las_writer(path, plan);
  for_each_terrain_row(count, [&](const Points& points) { writer->add(points); });
  writer->finish();
}

Points tiled_scan(const std::filesystem::path& data, std::size_t count) {
  const Points scan = read_whole(data / "points/lone_star.copc.laz").points;
  const auto columns = static_cast<std::size_t>(std::ceil(std::sqrt(count / scan.positions.size() + 1)));
  test::Random random(1);
  Points points;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t copy = i / scan.positions.size(), source = i % scan.positions.size(), row = copy / columns;
    const Double3& p = scan.positions[source];
    points.positions.push_back({p[0] - 515368 + 33.0 * static_cast<double>(copy % columns),
                                p[1] - 4918340 + 41.0 * static_cast<double>(row), p[2] - 2322});
    points.colors.push_back(natural_color(0.6 * (p[2] - 2322) / 17 + scan.intensities[source] / 6000.0, random));
    points.intensities.push_back(scan.intensities[source]);
  }
  return points;
}

Mesh knots(int columns, int rows) {
  const auto spine = [](double u) {
    const double t = radians(360 * u), radius = 0.36 + 0.13 * std::cos(5 * t);
    return Vec3d{radius * std::cos(2 * t), 0.16 * std::sin(5 * t), radius * std::sin(2 * t)};
  };
  Mesh knot = test::grid_mesh(1000, 50, [&](double u, double v) {
    const Vec3d along = normalize(spine(u + 1e-5) - spine(u)), out = normalize(cross(along, Vec3d{0, 1, 0}));
    const double angle = radians(360 * v), thickness = 0.11 + 0.006 * std::sin(8 * angle + radians(360 * 40 * u));
    return spine(u) + (out * std::cos(angle) + cross(out, along) * std::sin(angle)) * thickness;
  });
  test::add_smooth_normals(knot);
  Mesh wall;
  for (int i = 0; i < columns * rows; ++i) {
    const int row = i / columns;
    const Vec3d offset_m{i % columns - (columns - 1) / 2.0, 0.3 * ((i + row) % 2), row - (rows - 1) / 2.0};
    const auto first = static_cast<std::uint32_t>(wall.positions.size());
    for (const Double3& position : knot.positions) wall.positions.push_back(to_array(to_vec(position) + offset_m));
    for (const auto& [a, b, c] : knot.triangles) wall.triangles.push_back({first + a, first + b, first + c});
    wall.normals.insert(wall.normals.end(), knot.normals.begin(), knot.normals.end());
  }
  return wall;
}

Splats read_splats(const std::filesystem::path& path) { return read_whole(path).splats; }

Splats playbots(const std::filesystem::path& data, int columns, int rows, float scale) {
  const Splats robot = read_splats(data / "splats/playbot/0_0/meta.json");
  test::Random random(1);
  Splats all{.sh_degree = 3};
  all.sh.reserve(16 * robot.positions.size() * columns * rows);
  for (int copy = 0; copy < columns * rows; ++copy) {
    const Vec3d offset_m = playbot_offset_m(copy, columns, rows);
    for (std::size_t i = 0; i < robot.positions.size(); ++i) {
      all.positions.push_back(to_array(to_vec(robot.positions[i]) + offset_m));
      all.scales.push_back(to_array(to_vec(robot.scales[i]) * scale));
      all.sh.insert(all.sh.end(), &robot.sh[9 * i], &robot.sh[9 * i] + 9);
      for (int k = 9; k < 16; ++k) all.sh.push_back(to_array(cast<float>(random.in_cube(0.02))));
    }
    test::Collector::append(all.rotations, robot.rotations);
    test::Collector::append(all.opacities, robot.opacities);
  }
  return all;
}

Asset playbot_world(const std::filesystem::path& data, int columns, int rows) {
  Splats robot = playbots(data, 1, 1, 1);
  const std::vector<Double3> positions = robot.positions;
  const std::unique_ptr<Cook<Splats>> cook = cook_splats({});
  for (int copy = 0; copy < columns * rows; ++copy) {
    for (std::size_t i = 0; i < positions.size(); ++i)
      robot.positions[i] = to_array(to_vec(positions[i]) + playbot_offset_m(copy, columns, rows));
    cook->add(robot);
  }
  return make_asset(cook->finish({.up = Axis::minus_y}, std::nullopt, *write_to_memory()), "robots");
}

Splats splat_room(int count) {
  test::Random random(2);
  std::vector<Box3d> boxes_m{{{-4, -3, 0}, {4, 3, 3}}};
  for (int i = 0; i < 14; ++i) {
    const Vec3d corner_m{3.2 * std::cos(0.45 * i) - 0.4, 2.4 * std::sin(0.45 * i) - 0.3, 0};
    boxes_m.push_back({corner_m, corner_m + Vec3d{0.8, 0.6, random.uniform(0.4, 2)}});
  }
  Splats room{.sh_degree = 3};
  for (int i = 0; i < count; ++i) {
    const int box = i % 2 == 0 ? 0 : 1 + i / 2 % 14, axis = static_cast<int>(random.uniform(0, 3));
    Vec3d share{random.uniform(), random.uniform(), random.uniform()};
    const double kind = random.uniform(), size_m = 0.003 * std::exp(random.uniform(0, 1.5));
    const bool floats = kind < 0.002, is_large = kind > 0.997, is_needle = kind > 0.96 && !is_large;
    if (!floats) share[axis] = std::round(share[axis]);
    const Vec3d position_m = boxes_m[box].low + boxes_m[box].size() * share;
    Vec3d scales_m = Vec3d{1, 1, 1} * (is_large ? 25 * size_m : size_m), turn = random.in_cube(0.03);
    scales_m[axis] = size_m / 8;
    if (is_needle) scales_m[(axis + 1) % 3] *= 15, scales_m[(axis + 2) % 3] /= 5;
    turn[axis] = random.uniform(-1, 1);
    room.positions.push_back(to_array(position_m + random.in_cube(0.002)));
    room.scales.push_back(to_array(cast<float>(scales_m)));
    room.rotations.push_back({1, static_cast<float>(turn.x), static_cast<float>(turn.y), static_cast<float>(turn.z)});
    room.opacities.push_back(static_cast<float>(random.uniform(0.05, floats ? 0.2 : 1)));
    const Vec3d tint{std::sin(box + axis), std::sin(2 * box + position_m.z), std::cos(3 * box + axis)};
    room.sh.push_back(to_array(cast<float>(tint * 0.8 + random.in_cube(0.2))));
    for (int k = 1; k < 16; ++k) room.sh.push_back(to_array(cast<float>(random.in_cube(0.03))));
  }
  return room;
}

std::vector<Pose> orbit(const Double3& target, double radius_m, double height_m, Axis up, int count, double first_angle,
                        double step) {
  std::vector<Pose> poses;
  for (int i = 0; i < count; ++i) {
    const double across = radius_m * std::sin(first_angle + i * step),
                 along = radius_m * std::cos(first_angle + i * step);
    const Double3 eye = up == Axis::z ? Double3{target[0] + across, target[1] - along, height_m}
                                      : Double3{target[0] + across, height_m, target[2] + along};
    poses.push_back(look_at(eye, target, up));
  }
  return poses;
}

void write_las(const std::filesystem::path& path, const Points& points) {
  io::WritePlan plan = millimetre_plan(points.positions.size());
  plan.has_intensities = true;
  for (const Double3& position : points.positions) plan.bounds_m.extend(to_vec(position));
  const auto writer = io::make_las_writer(path, plan);
  writer->add(points);
  writer->finish();
}

}  // namespace scanlight::bench
