// Real files in PLY and in all the splat formats, which are compared with a PLY.
#include <map>
#include <ranges>

#include "io/ply/testing.h"
#include "io/points/table_dialect.h"
#include "io/splats/ksplat.h"
#include "io/splats/sog.h"
#include "io/splats/splat.h"
#include "io/splats/spz.h"

namespace scanlight::io {
namespace {

using namespace test;

const auto& readers() {
  static const std::map<std::string, decltype(&read_ply)> by_extension = {
      {".ply", read_ply}, {".sog", read_sog},     {".json", read_sog},
      {".spz", read_spz}, {".splat", read_splat}, {".ksplat", read_ksplat}};
  return by_extension;
}

Collector read_shared(const std::filesystem::path& name) {
  return collect(readers().at(name.extension()), shared_path("data") / name);
}

TEST(RealPlyAndSplatFiles, OpenWithTheirCountBoundsAndDegree) {
  SKIP_WITHOUT_SHARED_DATA();
  const InputFile manifest(shared_path("data/MANIFEST.tsv"));
  LineReader lines(manifest);
  int checked = 0;
  for (Cells cells; const auto line = lines.next();) {
    Dialect{'\t'}.split(*line, cells);
    const std::filesystem::path name = cells.at(0);
    const bool is_splats = cells.at(4).starts_with("splats");
    if (name.extension() != ".ply" && !(is_splats && readers().contains(name.extension()))) continue;
    SCOPED_TRACE(name);
    const Collector read = read_shared(name);
    const Points centres = is_splats ? Points{read.splats.positions} : read.points;
    EXPECT_EQ(centres.positions.size(), lines.integer(cells.at(5)));
    for (int axis = 0; axis < 3; ++axis) {
      EXPECT_NEAR(bounds_of(centres).low[axis], lines.number(take_word(cells.at(6))), 1e-4);
      EXPECT_NEAR(bounds_of(centres).high[axis], lines.number(take_word(cells.at(7))), 1e-4);
    }
    EXPECT_EQ(cells.at(8).starts_with(fmt::format("SH degree {}", read.splats.sh_degree)), is_splats);
    EXPECT_EQ(read.splats.antialiased, cells[4].find("antialiased") != std::string_view::npos);
    ++checked;
  }
  EXPECT_GE(checked, 19);
}

TEST(RealPlyAndSplatFiles, OneSurveyIsTheSameInAllThreeEncodings) {
  SKIP_WITHOUT_SHARED_DATA();
  const Points little = read_shared("points/formats/b9_le.ply").points;
  for (const char* name : {"points/formats/b9_be.ply", "points/formats/b9_ascii.ply"}) {
    const Points other = read_shared(name).points;
    ASSERT_GE(other.colors.size(), 5000);
    EXPECT_TRUE(std::equal(other.positions.begin(), other.positions.end(), little.positions.begin()));
    EXPECT_TRUE(std::equal(other.colors.begin(), other.colors.end(), little.colors.begin()));
  }
}

/// Root mean square differences from the nearest splat of the original, since several formats reorder them.
SplatTolerance typical_error(const Splats& found, const Splats& original) {
  const int kept = sh_coefficient_count(found.sh_degree);
  constexpr std::size_t kStride = 40;
  SplatTolerance sums;
  for (std::size_t i = 0; i < found.positions.size(); i += kStride) {
    const auto distance = [&](std::size_t j) {
      return length(to_vec(original.positions[j]) - to_vec(found.positions[i]));
    };
    // Size tells apart the few that share a position.
    const auto cost = [&](std::size_t j) {
      return distance(j) + 0.01 * length(to_vec(original.scales[j]) - to_vec(found.scales[i]));
    };
    const std::size_t j = std::ranges::min(std::views::iota(std::size_t{0}, original.positions.size()), {}, cost);
    sums.position_m += square(distance(j));
    sums.shape += square(relative_difference(covariance_of(original, j), covariance_of(found, i)));
    sums.opacity += square(found.opacities[i] - original.opacities[j]);
    for (int k = 0; k < kept; ++k) {
      sums.sh += square(length(to_vec(found.sh[i * kept + k]) - to_vec(original.sh[j * 16 + k]))) / (3 * kept);
    }
  }
  const auto root_mean = [&](double sum) { return std::sqrt(sum * kStride / found.positions.size()); };
  return {root_mean(sums.position_m), root_mean(sums.shape), root_mean(sums.opacity), root_mean(sums.sh)};
}

TEST(RealPlyAndSplatFiles, TheBalloonsAgreeUpToEachFormatsPrecision) {
  SKIP_WITHOUT_SHARED_DATA();
  const Splats original = read_shared("splats/formats/balloons.ply").splats;
  // The PLY was itself made from SPZ, whose grids it therefore lies on.
  const std::pair<std::string, SplatTolerance> formats[] = {{".compressed.ply", {1e-5, 0.002, 1e-5, 0.02}},
                                                            {".sog", {2e-6, 0.01, 0.002, 0.04}},
                                                            {".splat", {0, 0.01, 0.002, 0.02}},
                                                            {"_level0.ksplat", {0, 1e-6, 0.002, 0.02}},
                                                            {"_level2.ksplat", {5e-5, 0.001, 0.002, 0.01}},
                                                            {"_v3.spz", {0, 0.001, 1e-5, 1e-6}},
                                                            {"_v4.spz", {0, 0.001, 1e-5, 1e-6}}};
  for (const auto& [suffix, tolerance] : formats) {
    SCOPED_TRACE(suffix);
    const SplatTolerance error = typical_error(read_shared("splats/formats/balloons" + suffix).splats, original);
    EXPECT_LE(error.position_m, tolerance.position_m);
    EXPECT_LE(error.shape, tolerance.shape);
    EXPECT_LE(error.opacity, tolerance.opacity);
    EXPECT_LE(error.sh, tolerance.sh);
  }
}

}  // namespace
}  // namespace scanlight::io
