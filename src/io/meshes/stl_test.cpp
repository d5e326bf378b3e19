#include "io/meshes/stl.h"

#include <fmt/format.h>

#include "io/meshes/test_models.h"

namespace scanlight::io {
namespace {

std::string ascii_stl(const std::vector<Corners>& triangles, const std::string& name = "part") {
  std::string text = "solid " + name + "\n";
  for (const Corners& corners : triangles) {
    text += " facet normal 0 0 0\n  outer loop\n";
    for (const Vec3d& p : corners) text += fmt::format("   vertex {} {} {}\n", p.x, p.y, p.z);
    text += "  endloop\n endfacet\n";
  }
  return text + "endsolid " + name + "\n";
}

std::string binary_stl(const std::vector<Corners>& triangles, std::uint32_t stated_count) {
  std::string bytes = fmt::format("{:80}", "solid from a CAD program");
  bytes += as_text(std::as_bytes(std::span(&stated_count, 1)));
  for (const auto& [a, b, c] : triangles) {
    const std::array<Float3, 4> facet = {Float3{}, to_floats(a), to_floats(b), to_floats(c)};
    bytes.append(as_text(std::as_bytes(std::span(facet)))).append(2, '\0');
  }
  return bytes;
}

class Stl : public testing::Test {
 protected:
  test::Collector read(const std::string& bytes, const ReadOptions& options = {}) {
    return test::collect(read_stl, folder.write("part.stl", bytes), options);
  }

  test::ScratchFolder folder;
  const std::vector<Corners> square = {{{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}}}, {{{-0.0, 0, 0}, {1, 1, 0}, {0, 1, 0}}}};
};

TEST_F(Stl, RandomTrianglesComeBackExactly) {
  std::mt19937 random(2);
  std::uniform_real_distribution<float> coordinate(-50, 50);
  std::vector<Corners> triangles(300);
  for (Corners& corners : triangles) {
    for (Vec3d& p : corners) p = {coordinate(random), coordinate(random), coordinate(random)};
  }
  EXPECT_EQ(placed_triangles(read(binary_stl(triangles, 300)).model), triangles);
  for (Corners& corners : triangles) corners[0].x += 5000000.123;
  EXPECT_EQ(placed_triangles(read(ascii_stl(triangles)).model), triangles);
}

TEST_F(Stl, IsWeldedFlatAndScaled) {
  for (const std::string& bytes : {ascii_stl(square), binary_stl(square, 2)}) {
    const auto file = read(bytes, {.metres_per_unit = 0.001});
    EXPECT_EQ(file.model.meshes.at(0).positions.size(), 4U);
    EXPECT_THAT(file.model.meshes[0].normals, testing::IsEmpty());
    expect_bounds(file, {0, 0, 0}, {0.001, 0.001, 0}, 0);
  }
}

TEST_F(Stl, EachSolidIsANodeInAnyLetterCase) {
  std::string shouted = ascii_stl(square, "lid");
  std::ranges::transform(shouted, shouted.begin(), [](unsigned char c) { return std::toupper(c); });
  const Model model = read(ascii_stl(square, "left half") + shouted).model;
  ASSERT_EQ(model.nodes.size(), 2U);
  EXPECT_EQ(model.nodes[0].name, "left half");
  EXPECT_EQ(model.nodes[1].name, "LID");
}

TEST_F(Stl, AnUnfilledCountOrTrailingBytesAreNoted) {
  for (const std::string& bytes : {binary_stl(square, 0), binary_stl(square, 2) + "end"}) {
    EXPECT_EQ(placed_triangles(read(bytes).model), square);
    EXPECT_EQ(read(bytes).facts.notes.size(), 1U);
  }
}

TEST_F(Stl, CutAndEmptyFilesAreRefused) {
  const std::string text = ascii_stl(square);
  EXPECT_THAT([&] { read(binary_stl(square, 4000000000)); }, test::fails_with("4000000000 triangles, but it holds 2"));
  EXPECT_THAT([&] { read(text.substr(0, text.rfind("facet normal"))); }, test::fails_with("cut short"));
  EXPECT_THAT([&] { read("solid\nvertex 0 0 0\nendloop\n"); }, test::fails_with("line 3: a facet has 1 vertices"));
  for (const std::string& bytes : {std::string(), ascii_stl({}), binary_stl({}, 0)}) {
    EXPECT_THAT([&] { read(bytes); }, test::fails_with("is empty"));
  }
}

}  // namespace
}  // namespace scanlight::io
