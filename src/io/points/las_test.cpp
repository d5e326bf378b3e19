#include "io/points/las.h"

#include <tbb/global_control.h>

#include "io/points/las_writer.h"
#include "io/points/testing.h"

namespace scanlight::io {
namespace {

using namespace test;
using testing::ElementsAre;
using testing::IsEmpty;

class Las : public testing::Test {
 protected:
  Collector read(std::span<const std::byte> bytes, const ReadOptions& options = {}) const {
    return collect(read_las, folder.write("Relevé nº 1.LAS", bytes), options);
  }
  Bytes written(const char* name, const Points& points, const Georeference& georeference = {}) const {
    write_points(make_las_writer, folder / name, points, georeference);
    return InputFile(folder / name).read_all();
  }
  void expect_refusal(std::span<const std::byte> bytes, const std::string& words) const {
    EXPECT_THAT([&] { read(bytes); }, fails_with(words));
  }

  ScratchFolder folder;
};

TEST_F(Las, ReadsEveryFormatWithUndeclaredExtraBytesAndNoBounds) {
  for (std::uint8_t format = 0; format <= 10; ++format) {
    SCOPED_TRACE(int{format});
    const LasFile file{.minor_version = static_cast<std::uint8_t>(std::min<int>(format, 4)),
                       .format = format,
                       .extra_bytes = 5,
                       .grid = {{0.25, 0.5, 0.125}, {5e6, -3e5, 10}},
                       .points = {{{1, 2, 3}, {256, 512, 65535}}, {{INT32_MIN, INT32_MAX, 0}, {255, 257, 65280}}}};
    const Collector got = read(file.bytes());
    EXPECT_THAT(got.points.positions, ElementsAre(Double3{5e6 + 0.25, -3e5 + 1, 10.375},
                                                  Double3{5e6 + INT32_MIN * 0.25, -3e5 + INT32_MAX * 0.5, 10}));
    const std::vector<Rgb8> colors = {{1, 2, 255}, {0, 1, 255}};
    EXPECT_EQ(got.points.colors, las::kPointFormats[format].has_color() ? colors : std::vector<Rgb8>{});
    EXPECT_THAT(got.points.intensities, ElementsAre(7, 7));
    EXPECT_THAT(got.points.classes, ElementsAre(2, 2));
    EXPECT_EQ(got.facts.georeference.grid, file.grid);
    EXPECT_EQ(got.facts.stated_up, Axis::z);
    EXPECT_THAT(got.facts.notes, IsEmpty());
  }
}

TEST_F(Las, EightBitColourIsReportedAndCanBeOverridden) {
  const Bytes bytes = LasFile{.points = {{{}, {255, 128, 1}}}}.bytes();
  EXPECT_THAT(read(bytes).points.colors, ElementsAre(Rgb8{255, 128, 1}));
  EXPECT_THAT(read(bytes).facts.notes, has_note("8-bit"));
  EXPECT_THAT(read(bytes, {.color_bits = 16}).points.colors, ElementsAre(Rgb8{0, 0, 0}));
  EXPECT_THAT(read(LasFile{}.bytes(), {.color_bits = 8}).points.colors, ElementsAre(Rgb8{255, 255, 255}));
}

TEST_F(Las, TheLastPointDecidesTheColourOfTheFirst) {
  // The larger file is too large to be held while it is measured.
  for (const std::size_t count : {100'000, 1'200'000}) {
    LasFile file{.format = 2, .points = std::vector<LasFile::Point>(count, {{}, {200, 0, 0}})};
    EXPECT_TRUE(read(file.bytes()).points.colors == std::vector<Rgb8>(count, {200, 0, 0}));
    file.points.back().color = {0, 0, 65535};
    std::vector<Rgb8> expected(count);
    expected.back() = {0, 0, 255};
    EXPECT_TRUE(read(file.bytes()).points.colors == expected);
  }
}

TEST_F(Las, ColourThatIsAllZeroIsLeftOut) {
  const Collector got = read(LasFile{.points = {{{1, 2, 3}, {}}}}.bytes());
  EXPECT_THAT(got.points.colors, IsEmpty());
  EXPECT_THAT(got.facts.notes, has_note("Every colour is zero"));
}

TEST_F(Las, AFileWithoutPointsIsSaidToBeEmpty) {
  for (const Bytes& bytes : {LasFile{.points = {}}.bytes(), written("none.laz", {})}) {
    EXPECT_THAT(read(bytes).points.positions, IsEmpty());
    EXPECT_THAT(read(bytes).facts.notes, has_note("empty"));
  }
  expect_refusal({}, "is empty");
}

TEST_F(Las, TruncationNamesThePointsPromisedAndFound) {
  const Points points = random_points(1, 120'000);
  const Bytes plain = written("whole.las", points);
  expect_refusal(std::span(plain).first(plain.size() - 36 * 20'000 + 1), "promises 120000 points but holds 100000");
  const Bytes packed = written("whole.laz", points);
  expect_refusal(std::span(packed).first(packed.size() / 2), "promises 120000 points but holds 50000");
  expect_refusal(std::span(packed).first(packed.size() - 12), "without their chunk table");
  expect_refusal(std::span(plain).first(100), "cut short");
}

TEST_F(Las, AbsurdHeadersAreRefused) {
  for (const char* name : {"whole.las", "whole.laz"}) {
    const Bytes whole = written(name, random_points(2, 100));
    const auto with = [&](auto slot, decltype(slot.get(nullptr)) value) {
      Bytes changed = whole;
      slot.put(changed.data(), value);
      return changed;
    };
    expect_refusal(with(las::kCount, 1'000'000'000'000'000), "promises 1000000000000000 points");
    expect_refusal(with(las::kCount, 101), "promises 101 points");
    expect_refusal(with(las::kCount, 0), "counts no points");
    expect_refusal(with(las::kRecordBytes, 0), "needs 36 bytes");
    expect_refusal(with(las::kFormat, 11), "point format 11");
    expect_refusal(with(las::kScale, {1, 0, 1}), "y has scale 0");
    expect_refusal(with(las::kVersion, {2, 0}), "is LAS 2.0");
    expect_refusal(with(Slot<char>{0}, 'X'), "not a LAS or LAZ file");
  }
}

TEST_F(Las, PointsThatTheHeaderDoesNotCountAreReported) {
  Bytes bytes = written("whole.las", random_points(3, 100));
  las::kCount.put(bytes.data(), 60);
  EXPECT_THAT(read(bytes).facts.notes, has_note("40 more"));
}

// LAZ has no checksum, so damage can go unnoticed; it must never do worse than that.
TEST_F(Las, DamagedLazIsRefusedOrReadInFull) {
  const Bytes whole = written("whole.laz", random_points(4, 300));
  std::mt19937 random(4);
  int refused = 0;
  for (int trial = 0; trial < 300; ++trial) {
    Bytes bytes = whole;
    const std::size_t start = las::kPointOffset.get(bytes.data());
    std::fill_n(&bytes[start + random() % (trial < 100 ? 100 : bytes.size() - start - 4)], 4, std::byte{255});
    try {
      EXPECT_EQ(read(bytes).points.positions.size(), 300);
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 30);
}

TEST_F(Las, MillionsOfDuplicatesSurviveCompression) {
  const Points points{.positions = std::vector<Double3>(2'000'000, {1, 2, 3})};
  EXPECT_TRUE(read(written("same.laz", points)).points.positions == points.positions);
}

TEST_F(Las, PointsOnAGridReturnExactly) {
  const std::array<std::size_t, 6> counts = {1, 2, 777, 50'000, 50'001, 130'000};
  for (unsigned seed = 0; seed < 2 * counts.size(); ++seed) {
    SCOPED_TRACE(seed);
    const FileGrid grid{{0.001, 0.00025, 1.0 / (3 + seed)}, {5e6 + 0.123, -7e5 * seed, 0.5}};
    Points points = random_points(seed, counts[seed / 2], {}, seed % 3 == 0 ? 2e9 : 1000);
    if (seed % 3 == 1) points.colors.clear();
    for (Double3& position : points.positions) {
      for (int axis = 0; axis < 3; ++axis)
        position[axis] = std::rint(position[axis]) * grid.scale[axis] + grid.offset[axis];
    }
    const Collector got = read(written(seed % 2 == 0 ? "grid.las" : "grid.LAZ", points, {.grid = grid}));
    EXPECT_EQ(got.facts.georeference.grid, grid);
    EXPECT_TRUE(got.points.positions == points.positions);
    EXPECT_TRUE(got.points.colors == points.colors);
    EXPECT_TRUE(got.points.intensities == points.intensities);
    EXPECT_TRUE(got.points.classes == points.classes);
  }
}

TEST_F(Las, OtherPointsStayWithinHalfAReportedStepAndTheHeaderBoundsThem) {
  for (const auto& [reach_m, step_m] : {std::pair{0.1, 1e-7}, {500.0, 1e-4}, {3e6, 1e-2}}) {
    const Points points = random_points(5, 1000, {5e6 + 0.3, 4e5, 20}, reach_m);
    // A grid that cannot span the points is replaced.
    const Georeference too_fine{.grid = FileGrid{.scale = {1e-9, 1e-9, 1e-9}}};
    EXPECT_THAT(write_points(make_las_writer, folder / "free.laz", points, too_fine), has_note("rounded to steps"));
    const Bytes bytes = InputFile(folder / "free.laz").read_all();
    const Points got = read(bytes).points;
    EXPECT_LT(largest_difference(got.positions, points.positions), 0.51 * step_m);
    const auto [low, high] = bounds_of(got);
    EXPECT_THAT(las::kBounds.get(bytes.data()), ElementsAre(high.x, low.x, high.y, low.y, high.z, low.z));
  }
}

TEST_F(Las, TheBytesWrittenDoNotDependOnTheThreadCount) {
  const Points points = random_points(6, 160'000);
  const Bytes parallel = written("many.laz", points);
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  EXPECT_TRUE(written("one.laz", points) == parallel);
}

TEST_F(Las, AFailedWriteLeavesNoFile) {
  const Points points{.positions = {{0, 0, 0}, {NAN, 0, 0}}};
  EXPECT_THAT([&] { written("bad.laz", points); }, fails_with("cannot hold the point"));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

}  // namespace
}  // namespace scanlight::io
