#include "io/points/crs.h"

#include <map>

#include "io/points/las.h"
#include "io/points/las_writer.h"
#include "io/points/testing.h"

namespace scanlight::io {
namespace {

using namespace test;
using testing::DoubleNear;
using testing::ElementsAre;

constexpr double kSurveyFootM = 1200.0 / 3937;

/// A file with one point at `position` and the given GeoTIFF keys.
LasFile with_keys(const Double3& position, const std::map<int, int>& codes, const std::map<int, double>& numbers = {}) {
  using Entry = std::array<std::uint16_t, 4>;
  const auto entry = [](auto... values) { return bytes_of(Entry{static_cast<std::uint16_t>(values)...}); };
  std::string directory = entry(1, 1, 0, codes.size() + numbers.size());
  std::string doubles;
  for (const auto [key, code] : codes) directory += entry(key, 0, 1, code);
  for (const auto [key, number] : numbers) {
    directory += entry(key, 34736, 1, doubles.size() / sizeof(double));
    doubles += bytes_of(number);
  }
  return {.grid = {{1e-3, 1e-3, 1e-3}, position},
          .points = {{{}, {256, 256, 256}}},
          .vlrs = {{las::kGeoKeysVlr, directory}, {las::kGeoDoublesVlr, doubles}}};
}

LasFile with_wkt(const Double3& position, const std::string& wkt) {
  LasFile file = with_keys(position, {});
  file.vlrs = {{las::kWktVlr, wkt}};
  return file;
}

Collector read(const LasFile& file, const ReadOptions& options = {}) {
  const ScratchFolder folder;
  return collect(read_las, folder.write("placed.las", file.bytes()), options);
}

auto is_at(double x, double y, double z, double tolerance_m = 1e-3) {
  return ElementsAre(ElementsAre(DoubleNear(x, tolerance_m), DoubleNear(y, tolerance_m), DoubleNear(z, tolerance_m)));
}

TEST(Crs, UnitsBecomeMetresAndReturnOnWriting) {
  constexpr Double3 kAt = {1e6, 2e6, 3e3};
  LasFile wkt_and_keys = with_keys(kAt, {{4099, 9001}});
  wkt_and_keys.vlrs.emplace_back(las::kWktVlr, crs_wkt("EPSG:2992"));
  const std::vector<std::tuple<LasFile, double, double>> cases = {
      {with_keys(kAt, {{3072, 2992}}), 0.3048, 0.3048},
      {with_keys(kAt, {{3072, 2263}}), kSurveyFootM, kSurveyFootM},
      {with_keys(kAt, {{3072, 2263}, {4099, 9001}}), kSurveyFootM, 1},
      {with_keys(kAt, {{3072, 26910}, {4096, 6360}}), 1, kSurveyFootM},
      {with_keys(kAt, {{3072, 26910}, {4096, 5703}, {4099, 9002}}), 1, 0.3048},
      {with_keys(kAt, {{3072, 2991}, {3076, 9002}}), 0.3048, 0.3048},
      {with_keys(kAt, {{3076, 9003}}), kSurveyFootM, kSurveyFootM},
      {with_keys(kAt, {{3076, 9002}, {4099, 9001}}), 0.3048, 1},
      {with_keys(kAt, {{4099, 9002}}), 1, 0.3048},
      {with_wkt(kAt, crs_wkt("EPSG:2991+6360")), 1, kSurveyFootM},
      {wkt_and_keys, 0.3048, 1}};
  for (const auto& [file, across_m, height_m] : cases) {
    const Collector got = read(file);
    SCOPED_TRACE(got.facts.georeference.crs_wkt);
    EXPECT_THAT(got.points.positions, is_at(1e6 * across_m, 2e6 * across_m, 3e3 * height_m, 1e-6));
    EXPECT_THAT(got.facts.notes, has_note("Converted to metres"));
    const ScratchFolder folder;
    write_points(make_las_writer, folder / "copy.laz", got.points, got.facts.georeference);
    const Collector again = collect(read_las, folder / "copy.laz");
    EXPECT_TRUE(again.facts.georeference == got.facts.georeference);
    EXPECT_EQ(again.points.positions, got.points.positions);
  }
}

TEST(Crs, TheUsersUnitReplacesTheFiles) {
  EXPECT_THAT(read(with_keys({10, 20, 30}, {{3072, 2992}}), {.metres_per_unit = 2}).points.positions,
              is_at(20, 40, 60));
}

// On a zone's central meridian the northing is 0.9996 of the meridian's arc, which is 4,984,944.378 m at 45 degrees.
constexpr double kNorthingAt45M = 0.9996 * 4'984'944.378;

TEST(Crs, DegreesAreProjectedToTheirUtmZone) {
  const Collector north = read(with_keys({9, 45, 100}, {{1024, 2}, {2048, 4326}}));
  EXPECT_THAT(north.points.positions, is_at(500'000, kNorthingAt45M, 100));
  EXPECT_THAT(north.facts.notes, has_note("UTM zone 32N"));
  EXPECT_TRUE(same_crs(north.facts.georeference.crs_wkt, crs_wkt("EPSG:32632")));
  EXPECT_EQ(north.facts.georeference.grid, std::nullopt);

  const Collector south = read(with_wkt({-69, -45, 100}, crs_wkt("EPSG:4326+6360")));
  EXPECT_THAT(south.points.positions, is_at(500'000, 1e7 - kNorthingAt45M, 100 * kSurveyFootM));
  EXPECT_THAT(south.facts.notes, has_note("UTM zone 19S"));
}

TEST(Crs, ALabelThatCannotBeTrueIsIgnoredWithANote) {
  const Collector metres = read(with_keys({500'000, 4e6, 1}, {{1024, 2}, {2048, 4326}}));
  EXPECT_THAT(metres.points.positions, is_at(500'000, 4e6, 1));
  EXPECT_THAT(metres.facts.notes, has_note("is ignored"));
  EXPECT_EQ(metres.facts.georeference.crs_wkt, "");
  EXPECT_THAT(read(with_wkt({}, "PROJCS[\"broken")).facts.notes, has_note("cannot be understood"));
}

TEST(Crs, ReprojectsIntoTheRequestedSystem) {
  // Oregon's system has the same projection in feet and in metres.
  const Collector feet = read(with_keys({636'000, 849'000, 400}, {{3072, 2992}}), {.crs = "EPSG:2991"});
  EXPECT_THAT(feet.points.positions, is_at(636'000 * 0.3048, 849'000 * 0.3048, 400 * 0.3048));
  EXPECT_THAT(feet.facts.georeference.metres_per_unit, testing::Each(1));
  EXPECT_EQ(feet.facts.georeference.grid, std::nullopt);

  const Collector zone_33 = read(with_keys({9, 45, 5}, {{2048, 4326}}), {.crs = "EPSG:32633"});
  const LasFile in_zone_33 = with_keys(zone_33.points.positions.at(0), {{3072, 32633}});
  EXPECT_THAT(read(in_zone_33, {.crs = "EPSG:32632"}).points.positions, is_at(500'000, kNorthingAt45M, 5));

  const LasFile earth_centred =
      with_wkt({6'378'147 * std::cos(radians(3)), 6'378'147 * std::sin(radians(3)), 0}, crs_wkt("EPSG:4978"));
  EXPECT_THAT(read(earth_centred).facts.notes, has_note("Earth-centred"));
  EXPECT_THAT(read(earth_centred, {.crs = "EPSG:32631"}).points.positions, is_at(500'000, 0, 10));
}

TEST(Crs, TheSameSystemKeepsItsGrid) {
  const LasFile file = with_keys({500'000, 5e6, 5}, {{3072, 32632}});
  for (const std::string& name :
       {std::string("EPSG:32632"), crs_wkt("EPSG:32632"), std::string("+proj=utm +zone=32 +datum=WGS84")}) {
    EXPECT_TRUE(read(file, {.crs = name}).facts.georeference == read(file).facts.georeference) << name;
  }
}

TEST(Crs, ProjectionsSpelledOutInKeysAreUnderstood) {
  const LasFile utm = with_keys({500'000, kNorthingAt45M, 5}, {{1024, 1}, {2048, 4326}, {3072, 32767}, {3075, 1}},
                                {{3080, 9}, {3081, 0}, {3082, 500'000}, {3083, 0}, {3092, 0.9996}});
  EXPECT_TRUE(same_crs(read(utm).facts.georeference.crs_wkt, crs_wkt("EPSG:32632")));
  const LasFile lambert =
      with_keys({636'000, 849'000, 0}, {{1024, 1}, {2050, 6269}, {3075, 8}, {3076, 9002}},
                {{3078, 43}, {3079, 45.5}, {3084, -120.5}, {3085, 41.75}, {3086, 400'000 / 0.3048}, {3087, 0}});
  EXPECT_THAT(read(lambert, {.crs = "EPSG:2991"}).points.positions, is_at(636'000 * 0.3048, 849'000 * 0.3048, 0));
}

TEST(Crs, WhatCannotBeReprojectedIsRefusedByName) {
  const LasFile file = with_keys({500'000, 5e6, 5}, {{3072, 32632}});
  EXPECT_THAT([&] { read(file, {.crs = "EPSG:4326"}); }, fails_with("\"WGS 84\", which is not a known projected"));
  EXPECT_THAT([&] { read(file, {.crs = "EPSG:0"}); }, fails_with("EPSG:0"));
  EXPECT_THAT([&] { read(with_keys({}, {{3076, 9002}}), {.crs = "EPSG:32632"}); },
              fails_with("cannot be reprojected from unnamed to WGS 84 / UTM zone 32N"));
  EXPECT_THAT(read(LasFile{}, {.crs = "EPSG:32632"}).facts.notes, has_note("not reprojected"));
}

TEST(Crs, ComparesAndNamesSystems) {
  const auto same = [](const char* a, const char* b) { return same_crs(crs_wkt(a), crs_wkt(b)); };
  EXPECT_TRUE(same("EPSG:26910", "EPSG:26910+5703"));
  EXPECT_FALSE(same("EPSG:26910+5702", "EPSG:26910+5703"));
  EXPECT_FALSE(same("EPSG:32632", "EPSG:32633"));
  EXPECT_FALSE(same("EPSG:2991", "EPSG:2992"));
  EXPECT_FALSE(same("EPSG:32632", ""));
  EXPECT_EQ(crs_name(crs_wkt("EPSG:32632")), "WGS 84 / UTM zone 32N");
  EXPECT_EQ(crs_name(""), "unknown");
  EXPECT_EQ(crs_wkt("WGS"), "");
}

}  // namespace
}  // namespace scanlight::io
