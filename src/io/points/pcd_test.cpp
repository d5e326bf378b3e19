#include "io/points/pcd.h"

#include <fmt/format.h>

#include <bit>

#include "io/points/lzf.h"
#include "io/points/pcd_writer.h"
#include "io/points/testing.h"

namespace scanlight::io {
namespace {

using namespace test;
using namespace std::string_literals;
using testing::ElementsAre;

Collector read(std::string_view contents) {
  const ScratchFolder folder;
  return collect(read_pcd, folder.write("cloud.pcd", contents));
}

void expect_refusal(const std::string& contents, const std::string& words) {
  EXPECT_THAT([&] { read(contents); }, fails_with(words));
}

/// Three bytes of padding stand between the position and the colour.
std::string header(std::int64_t width, int height, const char* encoding) {
  return fmt::format(
      "# .PCD v0.7\r\nFIELDS x y z _ rgb\r\nSIZE 8 4 2 1 4\r\nTYPE F F I U F\r\nCOUNT 1 1 1 3 1\r\nWIDTH {}\r\n"
      "HEIGHT {}\r\nPOINTS {}\r\nDATA {}\r\n",
      width, height, width * height, encoding);
}

/// LZF made of literals alone, after its two sizes.
std::string compressed(const std::string& bytes) {
  std::string packed;
  for (const char byte : bytes) packed += {'\0', byte};
  return bytes_of(static_cast<std::uint32_t>(packed.size()), static_cast<std::uint32_t>(bytes.size())) + packed;
}

TEST(Pcd, EveryEncodingKeepsRecordsWholeAndColourAsBits) {
  // As floats, the first colour is a NaN and the second is subnormal.
  constexpr std::uint32_t kOrange = 0xFFFF8001, kNavy = 0x00010280;
  constexpr std::int16_t kZ = -3;
  constexpr double kNan = NAN;
  for (const std::string& contents : {
           header(1, 2, "ascii") +
               fmt::format("5000000.125 2 -3 0 0 0 {}\nnan nan -3 0 0 0 {}", kOrange, std::bit_cast<float>(kNavy)),
           header(1, 2, "binary") + bytes_of(5000000.125, 2.0F, kZ, Rgb8{}, kOrange, kNan, NAN, kZ, Rgb8{}, kNavy),
           header(1, 2, "binary_compressed") +
               compressed(bytes_of(5000000.125, kNan, 2.0F, NAN, kZ, kZ, Rgb8{}, Rgb8{}, kOrange, kNavy)),
       }) {
    const Points got = read(contents).points;
    EXPECT_THAT(got.positions,
                ElementsAre(Double3{5000000.125, 2, -3}, ElementsAre(testing::IsNan(), testing::IsNan(), -3)));
    EXPECT_THAT(got.colors, ElementsAre(Rgb8{255, 128, 1}, Rgb8{1, 2, 128}));
  }
}

TEST(Pcd, FaultsAreNamed) {
  constexpr std::int64_t kAbsurd = 1'000'000'000'000;
  expect_refusal("", "is empty");
  expect_refusal("ply\nformat ascii 1.0\n", "no DATA line");
  expect_refusal(header(kAbsurd, 1, "binary") + std::string(50, 0), "promises 1000000000000 points but holds 2");
  expect_refusal(header(kAbsurd, 1, "ascii") + "1 2 3 0 0 0 1\n1 2", "promises 1000000000000 points but holds 1");
  expect_refusal(header(1, 1, "ascii") + "1 2 3 0 0 0 1\n1 2 3 0 0 0 1\n", "line 11: follows the 1 points");
  expect_refusal(header(2, 1, "ascii") + "1 2 3\n1 2 3 0 0 0 1\n", "line 10: has 3 values");
  expect_refusal(header(200'000'000, 1, "binary_compressed") + bytes_of(2U, 4'200'000'000U, "\0"), "does not expand");
  expect_refusal(header(1, 1, "zipped"), "DATA is \"zipped\"");
  expect_refusal("FIELDS x y\nSIZE 4 4\nTYPE F F\nPOINTS 0\nDATA ascii\n", "no fields x, y and z");
  expect_refusal("FIELDS x y z\nSIZE 4 4 3\nTYPE F F F\nPOINTS 0\nDATA ascii\n", "\"z\" an impossible");
  expect_refusal("FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nWIDTH 2\nPOINTS 3\nDATA ascii\n", "WIDTH times HEIGHT");
  EXPECT_THAT(read(header(0, 1, "binary")).facts.notes, has_note("empty"));
}

TEST(Pcd, WrittenPointsReturnWithDoublesOnlyWhereNeeded) {
  const ScratchFolder folder;
  for (unsigned seed = 0; seed < 6; ++seed) {
    const bool far = seed % 2 == 1;
    Points points = random_points(seed, seed < 2 ? 70'000 : 100, {far ? 5e6 + 0.3 : 0, 0, 0});
    if (seed >= 4) points = {.positions = points.positions};
    const std::vector<std::string> notes = write_points(make_pcd_writer, folder / "out.pcd", points);
    EXPECT_EQ(testing::Value(notes, has_note("float64")), far);
    const Points got = collect(read_pcd, folder / "out.pcd").points;
    EXPECT_LE(largest_difference(got.positions, points.positions), far ? 0 : 2e-6);
    EXPECT_TRUE(got.colors == points.colors && got.intensities == points.intensities);
    EXPECT_TRUE(got.classes == points.classes && got.normals == points.normals);
  }
}

TEST(Lzf, CopiesMayOverlapButNotLeaveTheOutput) {
  const auto expand = [](const std::string& packed, std::size_t size) {
    const auto bytes = expand_lzf(std::as_bytes(std::span(packed)), size);
    return bytes ? std::string(as_text(*bytes)) : "refused";
  };
  EXPECT_EQ(expand("\1ab\x60\1"s, 7), "abababa");
  EXPECT_EQ(expand("\0a\xE0\3\0"s, 13), std::string(13, 'a'));
  EXPECT_EQ(expand("\1ab\x60\2"s, 7), "refused");
  EXPECT_EQ(expand("\1ab\x60\1"s, 6), "refused");
  EXPECT_EQ(expand("\1ab\x60\1"s, 8), "refused");
  EXPECT_EQ(expand("\1ab\x60"s, 7), "refused");
}

}  // namespace
}  // namespace scanlight::io
