#include <algorithm>

#include "io/ply/ply_writer.h"
#include "io/ply/testing.h"

namespace scanlight::io {
namespace {

using namespace test;
using testing::ElementsAre;
using PlyPoints = PlyTest;

template <class T>
std::string encode(std::string_view encoding, T value) {
  if (encoding == "ascii") return fmt::format("{} ", value);
  std::string bytes = bytes_of(value);
  if (encoding == "binary_big_endian") std::ranges::reverse(bytes);
  return bytes;
}

TEST_F(PlyPoints, AnyEncodingOrderAndTypeWithOtherElementsAround) {
  for (const std::string encoding : {"ascii", "binary_little_endian", "binary_big_endian"}) {
    for (const std::string newline : {"\n", "\r\n"}) {
      std::string file;
      for (const char* line :
           {"ply", "format {} 1.0", "comment by a scanner", "element camera 1", "property list uchar short views",
            "element marker 1", "property int id", "element vertex 1", "property uint8 Diffuse_Blue",
            "property int16 Z", "property list ushort float extra", "property float64 x", "property uchar diffuse_red",
            "property uint label", "property char y", "property uchar diffuse_green", "element face 0",
            "property list uchar int vertex_indices", "end_header"}) {
        file += fmt::format(fmt::runtime(line), encoding) + newline;
      }
      const auto row = [&](auto... values) {
        file += (encode(encoding, values) + ...) + (encoding == "ascii" ? newline : "");
      };
      using U8 = std::uint8_t;
      row(U8{2}, short{7}, short{8});
      row(9);
      row(U8{30}, short{-300}, std::uint16_t{1}, 0.5F, 5000000.123456789, U8{10}, 6U, std::int8_t{-2}, U8{20});
      const Collector result = read(file);
      EXPECT_EQ(result.facts.kind, Kind::points);
      EXPECT_THAT(result.points.positions, ElementsAre(Double3{5000000.123456789, -2, -300})) << encoding;
      EXPECT_THAT(result.points.colors, ElementsAre(Rgb8{10, 20, 30}));
      EXPECT_THAT(result.points.classes, ElementsAre(6));
      EXPECT_THAT(result.facts.notes, testing::IsEmpty());
    }
  }
}

TEST_F(PlyPoints, TextKeepsEveryDigitWhateverItsDeclaredType) {
  EXPECT_THAT(read_text(vertices(1), "\n5000000.001\t1e-3  -2 \n\n").points.positions,
              ElementsAre(Double3{5000000.001, 0.001, -2}));
  EXPECT_THAT(read_text(vertices(1), "1 2 3", {.metres_per_unit = 0.5}).points.positions,
              ElementsAre(Double3{0.5, 1, 1.5}));
}

TEST_F(PlyPoints, TheScaleOfColourIsDecidedOnceAFile) {
  const auto first_color = [&](const char* type, const char* brightest, const ReadOptions& options = {}) {
    const std::string rows = fmt::format("0 0 0 1 0 1\n0 0 0 {} 0 0\n", brightest);
    return read_text(vertices(2) + properties(type, "r g b"), rows, options).points.colors.at(0);
  };
  EXPECT_EQ(first_color("uchar", "1"), (Rgb8{1, 0, 1}));
  EXPECT_EQ(first_color("float", "0.5"), (Rgb8{255, 0, 255}));
  EXPECT_EQ(first_color("float", "200"), (Rgb8{1, 0, 1}));
  EXPECT_EQ(first_color("ushort", "200"), (Rgb8{1, 0, 1}));
  EXPECT_EQ(first_color("ushort", "65535"), (Rgb8{0, 0, 0}));
  EXPECT_EQ(first_color("ushort", "200", {.color_bits = 16}), (Rgb8{0, 0, 0}));
}

TEST_F(PlyPoints, WhatIsNotReadIsReported) {
  EXPECT_THAT(read_text(vertices(0), "").facts.notes, has_note("empty"));
  EXPECT_THAT(read_text(vertices(1), "1 2 3\n4 5 6\n").facts.notes, has_note("lines from 9 on"));
  EXPECT_THAT(
      read("ply\nformat binary_big_endian 1.0\n" + vertices(1) + "end_header\n" + std::string(24, 0)).facts.notes,
      has_note("last 12 bytes"));
  EXPECT_THAT(read_text(vertices(1) + "property int class\n", "1 2 3 -1").facts.notes, has_note("1 classes"));
}

TEST_F(PlyPoints, FaultsAreNamedWithTheirPlace) {
  const std::string text = "ply\nformat ascii 1.0\n";
  const std::string binary = "ply\nformat binary_little_endian 1.0\n";
  const std::string faults[][2] = {
      {"", "in.ply: is empty"},
      {"solid cube\n", "line 1: expected \"ply\""},
      {"ply\nformat binary 1.0\n", "line 2: expected ascii"},
      {text + vertices(1), "no end_header"},
      {text + "element vertex -1\n", "line 3: the count -1 is negative"},
      {text + "element vertex 1\nproperty half x\n", "line 4: expected a type"},
      {text + "element point 0\nend_header\n", "no vertex element"},
      {text + "element vertex 1\nproperty float x\nend_header\n1", "no property y"},
      {text + vertices(2) + "end_header\n1 2 3\n", "promises 2 \"vertex\" records, but 1 were found"},
      {text + vertices(1) + "end_header\n1 2\n", "line 8: vertex 1 of 1 has no value for \"z\""},
      {text + vertices(1) + "end_header\n1 2 3 4\n", "line 8: vertex 1 has more values"},
      {text + vertices(1) + "end_header\n1,5 2 3\n", "line 8: expected a number but found \"1,5\""},
      {text + vertices(1) + "property uchar red\nend_header\n1 2 3 0.5\n", "\"0.5\" does not fit the type of \"red\""},
      {binary + vertices(INT64_MAX) + "end_header\n" + std::string(30, 0), "but 2 were found"},
      {binary + vertices(1) + "property list uint int more\nend_header\n" + std::string(20, '\xFF'),
       "but 0 were found"}};
  for (const auto& fault : faults) EXPECT_THAT([&] { read(fault[0]); }, fails_with(fault[1]));
  EXPECT_THAT([&] { collect(read_ply, folder / "absent.ply"); }, fails_with("absent.ply: cannot be opened"));
}

TEST_F(PlyPoints, RoundTripAtTheOriginAndFarFromIt) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    const bool is_far = seed % 2 == 1;
    const Points points = random_points(seed, seed == 5 ? 70000 : 100, {is_far ? 5e6 + 0.123 : 0, 0, 0});
    write_points(make_ply_point_writer, out, points);
    const Points found = collect(read_ply, out).points;
    EXPECT_THAT(as_text(InputFile(out).read(0, 80)), testing::HasSubstr(is_far ? "double x" : "float x"));
    EXPECT_LE(largest_difference(found.positions, points.positions), is_far ? 0 : 4e-6);
    EXPECT_TRUE(found.colors == points.colors && found.normals == points.normals);
    EXPECT_TRUE(found.intensities == points.intensities && found.classes == points.classes);
  }
}

TEST_F(PlyPoints, SmallObjectsAndFineGridsAreWrittenExactly) {
  const auto is_exact = [&](const Points& points, const Georeference& georeference) {
    write_points(make_ply_point_writer, out, points, georeference);
    return collect(read_ply, out).points.positions == points.positions;
  };
  EXPECT_TRUE(is_exact(random_points(0, 10, {100, 0, 0}, 0.01), {}));
  EXPECT_TRUE(is_exact(random_points(0, 10), {.grid = FileGrid{.scale = {1e-6, 1e-6, 1e-6}}}));
}

TEST_F(PlyPoints, AWrongCountLeavesNoFile) {
  EXPECT_THAT([&] { make_ply_point_writer(out, {.count = 1})->finish(); },
              fails_with("0 vertices where 1 were planned"));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

}  // namespace
}  // namespace scanlight::io
