// Generated points and files for this folder's tests.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "io/common/writer.h"
#include "io/points/las_layout.h"
#include "support/collector.h"
#include "support/files.h"

namespace scanlight::test {

inline auto has_note(const std::string& words) { return testing::Contains(testing::HasSubstr(words)); }

/// Of the finite positions.
inline Box3d bounds_of(const Points& points) {
  Box3d bounds;
  for (const Double3& position : points.positions) {
    if (is_finite(to_vec(position))) bounds.extend(to_vec(position));
  }
  return bounds;
}

inline double largest_difference(const std::vector<Double3>& a, const std::vector<Double3>& b) {
  if (a.size() != b.size()) return HUGE_VAL;
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const Vec3d difference = abs(to_vec(a[i]) - to_vec(b[i]));
    largest = is_finite(difference) ? max(largest, max_component(difference)) : HUGE_VAL;
  }
  return largest;
}

/// Points with every array, within `reach` of `centre`.
inline Points random_points(unsigned seed, std::size_t count, const Vec3d& centre = {}, double reach = 50) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> unit(-1, 1);
  const auto vector = [&] { return Vec3d{unit(random), unit(random), unit(random)}; };
  const auto byte = [&] { return static_cast<std::uint8_t>(random()); };
  Points points;
  for (std::size_t i = 0; i < count; ++i) {
    points.positions.push_back(to_array(centre + vector() * reach));
    points.colors.push_back({byte(), byte(), byte()});
    points.intensities.push_back(static_cast<std::uint16_t>(random()));
    points.classes.push_back(byte());
    points.normals.push_back(to_array(cast<float>(normalize(vector()))));
  }
  return points;
}

/// Returns the writer's notes.
template <class MakeWriter>
std::vector<std::string> write_points(MakeWriter make_writer, const std::filesystem::path& path, const Points& points,
                                      const Georeference& georeference = {}) {
  const auto writer = make_writer(path, {.count = points.positions.size(),
                                         .bounds_m = bounds_of(points),
                                         .georeference = georeference,
                                         .has_colors = !points.colors.empty(),
                                         .has_intensities = !points.intensities.empty(),
                                         .has_classes = !points.classes.empty(),
                                         .has_normals = !points.normals.empty()});
  writer->add(points);
  return writer->finish();
}

template <class... Values>
std::string bytes_of(const Values&... values) {
  return (std::string(as_text(std::as_bytes(std::span(&values, 1)))) + ...);
}

/// An uncompressed LAS file as other software might write it. Its header's bounds are zero.
struct LasFile {
  struct Point {
    std::array<std::int32_t, 3> steps;
    io::las::Rgb16 color;
  };

  std::uint8_t minor_version = 2;
  std::uint8_t format = 3;
  std::size_t extra_bytes = 0;
  FileGrid grid{.scale = {0.01, 0.01, 0.01}};
  std::vector<Point> points = {{{100, 200, 300}, {256, 512, 65535}}};
  std::vector<std::pair<io::las::VlrName, std::string>> vlrs;

  /// Every point has intensity 7 and class 2.
  Bytes bytes() const {
    using namespace io::las;
    Bytes file(minor_version == 4 ? 375 : minor_version == 3 ? 235 : 227);
    const auto grow = [&](std::size_t count) { return &*file.insert(file.end(), count, std::byte{}); };
    const auto put_text = [](std::byte* at, std::string_view text) { std::memcpy(at, text.data(), text.size()); };
    const PointFormat& layout = kPointFormats.at(format);
    put_text(file.data(), kSignature);
    kVersion.put(file.data(), {1, minor_version});
    kHeaderBytes.put(file.data(), file.size());
    kVlrCount.put(file.data(), vlrs.size());
    kFormat.put(file.data(), format);
    kRecordBytes.put(file.data(), layout.bytes + extra_bytes);
    kScale.put(file.data(), grid.scale);
    kOffset.put(file.data(), grid.offset);
    minor_version == 4 ? kCount.put(file.data(), points.size()) : kLegacyCount.put(file.data(), points.size());
    for (const auto& [name, contents] : vlrs) {
      std::byte* vlr = grow(kVlrHeaderBytes + contents.size());
      put_text(vlr + kVlrOwner.offset, name.owner);
      kVlrId.put(vlr, name.id);
      kVlrBytes.put(vlr, contents.size());
      put_text(vlr + kVlrHeaderBytes, contents);
    }
    kPointOffset.put(file.data(), file.size());
    for (const Point& point : points) {
      std::byte* record = grow(layout.bytes + extra_bytes);
      kPosition.put(record, point.steps);
      kIntensity.put(record, 7);
      // The older formats also get the flag for a key point.
      layout.classification().put(record, layout.is_extended() ? 2 : 2 | 64);
      if (layout.has_color()) layout.color.put(record, point.color);
    }
    return file;
  }
};

}  // namespace scanlight::test
