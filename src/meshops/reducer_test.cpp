#include "meshops/reducer.h"

#include <gtest/gtest.h>
#include <tbb/task_arena.h>

#include "meshops/measure.h"
#include "support/mesh_oracle.h"
#include "support/shapes.h"

namespace scanlight::meshops {
namespace {

using test::append;
using test::count_open_edges;
using test::Random;
using test::ring;

struct Outcome {
  Mesh mesh;
  double measured_m = 0;
};

Outcome reduced(const Mesh& mesh, double limit_m, const ReduceOptions& options = {}) {
  const std::array parts{&mesh};
  const Affine3d centred{{}, -to_vec(mesh.positions[0])};
  Reducer reducer(join_meshes(parts, centred), options);
  reducer.reduce(limit_m);
  return {split_into_meshes(reducer.result(), parts, inverse(centred))[0],
          options.exact ? reducer.measure_m(1)[0] : limit_m};
}

/// Rough sheets and balls that cut through each other, with holes, fins, flipped and doubled faces, slivers and lines.
Mesh awkward_mesh(std::uint64_t seed) {
  Random random(seed);
  const double roughness = random.uniform(0, 0.02), waves = random.uniform(1, 12), power = seed % 3 == 0 ? 5 : 1;
  Mesh mesh;
  append(mesh, test::grid_mesh(30, 16, [&](double u, double v) {
           return Vec3d{std::pow(u, power), v,
                        0.1 * std::sin(waves * u) * std::cos(5 * v) + (seed % 2 == 0 ? 0.3 * abs(u - 0.5) : 0)};
         }));
  append(mesh, test::grid_mesh(16, 10, test::sphere({0.5, 0.5, 0}, random.uniform(0.01, 0.3))));
  for (Double3& p : mesh.positions) p = to_array(to_vec(p) + random.in_cube(seed % 4 == 0 ? 0 : roughness));
  std::erase_if(mesh.triangles, [&](const auto&) { return random.uniform() < 0.02; });
  for (int i = 0; i < 30; ++i) {
    auto triangle = mesh.triangles[static_cast<std::size_t>(random.uniform(0, 900))];
    const auto [a, b, c] = triangle;
    const auto added = static_cast<Index>(mesh.positions.size());
    const Vec3d middle = (to_vec(mesh.positions[a]) + to_vec(mesh.positions[b])) / 2;
    mesh.positions.push_back(to_array(middle + random.in_cube(i % 2 == 0 ? 1e-9 : 0.1)));
    mesh.triangles.push_back(i % 5 == 0   ? std::array{a, c, b}
                             : i % 7 == 0 ? std::array{a, a, added}
                                          : std::array{a, b, added});
  }
  if (seed % 5 == 0) {  // Soup.
    for (auto& triangle : mesh.triangles) {
      for (Index& vertex : triangle) {
        mesh.positions.push_back(to_array(to_vec(mesh.positions[vertex]) + random.in_cube(seed % 10 == 0 ? 0 : 1e-4)));
        vertex = mesh.positions.size() - 1;
      }
    }
  }
  for (Double3& p : mesh.positions)
    p = to_array(to_vec(p) + Vec3d{636120.3, 5849010.7, 128} * static_cast<double>(seed % 2));
  return mesh;
}

TEST(Reducer, KeepsTheLimitOnAwkwardMeshes) {
  const char* more = std::getenv("SCANLIGHT_TEST_SEEDS");
  for (int seed = 0; seed < (more != nullptr ? std::stoi(more) : 12); ++seed) {
    const Mesh mesh = awkward_mesh(seed);
    const double limit_m = 0.002 * std::pow(3, seed / 3 % 4);
    for (const bool exact : {true, false}) {
      const Outcome outcome = reduced(mesh, limit_m, {.exact = exact});
      const double found_m = test::sampled_deviation_m({&mesh, 1}, {&outcome.mesh, 1}, 10000);
      EXPECT_LE(found_m, outcome.measured_m + 1e-8) << seed;
      EXPECT_LE(outcome.measured_m, limit_m) << seed;
      EXPECT_LT(outcome.mesh.triangles.size(), mesh.triangles.size() * (limit_m > 0.05 && seed % 10 != 5 ? 0.5 : 1.001))
          << seed;
    }
  }
}

TEST(Reducer, UsesTheLimitAndKeepsAClosedSurfaceClosed) {
  const Mesh mesh = ring(160, 64);
  const Outcome outcome = reduced(mesh, 0.01);
  const double found_m = test::sampled_deviation_m({&mesh, 1}, {&outcome.mesh, 1}, 50000);
  EXPECT_LE(found_m, outcome.measured_m);
  EXPECT_GT(found_m, 0.9 * outcome.measured_m);
  EXPECT_GT(found_m, 0.009);
  EXPECT_LT(outcome.mesh.triangles.size(), 1500);
  EXPECT_EQ(count_open_edges(outcome.mesh), 0);
  EXPECT_EQ(tbb::task_arena(1).execute([&] { return reduced(mesh, 0.01); }).mesh.positions, outcome.mesh.positions);

  // No face is folded, and none reaches across the seam, which would smear the whole texture over it.
  for (const auto& [a, b, c] : outcome.mesh.triangles) {
    const auto& [positions, triangles, normals, uvs, colors, material] = outcome.mesh;
    const Corners corners{to_vec(positions[a]), to_vec(positions[b]), to_vec(positions[c])};
    const Vec3d centre = point_at(corners, Vec3d{1, 1, 1} / 3), out = centre - normalize(Vec3d{centre.x, centre.y, 0});
    EXPECT_GT(dot(normalize(area_normal(corners)), normalize(out)), 0.5);
    const double angle = radians(120.0 * (uvs[a][0] + uvs[b][0] + uvs[c][0]));
    EXPECT_LT(abs(centre.x * std::sin(angle) - centre.y * std::cos(angle)), 0.015);
  }
}

TEST(Reducer, LeavesTwoTrianglesOfARectangleUnlessItsColoursOrBordersMatter) {
  Mesh mesh = test::grid_mesh(20, 20, test::rectangle({}, {1, 0, 0}, {0, 1, 0}));
  EXPECT_EQ(reduced(mesh, 1e-3).mesh.triangles.size(), 2);
  EXPECT_EQ(count_open_edges(reduced(mesh, 1e-3, {.lock_open_borders = true}).mesh), 80);

  for (const Double3& p : mesh.positions)
    mesh.colors.push_back({std::hypot(p[0] - 0.5, p[1] - 0.5) < 0.2 ? 1.0F : 0.0F, 0, 0, 1});
  const Mesh spotted = reduced(mesh, 1e-3).mesh;
  EXPECT_LT(spotted.triangles.size(), 200);
  for (std::size_t i = 0; i < spotted.positions.size(); ++i)
    EXPECT_EQ(spotted.colors[i][0],
              std::hypot(spotted.positions[i][0] - 0.5, spotted.positions[i][1] - 0.5) < 0.2 ? 1 : 0);
  EXPECT_GE(std::ranges::count(spotted.colors, Float4{1, 0, 0, 1}), 8);
}

TEST(Reducer, KeepsEachPartInPlaceWithNoCrackBetweenThem) {
  Mesh left = ring(80, 32), right = left;
  const auto is_left = [&](const auto& t) { return right.positions[t[0]][0] + right.positions[t[0]][2] < 0.3; };
  std::erase_if(right.triangles, is_left);
  std::erase_if(left.triangles, std::not_fn(is_left));
  const std::array<const Mesh*, 2> parts{&left, &right};
  Reducer reducer(join_meshes(parts, {}), {});
  reducer.reduce(0.03);
  std::vector<Mesh> meshes = split_into_meshes(reducer.result(), parts, {});
  for (int i = 0; i < 2; ++i)
    EXPECT_LE(test::sampled_deviation_m({parts[i], 1}, {&meshes[i], 1}, 20000), reducer.measure_m(2)[i]);
  append(meshes[0], meshes[1]);
  EXPECT_EQ(count_open_edges(meshes[0]), 0);
  EXPECT_LT(meshes[0].triangles.size(), 600);
}

TEST(Reducer, DropsASmallPieceOnlyIfTheRestIsNearIt) {
  for (const auto& [height_m, pieces] : {std::pair{0.005, 1}, {0.1, 2}}) {
    Mesh mesh;
    append(mesh, test::grid_mesh(4, 4, test::rectangle({}, {1, 0, 0}, {0, 1, 0})));
    append(mesh, test::grid_mesh(8, 6, test::sphere({0.5, 0.5, height_m}, 0.003)));
    EXPECT_EQ(reduced(mesh, 0.01).mesh.triangles.size() > 2, pieces == 2);
  }
}

/// Each case has a flaw that only one direction, or only the inside of a face, can show.
TEST(Measure, AgreesWithEmbreeWhereverTheSurfacesDiffer) {
  Random random(2);
  for (int kind = 0; kind < 10; ++kind) {
    const auto sheet = [&](int side, double noise) {
      return test::grid_mesh(side, side, [&](double u, double v) {
        return Vec3d{u, v, 0.02 * std::sin(9 * u) * std::cos(7 * v)} + random.in_cube(noise);
      });
    };
    Mesh fine = sheet(28, 0.002), coarse = sheet(kind < 5 ? 11 : 4, 0);
    const auto is_central = [](const Double3& p, double reach) { return std::hypot(p[0] - 0.47, p[1] - 0.52) < reach; };
    if (kind % 5 == 1)
      std::erase_if(fine.triangles, [&](const auto& t) { return is_central(fine.positions[t[0]], 0.08); });
    if (kind % 5 == 2) coarse.triangles.erase(coarse.triangles.begin() + std::ssize(coarse.triangles) / 2 + 2);
    if (kind % 5 == 3) append(coarse, test::grid_mesh(4, 3, test::sphere({0.5, 0.5, 0.01}, 0.05)));
    if (kind % 5 == 4) coarse.positions[coarse.positions.size() / 2 + 1][2] += 0.2;
    coarse.uvs.clear();
    const Surface a = join_meshes(std::array<const Mesh*, 1>{&fine}, {}),
                  b = join_meshes(std::array<const Mesh*, 1>{&coarse}, {});
    const double measured_m = measure_m(a, {a.positions_m, a.faces}, b, 1, {1e-5, 1, 1.02})[0];
    const double found_m = test::sampled_deviation_m({&fine, 1}, {&coarse, 1}, 40000);
    EXPECT_GE(measured_m, found_m) << kind;
    EXPECT_LT(measured_m, 1.2 * found_m) << kind;
  }
}

TEST(Cover, FindsTheFarthestCornerOnEveryVectorTarget) {
  Random random(3);
  for (int i = 0; i < 300; ++i) {
    const Vec3d a = random.in_cube(1), b = random.in_cube(1);
    const Triangle triangle({a, b, i % 5 == 0 ? a : random.in_cube(1)});
    Piece piece{};
    double most_m2 = 0;
    while (piece.count <= i % Piece::kMostCorners) {
      piece.add(random.in_cube(0.7));
      most_m2 = max(most_m2, triangle.distance_squared(piece[piece.count - 1]));
    }
    for (const VectorTarget target : usable_vector_targets()) {
      const auto [corner, distance_m2] = SL_VECTOR_ENTRY(target, find_farthest)(piece, triangle);
      EXPECT_NEAR(distance_m2, most_m2, 1e-12);
      EXPECT_EQ(triangle.distance_squared(piece[corner]), most_m2);
    }
  }
}

TEST(TriangleTree, AgreesWithEmbreeOnEveryVectorTarget) {
  const Mesh mesh = awkward_mesh(2);
  const Surface surface = join_meshes(std::array{&mesh}, {});
  const test::MeshOracle oracle({&mesh, 1});
  Random random(1);
  for (const VectorTarget target : usable_vector_targets()) {
    const TriangleTree tree(surface.positions_m, surface.faces, target);
    for (int i = 0; i < 500; ++i) {
      const Vec3d point_m = Vec3d{0.5, 0.5, 0} + random.in_cube(0.6), direction = normalize(random.in_cube(1));
      const Triangle nearest(surface.corners(surface.faces[tree.nearest(point_m, 0, 10)]));
      EXPECT_NEAR(sqrt(nearest.distance_squared(point_m)), oracle.distance_m(point_m), 1e-6);
      EXPECT_NEAR(tree.first_hit(point_m, direction, 10).distance_m, min(oracle.range_m(point_m, direction), 10.0),
                  1e-4);
    }
    EXPECT_EQ(tree.nearest({}, 1, 10), kNone);
  }
}

}  // namespace
}  // namespace scanlight::meshops
