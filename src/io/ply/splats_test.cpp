#include "io/ply/ply_writer.h"
#include "io/ply/testing.h"

namespace scanlight::io {
namespace {

using namespace test;
using testing::ElementsAre;

class PlySplats : public PlyTest {
 protected:
  static std::string higher_sh(const char* type, int count) {
    std::string lines;
    for (int i = 0; i < count; ++i) lines += properties(type, fmt::format("f_rest_{}", i));
    return lines;
  }

  const std::string splat =
      vertices(1) + properties("float", "rot_0 rot_1 rot_2 rot_3 scale_0 scale_1 scale_2 opacity f_dc_0 f_dc_1 f_dc_2");
};

TEST_F(PlySplats, LogarithmsAndLogitsAreUndoneAndShIsStoredByChannel) {
  const Collector result =
      read_text(splat + higher_sh("float", 9), "1 2 3  4 3 2 1  0 1 -1  0  7 8 9  1 2 3 4 5 6 7 8 9");
  EXPECT_EQ(result.facts.kind, Kind::splats);
  expect_near(result.splats,
              {{{1, 2, 3}},
               {{1, std::exp(1.0F), std::exp(-1.0F)}},
               {{4, 3, 2, 1}},
               {0.5F},
               {{7, 8, 9}, {1, 4, 7}, {2, 5, 8}, {3, 6, 9}},
               1},
              {.shape = 1e-6});
}

TEST_F(PlySplats, InfinitiesAreValidAndANanPositionIsPassedOnForTheReceiverToCount) {
  Splats splats = read_text(splat, "nan 0 0  1 0 0 0  -inf 0 0  inf  0 0 0").splats;
  EXPECT_TRUE(std::isnan(splats.positions.at(0)[0]));
  EXPECT_THAT(splats.scales, ElementsAre(Float3{0, 1, 1}));
  EXPECT_THAT(splats.opacities, ElementsAre(1));
  splats = read_text(splat, "0 0 0  1 0 0 0  -inf 0 0  -inf  0 0 0").splats;
  EXPECT_THAT(splats.opacities, ElementsAre(0));
  write_splats(make_ply_splat_writer, out, splats);
  expect_near(collect(read_ply, out).splats, splats, {});
}

TEST_F(PlySplats, TheAntialiasedCommentIsHonoured) {
  const auto is_antialiased = [&](const std::string& comment) {
    return read_text(comment + splat, "0 0 0 1 0 0 0 0 0 0 0 0 0 0").splats.antialiased;
  };
  EXPECT_FALSE(is_antialiased(""));
  EXPECT_FALSE(is_antialiased("comment antialiased 0\n"));
  EXPECT_FALSE(is_antialiased("comment SplatRenderMode: default\n"));
  EXPECT_TRUE(is_antialiased("comment antialiased 1\n"));
  EXPECT_TRUE(is_antialiased("comment SplatRenderMode: mip\n"));
}

TEST_F(PlySplats, FlatSplatsWithByteColours) {
  const Collector result =
      read_text(vertices(1) + properties("float", "rot_0 rot_1 rot_2 rot_3 scale_0 scale_1 opacity") +
                    properties("uchar", "red green blue"),
                "0 0 0  1 0 0 0  0 0  0  255 0 255");
  EXPECT_THAT(result.splats.scales, ElementsAre(Float3{1, 1, 0}));
  EXPECT_THAT(result.splats.sh.at(0), is_near(Float3{1.772454F, -1.772454F, 1.772454F}));
  EXPECT_THAT(result.facts.notes, has_note("2DGS"));
}

TEST_F(PlySplats, BothCompressedLayouts) {
  const std::string bounds = properties(
      "float",
      "min_x min_y min_z max_x max_y max_z min_scale_x min_scale_y min_scale_z max_scale_x max_scale_y max_scale_z");
  const std::string packed =
      "element vertex 1\n" + properties("uint", "packed_position packed_rotation packed_scale packed_color");
  const std::string chunk = "1 2 3 4 5 6  -1 -1 -1 0 0 0 ";
  const std::string words = fmt::format("\n{} {} {} {}\n", 2047U << 21 | 2047, 3U << 30 | 512 << 20 | 512 << 10 | 512,
                                        1023 << 11, 0xFF00FF33);
  const float half = 0.5F / kShConstant;
  Splats expected{{{4, 2, 6}}, {{std::exp(-1.0F), 1, std::exp(-1.0F)}}, {{0, 0, 0, 1}}, {0.2F}, {{half, -half, half}}};
  const SplatTolerance tolerance{.shape = 0.003, .sh = 1e-6};
  expect_near(read_text("element chunk 1\n" + bounds + packed, chunk + words).splats, expected, tolerance);

  const std::string newer = "element chunk 1\n" + bounds + properties("float", "min_r min_g min_b max_r max_g max_b") +
                            packed + "element sh 1\n" + higher_sh("uchar", 9);
  expected.sh = {{3 * half, 0, half}, {-4, 4, 1.0F / 64}, {-4, -4, -4}, {4, 4, 4}};
  expect_near(read_text(newer, chunk + "0 0.5 0 2 1 1" + words + "0 0 255 255 0 255 128 0 255").splats, expected,
              tolerance);
  EXPECT_THAT([&] { read_text(packed, words); }, fails_with("lacks a chunk"));
}

TEST_F(PlySplats, IncompleteSplatsAreNotTakenForPoints) {
  EXPECT_THAT([&] { read_text(vertices(1) + properties("float", "f_dc_0 scale_0"), "0 0 0 0 0"); },
              fails_with("no property rot_0"));
  EXPECT_THAT([&] { read_text(splat + higher_sh("float", 10), ""); }, fails_with("has 10 f_rest properties"));
}

TEST_F(PlySplats, RoundTripWithDoublesOnlyFarFromTheOrigin) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    const bool is_far = seed >= 4;
    const Splats splats =
        random_splats(seed, seed == 5 ? 20000 : 50, static_cast<int>(seed % 4), {0, is_far ? 5e6 + 0.123 : 0, 0}, 1000);
    write_splats(make_ply_splat_writer, out, splats);
    EXPECT_THAT(as_text(InputFile(out).read(0, 120)), testing::HasSubstr(is_far ? "double x" : "float x"));
    expect_near(collect(read_ply, out).splats, splats,
                {.position_m = is_far ? 0 : 4e-5, .shape = 1e-6, .opacity = 1e-7});
  }
}

}  // namespace
}  // namespace scanlight::io
