#include "io/splats/sog.h"

#include <zip.h>

#include <map>

#include "base/fail.h"
#include "io/image/encode.h"
#include "io/splats/testing.h"

namespace scanlight::io {
namespace {

using namespace test;
using Files = std::map<std::string, std::string>;

/// Images are known by content, so PNG serves as well as WebP.
std::string row_of(std::vector<std::uint8_t> rgba, int width = 2) {
  rgba.resize(4 * width);
  return std::string(as_text(encode_png({rgba.data(), width, 1, 4, Sample::u8})));
}

/// Two splats of degree 1.
Files sog_files(int version) {
  const std::string means = R"("mins": [-1, 0, 0], "maxs": [1, 2, 3], "files": ["low", "high"])";
  const std::string codebook = R"("codebook": [-2, -1, 0, 0.5])";
  const std::string range = R"("mins": [-2, -2, -2, 0], "maxs": [253, 253, 253, 2])";
  return {
      {"meta.json",
       fmt::format(R"({{{}, "means": {{"shape": [2, 3], {}}}, "quats": {{"files": ["quats"]}},
                           "scales": {{{}, "files": ["scales"]}}, "sh0": {{{}, "files": ["sh0"]}},
                           "shN": {{{}, "files": ["palette", "labels"]}}}})",
                   version == 1 ? R"("asset": 0)" : R"("version": 2, "count": 2, "model": "antialiased")", means,
                   version == 1 ? range : codebook, version == 1 ? range : codebook,
                   version == 1 ? R"("mins": -2, "maxs": 253)" : R"("count": 2, "bands": 1, )" + codebook)},
      {"low", row_of({0, 255, 0, 255, 255, 0, 0, 255})},
      {"high", row_of({0, 255, 0, 255, 255, 0, 0, 255})},
      {"quats", row_of({255, 128, 128, 252, 128, 128, 128, 255})},
      {"scales", row_of({0, 1, 2, 255, 2, 2, 2, 255})},
      {"sh0", row_of({2, 1, 0, 255, 0, 0, 0, 0})},
      {"palette", row_of({0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0, 255, 0, 1, 2, 255, 1, 1, 1, 255, 2, 1, 0, 255}, 192)},
      {"labels", row_of({1, 0, 0, 255, 0, 0, 0, 255})}};
}

Files edited(Files files, std::string_view from, std::string_view to) {
  files["meta.json"].replace(files["meta.json"].find(from), from.size(), to);
  return files;
}

class Sog : public testing::Test {
 protected:
  std::filesystem::path write_folder(const Files& files, const std::filesystem::path& name = "part") {
    for (const auto& [file, bytes] : files) folder.write(name / file, bytes);
    return folder / name / "meta.json";
  }
  std::filesystem::path write_zip(const Files& files, const std::string& prefix = "") {
    const std::filesystem::path path = folder / "bundle.sog";
    zip_t* archive = zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
    for (const auto& [name, bytes] : files) {
      zip_file_add(archive, (prefix + name).c_str(), zip_source_buffer(archive, bytes.data(), bytes.size(), 0), 0);
    }
    zip_close(archive);
    return path;
  }
  Collector read_index(std::string_view tree, std::string_view environment = "null") {
    const auto text = fmt::format(R"({{"filenames": ["part/meta.json", "absent"], "environment": {}, "tree": {}}})",
                                  environment, tree);
    return collect(read_sog, folder.write("lod-meta.json", text));
  }

  ScratchFolder folder;
};

TEST_F(Sog, BothVersionsGiveTheSameValuesZippedOrNot) {
  for (const int version : {1, 2}) {
    const Files files = sog_files(version);
    for (const Splats& splats :
         {collect(read_sog, write_folder(files)).splats, collect(read_sog, write_zip(files)).splats,
          collect(read_sog, write_zip(files, "inner/")).splats}) {
      ASSERT_EQ(splats.sh.size(), 8);
      EXPECT_THAT(splats.positions[0], is_near(Double3{-std::expm1(1), std::expm1(2), 0}));
      EXPECT_THAT(splats.scales[0], is_near(Double3{std::exp(-2), std::exp(-1), 1}));
      EXPECT_THAT(splats.rotations[0], is_near(Float4{0.707F, 0.707F, 0, 0}, 0.004));
      EXPECT_THAT(splats.rotations[1], is_near(Float4{0, 0, 0, 1}, 0.004));
      EXPECT_THAT(splats.opacities, is_near(version == 1 ? Float2{0.880797F, 0.5F} : Float2{1, 0}));
      EXPECT_EQ(splats.sh[0], (Float3{0, -1, -2}));
      EXPECT_EQ(splats.sh[1], (Float3{-2, -1, 0}));
      EXPECT_EQ(splats.sh[3], (Float3{0, -1, -2}));
      EXPECT_EQ(splats.antialiased, version == 2);
    }
  }
}

TEST_F(Sog, AnIndexGivesTheFinestLevelAndTheEnvironmentInOneDegree) {
  write_folder(sog_files(2));
  write_folder(edited(sog_files(2), "shN", "unused"), "sky");
  const Splats splats = read_index(R"({"children": [{"lods": {"0": {"file": 0, "offset": 1, "count": 1},
                                                              "1": {"file": 1, "offset": 0, "count": 9}}}]})",
                                   R"("sky/meta.json")")
                            .splats;
  EXPECT_THAT(splats.opacities, testing::ElementsAre(0, 1, 0));
  ASSERT_EQ(splats.sh.size(), 12);
  EXPECT_EQ(splats.sh[5], Float3{});
  EXPECT_THAT([&] { read_index(R"({"lods": {"0": {"file": 0, "offset": 1, "count": 2}}})"); },
              fails_with("has 2 splats, but its index asks for 3"));
  EXPECT_THAT([&] { read_index(R"({"lods": {"0": {"file": 1, "offset": 0, "count": 1}}})"); },
              fails_with("needs \"absent\""));
}

TEST_F(Sog, APaletteEntryThatDoesNotExistIsReported) {
  Files files = sog_files(2);
  files["labels"] = row_of({0, 9, 0, 255});
  EXPECT_THAT(collect(read_sog, write_folder(files)).facts.notes, has_note("1 splats have an invalid"));
}

TEST_F(Sog, FaultsInTheDescriptionAreNamed) {
  const std::string faults[][3] = {{"\"version\": 2", "\"version\": 3", "unknown version 3"},
                                   {"\"count\": 2", "\"count\": 3", "has 2 pixels for 3 splats"},
                                   {"\"count\": 2", "\"count\": 4000000000", "over the limit"},
                                   {"\"count\": 2", "\"count\": -2", "/count is not a whole number"},
                                   {"\"bands\": 1", "\"bands\": 2", "does not fit its SH degree"},
                                   {"[1, 2, 3]", "[1, 2]", "/means/maxs has 2 items"},
                                   {"\"low\"", "\"lost\"", "has no \"lost\" in its archive"},
                                   {"{", "", "no valid SOG description"}};
  for (const auto& [from, to, message] : faults) {
    const auto path = write_zip(edited(sog_files(2), from, to));
    EXPECT_THAT([&] { collect(read_sog, path); }, fails_with(message));
  }
}

TEST_F(Sog, DamagedArchivesAreRefused) {
  const std::string whole(as_text(InputFile(write_zip(sog_files(2))).read_all()));
  const auto read = [&](std::string_view bytes) { collect(read_sog, folder.write("bad.sog", bytes)); };
  const auto with_first_entry = [&](std::size_t offset, std::uint32_t value) {
    return std::string(whole).replace(whole.find("PK\1\2") + offset, 4, bytes_of(value));
  };
  EXPECT_THAT([&] { read(""); }, fails_with("bad.sog: is empty"));
  EXPECT_THAT([&] { read(whole.substr(0, whole.size() / 2)); }, fails_with("incomplete zip archive"));
  EXPECT_THAT([&] { read(with_first_entry(16, 1234)); }, fails_with("\"high\" in its archive is damaged"));
  EXPECT_THAT([&] { read(with_first_entry(24, 4'000'000'000)); }, fails_with("over the limit of 256 MiB"));
}

}  // namespace
}  // namespace scanlight::io
