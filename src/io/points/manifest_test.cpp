#include <map>

#include "io/common/text.h"
#include "io/points/colmap_points.h"
#include "io/points/e57.h"
#include "io/points/las.h"
#include "io/points/las_writer.h"
#include "io/points/pcd.h"
#include "io/points/ptx.h"
#include "io/points/sweep_bin.h"
#include "io/points/table_dialect.h"
#include "io/points/testing.h"
#include "io/points/xyz.h"

namespace scanlight::io {
namespace {

using namespace test;

struct Entry {
  std::filesystem::path path;
  decltype(&read_las) reader;
  std::int64_t count;
  Box3d bounds;  ///< In the file's units.
};

std::vector<Entry> point_files() {
  const std::map<std::string, decltype(&read_las)> readers = {
      {".las", read_las}, {".laz", read_las}, {".e57", read_e57},       {".pcd", read_pcd},
      {".pts", read_pts}, {".ptx", read_ptx}, {".bin", read_sweep_bin}, {".xyz", read_xyz}};
  const InputFile manifest(shared_path("data/MANIFEST.tsv"));
  LineReader lines(manifest);
  const auto corner = [&](std::string_view text) {
    const auto next = [&] { return parse_number(take_word(text)).value_or(0); };
    return Vec3d{next(), next(), next()};
  };
  std::vector<Entry> entries;
  Cells cells;
  while (const auto line = lines.next()) {
    Dialect{'\t'}.split(*line, cells);
    const std::filesystem::path path = shared_path("data") / cells.at(0);
    const bool is_colmap = path.filename() == "points3D.txt";
    if (!is_colmap && !readers.contains(path.extension())) continue;
    if (!is_colmap && !cells.at(4).starts_with("points")) continue;
    entries.push_back({path,
                       is_colmap ? read_colmap_points : readers.at(path.extension()),
                       lines.integer(cells.at(5)),
                       {corner(cells.at(6)), corner(cells.at(7))}});
  }
  return entries;
}

TEST(RealPointFiles, OpenWithTheirCountAndBounds) {
  SKIP_WITHOUT_SHARED_DATA();
  const std::vector<Entry> entries = point_files();
  EXPECT_GE(entries.size(), 46);
  for (Entry entry : entries) {
    SCOPED_TRACE(entry.path);
    const Collector read = collect(entry.reader, entry.path);
    if (entry.path.filename() == "tiny_spherical.e57") {
      // The manifest counts records, and every second one of these is flagged as a direction without a range.
      entry.count = 180;
      EXPECT_THAT(read.facts.notes, has_note("Dropped 180 records"));
    }
    if (entry.path.filename() == "test_epsg_4326.las") {
      // The manifest has degrees; these are its corners in UTM zone 17N.
      entry.bounds = {{289813.9591, 4320978.4901, 170.58}, {289822.6184, 4320978.7211, 170.76}};
    }
    const auto finite = [](const Double3& position) { return is_finite(to_vec(position)); };
    EXPECT_EQ(std::ranges::count_if(read.points.positions, finite), entry.count);
    if (entry.count == 0) continue;
    const Box3d bounds = bounds_of(read.points);
    const Vec3d unit = to_vec(read.facts.georeference.metres_per_unit);
    EXPECT_LT(max_component(abs(bounds.low - entry.bounds.low * unit)), 1e-4);
    EXPECT_LT(max_component(abs(bounds.high - entry.bounds.high * unit)), 1e-4);
  }
}

TEST(RealPointFiles, LasReturnsExactlyThroughLaz) {
  SKIP_WITHOUT_SHARED_DATA();
  const ScratchFolder folder;
  for (const Entry& entry : point_files()) {
    if (entry.reader != read_las) continue;
    SCOPED_TRACE(entry.path);
    const Collector first = collect(read_las, entry.path);
    if (!first.facts.georeference.grid) continue;
    write_points(make_las_writer, folder / "copy.laz", first.points, first.facts.georeference);
    const Collector second = collect(read_las, folder / "copy.laz");
    EXPECT_TRUE(second.facts.georeference == first.facts.georeference);
    EXPECT_TRUE(second.points.positions == first.points.positions);
    EXPECT_TRUE(second.points.colors == first.points.colors);
  }
}

TEST(RealPointFiles, OneSurveyHasTheSameAttributesInEveryFormat) {
  SKIP_WITHOUT_SHARED_DATA();
  const auto read = [](auto reader, const char* name) {
    return collect(reader, shared_path("data/points/formats") / name).points;
  };
  const Points plain = read(read_las, "1.2-with-color.las");
  EXPECT_EQ(plain.colors.at(0), (Rgb8{68, 77, 88}));
  EXPECT_EQ(read(read_ptx, "1.2-with-color.ptx").colors, plain.colors);
  for (const Points& other : {read(read_las, "simple.laz"), read(read_las, "extrabytes.las"),
                              read(read_las, "las_1.3_5.las"), read(read_pcd, "autzen_binary.pcd")}) {
    EXPECT_EQ(other.colors, plain.colors);
    EXPECT_EQ(other.intensities, plain.intensities);
    EXPECT_EQ(other.classes, plain.classes);
  }
}

TEST(RealPointFiles, StatedUnitsBecomeMetres) {
  SKIP_WITHOUT_SHARED_DATA();
  const auto units = [](const char* name) {
    return collect(read_las, shared_path("data/points") / name).facts.georeference.metres_per_unit;
  };
  const auto survey_foot = testing::DoubleNear(1200.0 / 3937, 1e-14);
  EXPECT_THAT(units("autzen_trim.laz"), testing::Each(0.3048));
  EXPECT_THAT(units("formats/las_1.4_6_evlr.las"), testing::Each(survey_foot));
  EXPECT_THAT(units("formats/paged_hierarchy.copc.laz"), testing::ElementsAre(1, 1, survey_foot));
}

TEST(RealPointFiles, TruncatedLazOfAnOldFormatIsCounted) {
  SKIP_WITHOUT_SHARED_DATA();
  const ScratchFolder folder;
  const auto cut = folder.write("cut.laz", InputFile(shared_path("data/points/autzen_trim.laz")).read(0, 400'000));
  EXPECT_THAT([&] { collect(read_las, cut); },
              testing::ThrowsMessage<Error>(testing::ContainsRegex("promises 110000 points but holds [67]....\\.")));
}

}  // namespace
}  // namespace scanlight::io
