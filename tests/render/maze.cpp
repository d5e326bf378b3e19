#include "render/maze.h"

namespace scanlight::test {
namespace {

Material leaves() {
  const auto image = std::make_shared<Image>(Image{8, 8, std::vector<std::uint8_t>(8 * 8 * 4, 200)});
  for (int i = 0; i < 64; i += 3) image->rgba[4 * i + 3] = 0;
  return {.alpha_mode = AlphaMode::mask, .base_color_texture = {image}};
}

}  // namespace

Mesh box_mesh(const Box3d& box_m, int cuts) {
  Mesh box;
  for (int side = 0; side < 6; ++side) {
    const int axis = side / 2;
    Vec3d corner_m = box_m.low, u_m, v_m;
    if (side % 2 == 1) corner_m[axis] = box_m.high[axis];
    u_m[(axis + 2 - side % 2) % 3] = box_m.size()[(axis + 2 - side % 2) % 3];
    v_m[(axis + 1 + side % 2) % 3] = box_m.size()[(axis + 1 + side % 2) % 3];
    append(box, grid_mesh(cuts, cuts, rectangle(corner_m, u_m, v_m)));
  }
  return box;
}

Maze::Maze(std::uint64_t seed, const Vec3d& origin) : origin_m(origin) {
  Random random(seed);
  const auto tinted = [&](Mesh mesh) {
    mesh.material.base_color = {random.single(0.2, 1), random.single(0.2, 1), random.single(0.2, 1), 1};
    return mesh;
  };
  const Vec3d up_m{0, 0, kHeightM}, east_m{kRooms * kRoomM, 0, 0}, north_m{0, kRooms * kRoomM, 0};
  for (const Vec3d& corner_m : {origin_m, origin_m + up_m})
    walls.push_back(tinted(grid_mesh(12, 12, rectangle(corner_m, east_m, north_m))));
  for (int i = 0; i < 2 * kRooms * (kRooms + 1); ++i) {
    const int line = i / 2 / kRooms, step = i / 2 % kRooms;
    const Vec3d along = i % 2 == 0 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0}, aside{along.y, along.x, 0};
    const Vec3d start_m = origin_m + (aside * static_cast<double>(line) + along * static_cast<double>(step)) * kRoomM;
    const double kind = random.uniform(), cut_m = random.uniform(0.5, 1.5);
    const double gap_m = kind < 0.2 ? 0.8 : kind < 0.35 ? 0.004 : 0;
    for (const auto& [from_m, to_m] : {std::pair{0.0, cut_m}, {cut_m + gap_m, kRoomM}}) {
      Mesh wall = tinted(grid_mesh(3, 4, rectangle(start_m + along * from_m, along * (to_m - from_m), up_m)));
      if (kind > 0.93) wall.material = leaves();
      wall.material.double_sided = kind < 0.85;
      walls.push_back(std::move(wall));
    }
  }
  for (int room = 0; room < kRooms * kRooms; ++room) {
    const int row = room / kRooms;
    const Vec3d middle_m = origin_m + Vec3d{room % kRooms + 0.5, row + 0.5, 0.3} * kRoomM + random.in_cube(0.5);
    contents.push_back(tinted(grid_mesh(16, 12, sphere(middle_m, random.uniform(0.1, 0.4)))));
    contents.back().material.double_sided = room % 2 == 0;
  }
}

Vec3d Maze::place_in(Random& random) const {
  Vec3d place_m{random.uniform(0, kRooms * kRoomM), random.uniform(0, kRooms * kRoomM), random.uniform(0.1, 2.4)};
  if (random.uniform() < 0.15) place_m.x = std::round(place_m.x / kRoomM) * kRoomM + random.uniform(-0.01, 0.01);
  return origin_m + place_m;
}

Pose Maze::pose_in(Random& random) const {
  const Vec3d eye_m = place_in(random), way = random.in_cube(1) * Vec3d{1, 1, 0.3};
  // Along an axis, whole walls tie in depth.
  return look_at(to_array(eye_m), to_array(eye_m + (random.uniform() < 0.2 ? Vec3d{1, 0, 0} : way)));
}

}  // namespace scanlight::test
