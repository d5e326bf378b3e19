#include "io/meshes/glb_writer.h"

#include "io/meshes/gltf.h"
#include "io/meshes/test_models.h"
#include "io/meshes/texture_loader.h"

namespace scanlight::io {
namespace {

using testing::ElementsAre;

constexpr Vec3d kSurveyOrigin = {636120.123, 5000000.456, 128.2};

class Glb : public testing::Test {
 protected:
  double number() { return std::uniform_real_distribution<double>(-1, 1)(random); }
  Vec3d vector() { return {number(), number(), number()}; }

  Mesh random_mesh(const Vec3d& centre) {
    Mesh mesh;
    for (std::uint32_t i = 0; i < 12; ++i) mesh.positions.push_back(to_array(centre + vector()));
    for (std::uint32_t i = 2; i < 12; ++i) mesh.triangles.push_back({0, i - 1, i});
    return mesh;
  }

  /// Turned and stretched, and by turns also mirrored, sheared or flattened.
  Mat3d random_linear(bool may_flatten) {
    const Mat3d turn = rotation_from_quaternion(number(), number(), number(), number());
    const Mat3d choices[] = {
        Mat3d{}, turn, turn * diagonal(vector()), {vector(), vector(), vector()}, turn * diagonal(Vec3d{1, 1, 0})};
    return choices[random() % (may_flatten ? 5 : 4)];
  }

  test::Collector round_trip(const Model& model, Axis up = Axis::y) {
    write_glb(path, model, up);
    return test::collect(read_gltf, path);
  }

  std::mt19937 random{3};
  test::ScratchFolder folder;
  const std::filesystem::path path = folder / "out.glb";
};

TEST_F(Glb, RandomTreesPutEveryTriangleBackFacingTheSameWay) {
  for (int round = 0; round < 40; ++round) {
    const Vec3d centre = round % 2 == 0 ? Vec3d{} : kSurveyOrigin;
    const bool may_flatten = round % 3 == 0;  // Which side is then the front is a matter of rounding.
    Model model{{random_mesh(centre), random_mesh(centre), Mesh{}}};
    for (int i = 0; i < 6; ++i) {
      const int parent = static_cast<int>(random() % (i + 1)) - 1;
      model.nodes.push_back({"", parent, {random_linear(may_flatten), vector()}, {i % 2, 2}});
    }
    const std::vector<Corners> read = placed_triangles(round_trip(model).model);
    const std::vector<Corners> written = placed_triangles(model);
    ASSERT_EQ(read.size(), written.size());
    for (const Corners& a : written) {
      const auto matches = [&](const Corners& b) {
        const auto gap = [&](int i, int k) { return length(a[0] - b[0]) + length(a[1] - b[i]) + length(a[2] - b[k]); };
        return gap(1, 2) < 1e-4 || (may_flatten && gap(2, 1) < 1e-4);
      };
      ASSERT_TRUE(std::ranges::any_of(read, matches)) << "round " << round;
    }
  }
}

TEST_F(Glb, TheRootTurnsEachUpAxisToY) {
  for (int i = 0; i < 6; ++i) {
    Double3 top{};
    top[i % 3] = i < 3 ? 2 : -2;
    const Model model{{Mesh{{{0, 0, 0}, top, top}, {{0, 1, 2}}}}, {{.name = "mast", .meshes = {0}}}};
    const auto file = round_trip(model, static_cast<Axis>(i));
    expect_bounds(file, {0, 0, 0}, {0, 2, 0}, 0);
    EXPECT_EQ(file.model.nodes.back().name, "mast");
    EXPECT_EQ(determinant(file.model.nodes[0].parent_from_node.linear), 1);
  }
}

TEST_F(Glb, AttributesAndMaterialsSurvive) {
  const Texture texture{std::make_shared<Image>(2, 1, Rgba{1, 2, 3, 4, 5, 6, 7, 8}), Wrap::mirror, Wrap::clamp};
  Mesh mesh{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}},
            {{0, 1, 2}},
            {{0, 2, 0}, {0, 0, 0}, {1, 0, 0}},
            {{0, 1}, {2, 3}, {4, 5}},
            std::vector(3, Float4{0.1F, 0.2F, 0.3F, 0.4F})};
  mesh.material = {"oak",     {0.5, 0.25, 1, 0.75},
                   {8, 4, 0}, 0.5,
                   0.25,      AlphaMode::mask,
                   0.125,     false,
                   false,     texture,
                   texture,   texture,
                   texture,   2};
  Mesh unlit = mesh;
  unlit.material.unlit = true;
  const Model model = round_trip({{mesh, unlit}, {{.meshes = {0, 1}}}}).model;

  const Mesh& read = model.meshes.at(0);
  EXPECT_THAT(read.normals, ElementsAre(Float3{0, 1, 0}, Float3{0, 0, 1}, Float3{1, 0, 0}));
  EXPECT_EQ(read.uvs, mesh.uvs);
  EXPECT_EQ(read.colors, mesh.colors);
  const auto factors = [](const Material& m) {
    return std::tie(m.name, m.base_color, m.emission, m.metallic, m.roughness, m.alpha_mode, m.alpha_cutoff,
                    m.double_sided, m.unlit, m.normal_scale);
  };
  EXPECT_EQ(factors(read.material), factors(mesh.material));
  for (const Texture* each : textures_of(read.material)) {
    EXPECT_EQ(each->image, model.meshes.at(1).material.base_color_texture.image);
    EXPECT_EQ(std::tie(each->image->rgba, each->wrap_u, each->wrap_v),
              std::tie(texture.image->rgba, texture.wrap_u, texture.wrap_v));
  }
  EXPECT_TRUE(model.meshes[1].material.unlit);
}

TEST_F(Glb, PointsInBatchesSurviveAtSurveyCoordinates) {
  const WritePlan plan{.count = 40000,
                       .bounds_m = {kSurveyOrigin - Vec3d{9, 9, 9}, kSurveyOrigin + Vec3d{9, 9, 9}},
                       .up = Axis::y,
                       .has_colors = true,
                       .has_intensities = true,
                       .has_classes = true,
                       .has_normals = true};
  const auto writer = make_glb_point_writer(path, plan);
  test::Collector written;
  for (int batch = 0; batch < 4; ++batch) {
    Points points;
    for (int i = 0; i < 10000; ++i) {
      points.positions.push_back(to_array(kSurveyOrigin + vector() * 9));
      points.colors.push_back({static_cast<std::uint8_t>(i), static_cast<std::uint8_t>(random()), 255});
      points.intensities.push_back(random());
      points.classes.push_back(random());
      points.normals.push_back({0, i % 2 == 0 ? 0.0F : 1.0F, 0});
    }
    writer->add(points);
    written.add(points);
  }
  EXPECT_FALSE(std::filesystem::exists(path));
  EXPECT_THAT(writer->finish(), testing::IsEmpty());

  const Points read = test::collect(read_gltf, path).points;
  const auto others = [](const Points& p) { return std::tie(p.colors, p.intensities, p.classes, p.normals); };
  ASSERT_TRUE(others(read) == others(written.points));
  for (std::size_t i = 0; i < plan.count; ++i) ASSERT_THAT(read.positions[i], is_near(written.points.positions[i]));
}

TEST_F(Glb, SplatsOfEveryDegreeSurvive) {
  for (int degree = 0; degree <= 3; ++degree) {
    Splats splats{.sh_degree = degree};
    for (int i = 0; i < 50; ++i) {
      splats.positions.push_back(to_array(to_doubles(to_floats(vector()))));
      splats.scales.push_back(to_floats(abs(vector())));
      splats.rotations.push_back({2, 4, 5, 6});
      splats.opacities.push_back(abs(number()));
      for (int k = 0; k < square(degree + 1); ++k) splats.sh.push_back(to_floats(vector()));
    }
    const auto writer =
        make_glb_splat_writer(path, {.count = 50, .up = Axis::y, .sh_degree = degree, .antialiased = true});
    writer->add(splats);
    EXPECT_THAT(writer->finish(), has_note("antialiased"));
    const Splats read = test::collect(read_gltf, path).splats;
    const auto exact = [](const Splats& s) { return std::tie(s.positions, s.scales, s.opacities, s.sh, s.sh_degree); };
    EXPECT_TRUE(exact(read) == exact(splats));
    EXPECT_THAT(read.rotations, testing::Each(is_near(Float4{2 / 9.0F, 4 / 9.0F, 5 / 9.0F, 6 / 9.0F})));
  }
}

TEST_F(Glb, CoarseRoundingIsReported) {
  const auto writer = make_glb_point_writer(path, {.count = 2, .bounds_m = {{0, 0, 0}, {100000.003, 0, 0}}});
  writer->add({{{0, 0, 0}, {100000.003, 0, 0}}});
  EXPECT_THAT(writer->finish(), has_note("up to 0.003 m"));
}

TEST_F(Glb, WhatCannotBeWrittenLeavesNoFile) {
  EXPECT_THAT([&] { make_glb_point_writer(path, {.count = 400000000}); }, test::fails_with("4 GB"));
  EXPECT_THAT([&] { make_glb_splat_writer(path, {.count = 20000000, .sh_degree = 3}); }, test::fails_with("4 GB"));
  EXPECT_THAT([&] { make_glb_point_writer(path, {.count = 5})->finish(); }, test::fails_with("fewer"));
  EXPECT_THAT([&] { write_glb(path, {}, Axis::y); }, test::fails_with("no triangles"));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

}  // namespace
}  // namespace scanlight::io
