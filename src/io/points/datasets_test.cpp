// The layouts in which data sets come: lidar sweeps, COLMAP models and Entwine tiles.
#include <fmt/ranges.h>
#include <zstd.h>

#include "io/points/colmap_points.h"
#include "io/points/crs.h"
#include "io/points/ept.h"
#include "io/points/las_writer.h"
#include "io/points/sweep_bin.h"
#include "io/points/testing.h"

namespace scanlight::io {
namespace {

using namespace test;

std::string sweep_bytes(Points& points, int fields) {
  std::string bytes;
  for (std::size_t i = 0; i < points.positions.size(); ++i) {
    const Vec3f position = cast<float>(to_vec(points.positions[i]));
    points.positions[i] = to_array(cast<double>(position));
    bytes += bytes_of(position, points.intensities[i] / 65535.0F) + std::string(4 * (fields - 4), 0);
  }
  return bytes;
}

TEST(SweepBin, TheNameOrTheUserGivesTheRecordSize) {
  const ScratchFolder folder;
  const std::vector<std::tuple<const char*, int, ReadOptions>> cases = {
      {"000001.bin", 4, {}}, {"LIDAR_TOP.PCD.BIN", 5, {}}, {"other.bin", 6, {.bin_fields = 6}}};
  for (const auto& [name, fields, options] : cases) {
    Points points = random_points(fields, 40'000);
    const Points got = collect(read_sweep_bin, folder.write(name, sweep_bytes(points, fields)), options).points;
    EXPECT_TRUE(got.positions == points.positions && got.intensities == points.intensities) << name;
  }
}

TEST(SweepBin, AWrongRecordSizeIsRefused) {
  const ScratchFolder folder;
  // The second file's size fits both layouts.
  for (const std::size_t count : {101, 100}) {
    Points points = random_points(1, count);
    const auto path = folder.write("five.bin", sweep_bytes(points, 5));
    EXPECT_THAT([&] { collect(read_sweep_bin, path); }, fails_with("--bin-fields"));
  }
}

TEST(ColmapPoints, BothFormsReturnExactlyAndNoticeTruncation) {
  const ScratchFolder folder;
  for (const std::uint64_t count : {10, 30'000}) {
    const Points points = random_points(count, count, {5e6, 0, 0});
    std::string text = fmt::format("# 3D point list\n# Number of points: {}, mean track length: 2\n", count);
    std::string binary = bytes_of(count);
    for (std::uint64_t i = 0; i < count; ++i) {
      text += fmt::format("{} {} {} 0.5 1 7 2 9\n", 3 * i, fmt::join(points.positions[i], " "),
                          fmt::join(points.colors[i], " "));
      binary += bytes_of(3 * i, points.positions[i], points.colors[i], 0.5, i % 5) + std::string(i % 5 * 8, 1);
    }
    for (const auto& [name, contents] : {std::pair{"points3D.txt", text}, {"points3D.bin", binary}}) {
      const Points got = collect(read_colmap_points, folder.write(name, contents)).points;
      EXPECT_TRUE(got.positions == points.positions && got.colors == points.colors) << name;
      // The text is cut within a track.
      const auto cut = folder.write(name, contents.substr(0, std::min(contents.find(" 2 9\n"), contents.size() / 2)));
      EXPECT_THAT([&] { collect(read_colmap_points, cut); }, fails_with(fmt::format("promises {} points", count)));
    }
  }
}

TEST(ColmapPoints, AStaleCountIsReported) {
  const ScratchFolder folder;
  const auto path = folder.write("points3D.txt", "# Number of points: 2\n1 0 0 0 9 9 9 0.5\n");
  EXPECT_THAT(collect(read_colmap_points, path).facts.notes, has_note("counts 2 points, but the file holds 1"));
}

/// Three tiles of 100 points, the last of them listed on a page of its own.
class Ept : public testing::Test {
 protected:
  std::filesystem::path build(const std::string& type, int promised = 300) {
    expected = {};
    for (const std::string key : {"0-0-0-0", "1-0-0-1", "2-0-1-2"}) {
      Points tile = random_points(key.back(), 100, {}, 1e5);
      std::string records;
      for (std::size_t i = 0; i < 100; ++i) {
        const Vec3i steps = cast<std::int32_t>(to_vec(tile.positions[i]));
        tile.positions[i] = to_array(cast<double>(steps) * to_vec(grid.scale) + to_vec(grid.offset));
        records +=
            bytes_of(steps, 0.5, tile.intensities[i], cast<std::uint16_t>(cast<int>(to_vec(tile.colors[i])) * 256));
      }
      std::string packed(ZSTD_compressBound(records.size()), 0);
      packed.resize(ZSTD_compress(packed.data(), packed.size(), records.data(), records.size(), 1));
      folder.write("ept-data/" + key + ".bin", records);
      folder.write("ept-data/" + key + ".zst", packed);
      write_points(make_las_writer, folder / ("ept-data/" + key + ".laz"), tile, {.grid = grid});
      expected.add(tile);
    }
    folder.write("ept-hierarchy/0-0-0-0.json", R"({"0-0-0-0": 100, "1-0-0-1": 100, "2-0-1-2": -1})");
    folder.write("ept-hierarchy/2-0-1-2.json", R"({"2-0-1-2": 100})");
    return folder.write("ept.json", fmt::format(R"({{"dataType": "{}", "points": {},)", type, promised) + R"(
      "hierarchyType": "json", "srs": {"authority": "EPSG", "horizontal": "32632"}, "schema": [
        {"name": "X", "type": "signed", "size": 4, "scale": 0.01, "offset": 500000},
        {"name": "Y", "type": "signed", "size": 4, "scale": 0.01, "offset": 5000000},
        {"name": "Z", "type": "signed", "size": 4, "scale": 0.001},
        {"name": "GpsTime", "type": "float", "size": 8}, {"name": "Intensity", "type": "unsigned", "size": 2},
        {"name": "Red", "type": "unsigned", "size": 2}, {"name": "Green", "type": "unsigned", "size": 2},
        {"name": "Blue", "type": "unsigned", "size": 2}]})");
  }

  ScratchFolder folder;
  FileGrid grid{{0.01, 0.01, 0.001}, {5e5, 5e6, 0}};
  Collector expected;
};

TEST_F(Ept, ReadsEveryTileInEveryEncoding) {
  for (const char* type : {"laszip", "binary", "zstandard"}) {
    SCOPED_TRACE(type);
    const Collector got = collect(read_ept, build(type));
    EXPECT_EQ(got.points.positions, expected.points.positions);
    EXPECT_EQ(got.points.colors, expected.points.colors);
    EXPECT_EQ(got.points.intensities, expected.points.intensities);
    EXPECT_EQ(got.facts.georeference.grid, grid);
    EXPECT_EQ(crs_name(got.facts.georeference.crs_wkt), "WGS 84 / UTM zone 32N");
  }
}

TEST_F(Ept, TilesOnAnotherGridLeaveNoGridToReport) {
  grid.scale[0] = 0.5;
  const Collector got = collect(read_ept, build("laszip"));
  EXPECT_EQ(got.points.positions, expected.points.positions);
  EXPECT_EQ(got.facts.georeference.grid, std::nullopt);
}

TEST_F(Ept, FaultsNameTheirFile) {
  EXPECT_THAT([&] { collect(read_ept, build("binary", 301)); }, fails_with("promises 301 points but holds 300"));
  const auto path = build("binary");
  const auto read = [&] { collect(read_ept, path); };
  folder.write("ept-data/2-0-1-2.bin", std::string(56, 0));
  EXPECT_THAT(read, fails_with("2-0-1-2.bin: holds 2 points where the hierarchy promises 100"));
  std::filesystem::remove(folder / "ept-data/1-0-0-1.bin");
  EXPECT_THAT(read, fails_with("1-0-0-1.bin: cannot be opened"));
  folder.write("ept-hierarchy/2-0-1-2.json", R"({"../0-0-0-0": 100})");
  EXPECT_THAT(read, fails_with("2-0-1-2.json: has an impossible name"));
  folder.write("ept.json", "{\"points\": ");
  EXPECT_THAT(read, fails_with("ept.json: is not the JSON"));
}

}  // namespace
}  // namespace scanlight::io
