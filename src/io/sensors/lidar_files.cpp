#include "io/sensors/lidar_files.h"

#include <algorithm>
#include <set>

#include "base/file.h"
#include "io/common/text.h"
#include "io/sensors/document.h"
#include "io/sensors/number_table.h"
#include "math/axes.h"
#include "sensor/lidar_presets.h"

namespace scanlight::io {
namespace {

constexpr int kMostBeams = 4096;

/// Such a file gives angles alone, so the rates and ranges are those of the model that it fits.
Lidar like(std::string_view preset, std::vector<Beam> beams) {
  Lidar lidar = lidar_preset(preset).value_or(Lidar{});
  lidar.beams = std::move(beams);
  return lidar;
}

/// The ROS driver's file: radians and metres, with rings counted from the lowest beam.
Lidar read_velodyne(const Document& file) {
  std::vector<Beam> beams;
  std::set<int> ids;
  for (const Document& laser : file["lasers"].items()) {
    if (!ids.insert(laser["laser_id"].whole(0, kMostBeams - 1)).second)
      laser["laser_id"].fail("this laser_id is given twice.");
    const auto angle = [&](const Document& value) {
      if (abs(value.number()) > std::numbers::pi / 2)
        value.fail(fmt::format("{} is too large: these angles are in radians.", value.text()));
      return degrees(value.number());
    };
    Beam beam{angle(laser["vert_correction"]), angle(laser["rot_correction"])};
    // The offsets are to the left of the beam and above it, at right angles to it.
    const Vec3d offset_m{0, laser.number_or("horiz_offset_correction", 0),
                         laser.number_or("vert_offset_correction", 0)};
    if (length(offset_m) > 1) laser.fail("this laser's offsets are too large: they are in metres.");
    beam.origin = to_array(rotation_from_angles({0, -beam.elevation, beam.azimuth}) * offset_m);
    beams.push_back(beam);
  }
  if (const auto stated = file.find({"num_lasers"}); stated && stated->whole(1, kMostBeams) != std::ssize(beams))
    stated->fail(fmt::format("num_lasers is {}, but the file lists {}.", stated->text(), beams.size()));
  std::ranges::stable_sort(beams, {}, &Beam::elevation);
  const std::size_t count = beams.size();
  const bool staggered = std::ranges::any_of(beams, [](const Beam& beam) { return beam.azimuth != 0; });
  return like(count <= 16   ? "vlp16"
              : count <= 32 ? (staggered ? "vlp32c" : "hdl32")
              : count <= 64 ? "hdl64"
                            : "vls128",
              std::move(beams));
}

/// Degrees and millimetres, with rings counted from the top. The result is in Ouster's sensor frame.
Lidar read_ouster(const Document& file) {
  const auto group = [&](Document::Keys keys) { return file.find(keys).value_or(file); };
  const Document optics = group({"beam_intrinsics"});
  const std::vector<Document> altitudes = optics["beam_altitude_angles"].items(),
                              azimuths = optics["beam_azimuth_angles"].items();
  const Document format = group({"lidar_data_format", "data_format"});
  if (azimuths.size() != altitudes.size() ||
      format.number_or("pixels_per_column", altitudes.size()) != static_cast<double>(altitudes.size()))
    optics["beam_altitude_angles"].fail("these angles, beam_azimuth_angles and pixels_per_column differ in number.");

  Vec3d origin_mm{optics.number_or("lidar_origin_to_beam_origin_mm", 0), 0, 0};
  if (const auto transform = optics.find({"beam_to_lidar_transform"}))
    origin_mm = {transform->numbers(16)[3], 0, transform->numbers(16)[11]};
  if (const auto transform = group({"lidar_intrinsics"}).find({"lidar_to_sensor_transform"})) {
    // The half turn is why a sweep starts facing backward.
    const std::vector<double> m = transform->numbers(16);
    if (abs(m[0] + 1) + abs(m[5] + 1) + abs(m[10] - 1) + abs(m[3]) + abs(m[7]) > 1e-3)
      transform->fail("lidar_to_sensor_transform must be Ouster's half turn about z, with a shift along z.");
    origin_mm.z += m[11];
  }
  if (length(origin_mm) > 1000) optics.fail("the beams' origin is over a metre from the sensor's.");
  std::vector<Beam> beams;
  beams.reserve(altitudes.size());
  for (std::size_t i = 0; i < altitudes.size(); ++i)
    beams.push_back({altitudes[i].number(-90, 90), -azimuths[i].number(-360, 360), to_array(origin_mm / 1000.0)});

  const std::optional<Document> line = group({"sensor_info"}).find({"prod_line"});
  const std::string model = line ? line->text() : "";
  Lidar lidar = like(model.starts_with("OS-0")   ? "os0-128"
                     : model.starts_with("OS-2") ? "os2-128"
                                                 : "os1-128",
                     std::move(beams));
  if (const auto mode = group({"config_params"}).find({"lidar_mode"})) {
    const std::string text = mode->text();
    const std::size_t cross = text.find('x');
    const std::int64_t columns = parse_integer(text.substr(0, cross)).value_or(0),
                       rate = parse_integer(text.substr(cross + 1)).value_or(0);
    if (columns < 1 || columns > 65536 || rate < 1 || rate > 1000 || cross == std::string::npos)
      mode->fail(fmt::format("lidar_mode must be like 1024x10, not {}.", excerpt(text)));
    lidar.columns = columns, lidar.rate = static_cast<double>(rate);
  }
  if (const auto columns = format.find({"columns_per_frame"})) lidar.columns = columns->whole(1, 65536);
  return lidar;
}

/// Degrees, with azimuths clockwise and rings in the order of the channels.
Lidar read_hesai(const NumberTable& table, std::size_t channel, std::size_t elevation, std::size_t azimuth) {
  if (table.rows() > kMostBeams) table.fail(kMostBeams, "a lidar may have {} channels.", kMostBeams);
  std::vector<Beam> beams(table.rows());
  std::set<double> seen;
  double first = kInfinity;
  for (std::size_t row = 0; row < table.rows(); ++row) first = min(first, table.at(row, channel) == 0 ? 0.0 : 1.0);
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const double ring = table.at(row, channel) - first;
    if (ring < 0 || ring >= static_cast<double>(beams.size()) || ring != std::floor(ring) || !seen.insert(ring).second)
      table.fail(row, "the channels must be numbered 1 to {}, each once.", beams.size());
    const Beam& beam = beams[static_cast<std::size_t>(ring)] = {table.at(row, elevation), -table.at(row, azimuth)};
    if (abs(beam.elevation) > 90 || abs(beam.azimuth) > 360)
      table.fail(row, "an elevation must lie within 90 degrees, and an azimuth within 360.");
  }
  return {{.min_range = 0.3}, std::move(beams), {}, 18000};
}

/// Its time is in seconds, or in some of Livox's own files just the number of the point.
Lidar read_livox(const NumberTable& table, std::size_t time, std::size_t azimuth_column, std::size_t zenith_column) {
  constexpr double kUsualRate = 200'000;
  ScanPattern pattern;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (row > 0 && table.at(row, time) < table.at(row - 1, time)) table.fail(row, "time runs backwards here.");
    const double azimuth = radians(table.at(row, azimuth_column)), zenith = radians(table.at(row, zenith_column));
    if (zenith < 0 || zenith > std::numbers::pi) table.fail(row, "a zenith angle must be 0 to 180 degrees.");
    pattern.directions.push_back(to_array(cast<float>(
        Vec3d{std::sin(zenith) * std::cos(azimuth), std::sin(zenith) * std::sin(azimuth), std::cos(zenith)})));
  }
  const double rate = static_cast<double>(table.rows() - 1) / (table.at(table.rows() - 1, time) - table.at(0, time));
  return {{.min_range = 0.1},
          {},
          std::make_shared<const ScanPattern>(std::move(pattern)),
          rate >= 100 && rate <= 1e7 ? rate : kUsualRate};
}

}  // namespace

Lidar read_lidar(const std::filesystem::path& path) {
  constexpr std::string_view kWhat = "a lidar's calibration";
  if (const std::string extension = lower_extension(path);
      extension == ".yaml" || extension == ".yml" || extension == ".json") {
    const Document file = Document::read(path, kWhat);
    if (file.find({"lasers"})) return read_velodyne(file);
    if (file.find({"beam_intrinsics", "beam_altitude_angles"})) return read_ouster(file);
    file.fail("there is neither Velodyne's lasers nor Ouster's beam_altitude_angles here.");
  }
  const NumberTable table(path, kWhat);
  const auto azimuth = table.find({"azimuth", "horizontaloffset", "horizontalangle"}), zenith = table.find({"zenith"}),
             elevation = table.find({"elevation", "verticalangle"});
  const auto time = table.find({"time"}), channel = table.find({"channel", "*id", "laser", "ring"});
  if (time && azimuth && zenith) return read_livox(table, *time, *azimuth, *zenith);
  if (channel && elevation && azimuth) return read_hesai(table, *channel, *elevation, *azimuth);
  table.fail_at_top("the heading must be Hesai's Channel,Elevation,Azimuth or Livox's Time/s,Azimuth/deg,Zenith/deg.");
}

}  // namespace scanlight::io
