#include "io/points/xyz.h"

#include <fmt/ranges.h>

#include "io/points/ptx.h"
#include "io/points/testing.h"

namespace scanlight::io {
namespace {

using namespace test;
using testing::ElementsAre;
using testing::IsEmpty;

Collector read(std::string_view text, decltype(&read_xyz) reader = read_xyz, const ReadOptions& options = {}) {
  const ScratchFolder folder;
  return collect(reader, folder.write("points.txt", text), options);
}

void expect_refusal(std::string_view text, const std::string& words, decltype(&read_xyz) reader = read_xyz) {
  EXPECT_THAT([&] { read(text, reader); }, fails_with(words)) << text;
}

TEST(Xyz, EverySpellingOfATableGivesTheSamePoints) {
  for (const char* text : {
           "5000000.125 -2.5 3\n4 5.75 6",
           "5000000.125,-2.5,3\r\n4,5.75,6\r\n",
           "5000000.125, -2.5, 3,\r4, 5.75, 6,\r",
           "5000000.125;-2.5;3\n;;\n\n4;5.75;6\n",
           "5000000.125\t\t-2.5\t3\n  4 \t5.75   +6e0 \n",
           "5000000,125;-2,5;3\n4;5,75;6\n",
           "5000000,125 -2,5 3\n4 5,75 6\n",
           "\"5000000,125\",\"-2,5\",\"3\"\n\"4\",\"5,75\",\"6\"\n",
           "\xEF\xBB\xBF\"X\",\"Y\",\"Z\"\n5000000.125,-2.5,3\n\"X\",\"Y\",\"Z\"\n4,5.75,6\n",
           "Scan 3 of 12\n\nx y z\n5000000.125 -2.5 3\n# halfway\n4 5.75 6\n",
           "2\n5000000.125 -2.5 3\n4 5.75 6\n",
           "//X Y Z\n5000000.125 -2.5 3\n4 5.75 6\n",
           "Point,Northing,Easting,Elevation,Note\n1,-2.5,5000000.125,3,\"oak, old\"\n2,5.75,4,6,\n",
           "height\tz\ty\tx\n9\t3\t-2.5\t5000000.125\n\t6\t5.75\t4\n",
           ",x,y,z\n0,5000000.125,-2.5,3\n1,4,5.75,6\n",
           "P1 5000000.125 -2.5 3 old oak\nP2 4 5.75 6 fence\n",
           "X (m) Y (m) Z (cm)\n5000000.125 -2.5 300\n4 5.75 600\n",
       }) {
    SCOPED_TRACE(text);
    const Points got = read(text).points;
    EXPECT_THAT(got.positions, ElementsAre(Double3{5000000.125, -2.5, 3}, Double3{4, 5.75, 6}));
    EXPECT_THAT(got.intensities, IsEmpty());
  }
}

TEST(Xyz, DoubtNamesItsLineAndCause) {
  expect_refusal("1 2 3\n4 five 6\n7 8 9\n", "line 2: expected y as a number like 1234.5 but found \"five\"");
  expect_refusal("1,2,3\n#N/A,5,6\n", "line 2: expected x");
  expect_refusal("1 2x 3\n4 5 6\n7 8 9\n", "line 1: expected y");
  expect_refusal("1 2 3\n4 5 6\n7 8", "line 3: expected z");
  expect_refusal("1.5;2.5;3.5\n1,234;2.5;3.5\n1.5;2.5;3.5\n", "line 2: expected x");
  expect_refusal("1.5,2.5,3.5\n1,234.5,2.5,3.5\n1.5,2.5,3.5\n", "line 2: has 4 values");
  expect_refusal("x,y,z\n1,5,2,5,3,5\n", "line 1 names 3 columns, but the points have 6");
  expect_refusal("1,10.5,20.5,3\n2,11.5,21.5,3\n3,12.5,20.5,3\n", "number its points");
  expect_refusal("id,x,y,depth\n1,2,3,4\n", "no column z");
  expect_refusal("Dear reader,\nthese are not points.\n", "no line with three numbers");
  expect_refusal("", "is empty");
  EXPECT_THAT(read("x,y,z\n").facts.notes, has_note("empty"));
}

TEST(Xyz, ColumnsWithoutNamesAreGuessedAndReported) {
  const std::vector<std::pair<std::string, std::string>> cases = {{"0.5", "intensity"},
                                                                  {"10 20 30", "red green blue"},
                                                                  {"0.1 0.2 0.3", "red green blue"},
                                                                  {"0.6 0 -0.8", "nx ny nz"},
                                                                  {"-900 10 20 30", "intensity red green blue"},
                                                                  {"200 10 20 30", "intensity red green blue"},
                                                                  {"10 20 30 200", "red green blue intensity"},
                                                                  {"10 20 30 0.6 0 -0.8", "red green blue nx ny nz"},
                                                                  {"0.6 0 -0.8 10 20 30", "nx ny nz red green blue"},
                                                                  {"0.5 7", "intensity -"}};
  for (const auto& [values, names] : cases) {
    EXPECT_THAT(read("1.5 2.5 3.5 " + values).facts.notes, has_note("read as x y z " + names + ";"));
  }
}

TEST(Xyz, OneScaleServesTheWholeFile) {
  const auto intensities = [](const char* first, const char* second) {
    return read(fmt::format("0 0 0 {}\n0 0 0 {}\n", first, second)).points.intensities;
  };
  EXPECT_THAT(intensities("0.25", "1"), ElementsAre(16384, 65535));
  EXPECT_THAT(intensities("1", "4000"), ElementsAre(1, 4000));
  EXPECT_THAT(intensities("0.5", "255"), ElementsAre(129, 65535));
  EXPECT_THAT(intensities("-2048", "0"), ElementsAre(0, 32768));
  EXPECT_THAT(intensities("-20.5", "-3"), ElementsAre(0, 65535));
  const auto colors = [](const char* second) {
    return read(fmt::format("x y z r g b\n0 0 0 1 0 0\n0 0 0 0 0 {}\n", second)).points.colors;
  };
  EXPECT_THAT(colors("0.5"), ElementsAre(Rgb8{255, 0, 0}, Rgb8{0, 0, 128}));
  EXPECT_THAT(colors("255"), ElementsAre(Rgb8{1, 0, 0}, Rgb8{0, 0, 255}));
  EXPECT_THAT(colors("65535"), ElementsAre(Rgb8{0, 0, 0}, Rgb8{0, 0, 255}));
}

TEST(Xyz, UnitsAndDegreesInTheHeaderBecomeMetres) {
  constexpr std::string_view kMillimetres = "x_mm,y [mm],Z (mm)\n1000,2000,-500\n";
  EXPECT_THAT(read(kMillimetres).points.positions, ElementsAre(Double3{1, 2, -0.5}));
  EXPECT_THAT(read(kMillimetres, read_xyz, {.metres_per_unit = 2}).points.positions,
              ElementsAre(Double3{2000, 4000, -1000}));
  const Collector degrees = read("Latitude,Longitude,Altitude\n0,9,12\n");
  EXPECT_LT(largest_difference(degrees.points.positions, {{500'000, 0, 12}}), 1e-6);
  EXPECT_THAT(degrees.facts.notes, has_note("UTM zone 32N"));
}

TEST(Xyz, ClassesThatDoNotFitAreCounted) {
  const Collector got = read("x y z label\n0 0 0 255\n0 0 0 256\n0 0 0 -1\n");
  EXPECT_THAT(got.points.classes, ElementsAre(255, 0, 0));
  EXPECT_THAT(got.facts.notes, has_note("2 classes"));
}

TEST(Xyz, PrintedSurveyPointsReturnExactly) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    const Points points = random_points(seed, seed == 0 ? 40'000 : 50, {5e6 + 0.3, 4e5, 0});
    const char delimiter = std::string_view(" ,;\t")[seed % 4];
    std::string text = "x y z intensity red green blue class nx ny nz\n";
    for (std::size_t i = 0; i < points.positions.size(); ++i) {
      text += fmt::format("{} {} {} {} {}\n", fmt::join(points.positions[i], " "), points.intensities[i],
                          fmt::join(points.colors[i], " "), points.classes[i], fmt::join(points.normals[i], " "));
    }
    if (seed >= 4 && delimiter != ',') std::ranges::replace(text, '.', ',');
    std::ranges::replace(text, ' ', delimiter);
    const Points got = read(text).points;
    EXPECT_TRUE(got.positions == points.positions && got.normals == points.normals) << seed;
    EXPECT_TRUE(got.colors == points.colors && got.intensities == points.intensities && got.classes == points.classes);
  }
}

TEST(Pts, ReadsEveryBlockAndMissesNoPoint) {
  const Points got = read("1\n1 2 3 10 20 30 200\n\n1\n4 5 6 10 20 30 200\n", read_pts).points;
  EXPECT_THAT(got.positions, ElementsAre(Double3{1, 2, 3}, Double3{4, 5, 6}));
  EXPECT_THAT(got.colors, testing::Each(Rgb8{20, 30, 200}));
  expect_refusal("3\n1 2 3\n4 5 6\n7 8", "promises 3 points but holds 2", read_pts);
  expect_refusal("9000000000000\n1 2 3\n", "promises 9000000000000 points but holds 1", read_pts);
  EXPECT_THAT(read("0\n", read_pts).facts.notes, has_note("empty"));
}

/// A scan that is turned by a quarter about z and moved to x = 5,000 km.
std::string ptx_header(std::int64_t columns, int rows) {
  return fmt::format("{}\n{}\n5e6 0 0\n0 1 0\n-1 0 0\n0 0 1\n0 1 0 0\n-1 0 0 0\n0 0 1 0\n5e6 0 0 1\n", columns, rows);
}

TEST(Ptx, PlacesEachScanAndDropsDirectionsWithoutAReturn) {
  const Collector got =
      read(ptx_header(2, 1) + "1.125 2 3 0.25\n0 0 0 0.5\n" + ptx_header(1, 1) + "0 0 1 1 9 8 7\n", read_ptx);
  EXPECT_THAT(got.points.positions, ElementsAre(Double3{5e6 - 2, 1.125, 3}, Double3{5e6, 0, 1}));
  EXPECT_THAT(got.points.intensities, ElementsAre(16384, 65535));
  EXPECT_THAT(got.points.colors, ElementsAre(Rgb8{9, 8, 7}));
  EXPECT_THAT(got.facts.notes, has_note("Dropped 1 records"));
}

TEST(Ptx, PrintedPointsReturnInTheirPlace) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    const Points points = random_points(seed, 60, {5e6, 0, 0});
    std::string text = ptx_header(20, 3);
    for (std::size_t i = 0; i < 60; ++i) {
      const auto [x, y, z] = points.positions[i];
      text += fmt::format("{} {} {} {} {}\n", y, 5e6 - x, z, points.intensities[i] / 65535.0,
                          fmt::join(points.colors[i], " "));
    }
    const Points got = read(text, read_ptx).points;
    EXPECT_TRUE(got.positions == points.positions && got.colors == points.colors);
    EXPECT_EQ(got.intensities, points.intensities);
  }
}

TEST(Ptx, FaultsAreNamed) {
  expect_refusal(ptx_header(2'000'000'000, 2) + "1 2 3 0.5\n1 2", "promises 4000000000 points but holds 1", read_ptx);
  expect_refusal(ptx_header(-1, 2), "line 2: a scan cannot have -1 columns", read_ptx);
  expect_refusal(ptx_header(2, 1) + "1 2 3 0.5\n1 2 3 0.5 1 1 1\n", "line 12: has 7 values", read_ptx);
  expect_refusal("2\n1\n0 0 0\n", "ends within the header", read_ptx);
}

}  // namespace
}  // namespace scanlight::io
