#include "io/points/e57.h"

#include <E57Format.h>

#include <map>
#include <numbers>

#include "io/points/crs.h"
#include "io/points/testing.h"

namespace scanlight::io {
namespace {

using namespace test;
using testing::ElementsAre;

struct TestScan {
  std::map<std::string, std::vector<double>> fields;
  std::map<std::string, double> numbers;  ///< By their path in the scan's description.
};

std::filesystem::path write_e57(const ScratchFolder& folder, std::vector<TestScan> scans, const std::string& crs = "") {
  const std::filesystem::path path = folder / "scans.e57";
  e57::ImageFile image(path.string(), "w");
  image.extensionsAdd("", e57::VERSION_1_0_URI);
  image.extensionsAdd("nor", "urn:normals");
  image.root().set("coordinateMetadata", e57::StringNode(image, crs));
  e57::VectorNode list(image, true);
  image.root().set("data3D", list);
  for (TestScan& scan : scans) {
    e57::StructureNode node(image);
    list.append(node);
    for (const auto& [place, value] : scan.numbers) {
      e57::StructureNode parent = node;
      const std::filesystem::path steps = place;
      for (const auto& step : steps.parent_path()) {
        if (!parent.isDefined(step)) parent.set(step, e57::StructureNode(image));
        parent = e57::StructureNode(parent.get(step));
      }
      parent.set(steps.filename(), e57::FloatNode(image, value));
    }
    e57::StructureNode prototype(image);
    std::vector<e57::SourceDestBuffer> buffers;
    for (auto& [name, values] : scan.fields) {
      prototype.set(name, e57::FloatNode(image));
      buffers.emplace_back(image, name, values.data(), values.size());
    }
    e57::CompressedVectorNode records(image, prototype, e57::VectorNode(image, true));
    node.set("points", records);
    e57::CompressedVectorWriter writer = records.writer(buffers);
    writer.write(buffers.front().capacity());
    writer.close();
  }
  image.close();
  return path;
}

TestScan scan_of(const std::vector<Double3>& positions) {
  TestScan scan;
  for (const auto [x, y, z] : positions) {
    scan.fields["cartesianX"].push_back(x);
    scan.fields["cartesianY"].push_back(y);
    scan.fields["cartesianZ"].push_back(z);
  }
  return scan;
}

TEST(E57, EachPoseIsAppliedOnceAndInvalidPointsAreCounted) {
  TestScan turned = scan_of({{1, 2, 3}, {1, 0, 0}, {0, 0, 0}});
  turned.fields.insert({{"cartesianInvalidState", {0, 1, 2}},
                        {"nor:normalX", {1, 0, 0}},
                        {"nor:normalY", {0, 0, 0}},
                        {"nor:normalZ", {0, 0, 0}}});
  turned.numbers = {
      {"pose/rotation/w", std::sqrt(0.5)}, {"pose/rotation/z", std::sqrt(0.5)}, {"pose/translation/x", 5e6 + 0.125}};
  const TestScan spherical{{{"sphericalRange", {2}},
                            {"sphericalAzimuth", {std::numbers::pi / 2}},
                            {"sphericalElevation", {std::numbers::pi / 6}}},
                           {{"pose/translation/z", 10}}};
  const ScratchFolder folder;
  const Collector got = collect(read_e57, write_e57(folder, {turned, scan_of({{4, 5, 6}}), spherical}));
  EXPECT_LT(largest_difference(got.points.positions, {{5e6 - 1.875, 1, 3}, {4, 5, 6}, {0, std::numbers::sqrt3, 11}}),
            1e-8);
  EXPECT_THAT(got.points.normals, ElementsAre(ElementsAre(testing::FloatNear(0, 1e-7), 1, 0)));
  EXPECT_THAT(got.facts.notes, has_note("Dropped 2 records"));
  EXPECT_THAT(got.facts.notes, has_note("1 of the 3 scans have no pose"));
  EXPECT_EQ(got.facts.stated_up, Axis::z);
}

TEST(E57, LimitsBringScansToOneScale) {
  const auto with_limits = [](double high) {
    TestScan scan = scan_of({{0, 0, 0}});
    scan.fields["intensity"] = {0};
    scan.numbers = {{"intensityLimits/intensityMinimum", -high}, {"intensityLimits/intensityMaximum", 3 * high}};
    for (const std::string channel : {"colorRed", "colorGreen", "colorBlue"}) {
      scan.fields[channel] = {high / 5};
      scan.numbers["colorLimits/" + channel + "Maximum"] = high;
    }
    return scan;
  };
  const ScratchFolder folder;
  const Points got =
      collect(read_e57, write_e57(folder, {scan_of({{0, 0, 0}}), with_limits(1), with_limits(65535)})).points;
  EXPECT_THAT(got.colors, ElementsAre(Rgb8{51, 51, 51}, Rgb8{51, 51, 51}));
  EXPECT_THAT(got.intensities, ElementsAre(16384, 16384));
}

TEST(E57, SurveyPointsReturnExactlyWithTheirSystem) {
  const ScratchFolder folder;
  for (const std::size_t count : {1, 70'000}) {
    const Points points = random_points(count, count, {5e5, 5e6, 0});
    const Collector got = collect(read_e57, write_e57(folder, {scan_of(points.positions)}, "EPSG:32632"));
    EXPECT_TRUE(got.points.positions == points.positions);
    EXPECT_EQ(crs_name(got.facts.georeference.crs_wkt), "WGS 84 / UTM zone 32N");
  }
}

TEST(E57, DamageIsNamed) {
  const ScratchFolder folder;
  Bytes bytes = InputFile(write_e57(folder, {scan_of(random_points(1, 500).positions)})).read_all();
  const auto refusal = [&](std::span<const std::byte> contents) {
    return [path = folder.write("bad.e57", contents)] { collect(read_e57, path); };
  };
  EXPECT_THAT(refusal({}), fails_with("is empty"));
  EXPECT_THAT(refusal(std::span(bytes).subspan(1)), fails_with("not an E57 file"));
  EXPECT_THAT(refusal(std::span(bytes).first(5000)), fails_with("cut short"));
  bytes[3000] ^= std::byte{1};
  EXPECT_THAT(refusal(bytes), fails_with("checksum"));
}

}  // namespace
}  // namespace scanlight::io
