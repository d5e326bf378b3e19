#include "io/splats/spz.h"

#include <zstd.h>

#include "io/splats/spz_layout.h"
#include "io/splats/spz_writer.h"
#include "io/splats/testing.h"

namespace scanlight::io {
namespace {

using namespace test;
using namespace std::string_literals;

/// Half a step of each attribute; that of the colour is the coarser of the two for SH.
constexpr SplatTolerance kQuantization{.position_m = 0x1p-13, .shape = 0.07, .opacity = 0.002, .sh = 0.0131};

/// One splat of degree 1 at (1, 2, -3), turned by 90 degrees about x. Versions 1 to 3 are left uncompressed.
std::string one_splat(std::uint32_t version, const std::string& extensions = "", std::uint8_t sh_degree = 1) {
  const std::string columns[] = {version == 1 ? "\0\x3C\0\x40\0\xC2"s : "\0\x10\0\0\x20\0\0\xD0\xFF"s,
                                 "\xFF",
                                 "\0\x80\xFF"s,
                                 "\xA0\x90\x80",
                                 version < 3 ? "\xDA\x80\x80" : bytes_of(3U << 30 | 511U << 20),
                                 "\xC0\x80\x40" + std::string(3 * sh_coefficient_count(sh_degree) - 6, '\xA0')};
  const std::uint8_t flags = extensions.empty() ? 0 : spz::Header::kHasExtensions;
  std::string file = bytes_of(spz::Header{.version = version,
                                          .count = 1,
                                          .sh_degree = sh_degree,
                                          .fractional_bits = 12,
                                          .flags = flags,
                                          .stream_count = 6});
  if (version == 4) file += bytes_of(std::array<std::uint32_t, 4>{32 + std::uint32_t(extensions.size())}) + extensions;
  std::string data;
  for (const std::string& column : columns) {
    std::string packed(ZSTD_compressBound(column.size()), 0);
    packed.resize(ZSTD_compress(packed.data(), packed.size(), column.data(), column.size(), 1));
    if (version == 4) file += bytes_of(std::uint64_t{packed.size()}, std::uint64_t{column.size()});
    data += version == 4 ? packed : column;
  }
  return file + data + (version == 4 ? "" : extensions);
}

class Spz : public testing::Test {
 protected:
  Collector read(std::string_view bytes) { return collect(read_spz, folder.write("in.spz", bytes)); }

  ScratchFolder folder;
  std::filesystem::path out = folder / "out.spz";
};

TEST_F(Spz, EveryVersionIsReadIntoTheAxesOfPly) {
  const Splats expected{
      .positions = {{1, -2, 3}},
      .scales = {{1, std::exp(-2.0F), std::exp(-1.0F)}},
      .rotations = {{1, 0, 0, 0}},
      .opacities = {1},
      .sh = {{-3.3333F, 0.0131F, 3.3333F}, {-0.5F, 0, 0.5F}, {-0.25F, -0.25F, -0.25F}, {0.25F, 0.25F, 0.25F}},
      .sh_degree = 1};
  for (const std::uint32_t version : {1, 2, 3, 4}) {
    SCOPED_TRACE(version);
    expect_near(read(one_splat(version)).splats, expected, {.shape = 0.02, .sh = 1e-4});
  }
}

TEST_F(Spz, EmbeddedDataKeepsItsStoredAxes) {
  const std::string bytes = one_splat(3);
  const Splats splats = decode_spz(std::as_bytes(std::span(bytes)), "model.glb");
  EXPECT_EQ(splats.positions.at(0), (Double3{1, 2, -3}));
  EXPECT_THAT(splats.rotations[0], is_near(Float4{0.70711F, 0.70711F, 0, 0}, 1e-4));
  EXPECT_THAT([] { decode_spz({}, "model.glb"); }, fails_with("model.glb: is damaged"));
}

TEST_F(Spz, StatedAxesAreHonoured) {
  for (const std::uint32_t version : {3, 4}) {
    const auto position = [&](std::uint32_t axes) {
      return read(one_splat(version, bytes_of(7U, 0U, 0xADBE0003U, 4U, axes))).splats.positions.at(0);
    };
    EXPECT_EQ(position(6), (Double3{1, 2, -3})) << "right, down, forward";
    EXPECT_EQ(position(7), (Double3{-1, -2, -3})) << "left, up, forward";
    EXPECT_EQ(position(12), (Double3{1, 3, 2})) << "right, forward, up";
  }
}

TEST_F(Spz, TheFourthBandIsDroppedAndReported) {
  const Collector result = read(one_splat(4, "", 4));
  EXPECT_EQ(result.splats.sh.size(), 16);
  EXPECT_THAT(result.facts.notes, has_note("degree 4 was cut"));
}

TEST_F(Spz, RoundTripsWithinItsQuantization) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    const Splats splats = random_splats(seed, seed == 7 ? 20000 : 37 * seed, static_cast<int>(seed % 4));
    EXPECT_THAT(write_splats(make_spz_writer, out, splats), testing::IsEmpty());
    expect_near(collect(read_spz, out).splats, splats, kQuantization);
  }
}

TEST_F(Spz, FarSplatsNeverWrap) {
  for (const double x : {2047.9999, -3000.0, 32000.0}) {
    const Splats splats = random_splats(0, 1, 0, {x, 0, 0}, 0);
    EXPECT_THAT(write_splats(make_spz_writer, out, splats), has_note("beyond 2,048 m"));
    EXPECT_LE(largest_difference(collect(read_spz, out).splats.positions, splats.positions), 0.002);
  }
  std::filesystem::remove(out);
  const Splats survey = random_splats(0, 1, 0, {5e6, 0, 0}, 0);
  EXPECT_THAT([&] { write_splats(make_spz_writer, out, survey); }, fails_with("cannot hold a splat 5e+06 m"));
  EXPECT_THAT([&] { make_spz_writer(out, {.count = 1})->add(survey); }, fails_with("cannot hold a splat"));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST_F(Spz, ClampedValuesAreReported) {
  Splats splats = random_splats(0, 3, 1);
  splats.scales[0][0] = 0;
  splats.sh[1][0] = splats.sh[5][0] = 2;
  EXPECT_THAT(write_splats(make_spz_writer, out, splats),
              testing::AllOf(has_note("1 splats were clamped to SPZ's sizes"), has_note("2 splats were clamped")));
}

TEST_F(Spz, EveryTruncationAndAFlippedBitAreNoticed) {
  write_splats(make_spz_writer, out, random_splats(0, 3, 1));
  std::string gzip(as_text(InputFile(out).read_all()));
  for (const std::string& whole : {gzip, one_splat(2), one_splat(4)}) {
    for (std::size_t size = 0; size < whole.size(); ++size) {
      ASSERT_THAT([&] { read(whole.substr(0, size)); }, fails_with(size == 0 ? "is empty" : "cut short")) << size;
    }
  }
  gzip[gzip.size() - 20] ^= 1;
  EXPECT_THAT([&] { read(gzip); }, fails_with("is damaged near byte"));
}

TEST_F(Spz, AbsurdHeadersAreRefused) {
  EXPECT_THAT([&] { read(one_splat(5)); }, fails_with("unknown version 5"));
  EXPECT_THAT([&] { read("not a file of splats"); }, fails_with("does not start as SPZ does"));
  for (const std::uint32_t version : {2, 4}) {
    EXPECT_THAT([&] { read(one_splat(version).replace(8, 4, bytes_of(4'000'000'000U))); },
                fails_with("over the limit"));
  }
}

}  // namespace
}  // namespace scanlight::io
