#include "io/sensors/sweep_files.h"

#include <algorithm>
#include <cstring>

#include "base/fail.h"
#include "io/common/text.h"
#include "io/points/las_writer.h"

namespace scanlight::io {
namespace {

std::string each_field(const auto& text_of) {
  std::string text;
  for (const ReturnField& field : kReturnFields) text += text_of(field);
  return text;
}

std::string npy_header(std::size_t count) {
  constexpr int kTextBytes = 310;  // The data then starts at a multiple of 64.
  const std::string fields =
      each_field([](const ReturnField& f) { return fmt::format("('{}', '<{}{}'), ", f.name, f.type, f.bytes); });
  return fmt::format("\x93NUMPY{:c}{:c}{:c}{:c}{:<{}}\n", 1, 0, kTextBytes % 256, kTextBytes / 256,
                     fmt::format("{{'descr': [{}], 'fortran_order': False, 'shape': ({},)}}", fields, count),
                     kTextBytes - 1);
}

std::string pcd_header(std::size_t count) {
  return fmt::format(
      "# .PCD v0.7\nVERSION 0.7\nFIELDS{0}\nSIZE{1}\nTYPE{2}\nCOUNT{3}\nWIDTH {4}\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 "
      "0\nPOINTS {4}\nDATA binary\n",
      each_field([](const ReturnField& f) { return fmt::format(" {}", f.name); }),
      each_field([](const ReturnField& f) { return fmt::format(" {}", f.bytes); }),
      each_field([](const ReturnField& f) { return f.type == 'f' ? " F" : " U"; }),
      each_field([](const ReturnField&) { return " 1"; }), count);
}

std::string ply_header(std::size_t count) {
  return fmt::format(
      "ply\nformat binary_little_endian 1.0\nelement vertex {}\n{}end_header\n", count,
      each_field([](const ReturnField& f) {
        return fmt::format("property {} {}\n", f.type == 'f' ? "float" : f.bytes == 2 ? "ushort" : "uchar", f.name);
      }));
}

/// KITTI has x, y, z and an intensity to 1. nuScenes has an intensity to 255, and the ring.
void write_bin(const std::filesystem::path& path, const ReturnColumns& returns) {
  const bool nuscenes = lower_extension(path.stem()) == ".pcd";
  std::vector<float> values;
  for (std::size_t i = 0; i < returns.count(); ++i) {
    values.insert(values.end(), &returns.xyz_m[3 * i], &returns.xyz_m[3 * i] + 3);
    values.push_back(returns.intensity[i] * (nuscenes ? 255.0F : 1.0F));
    if (nuscenes) values.push_back(returns.ring[i]);
  }
  write_file(path, std::as_bytes(std::span(values)));
}

void write_las(const std::filesystem::path& path, const ReturnColumns& returns) {
  const bool labels_fit = std::ranges::all_of(returns.label, [](int label) { return label <= 255; });
  WritePlan plan{.count = returns.count(), .has_intensities = true, .has_classes = labels_fit};
  Points points;
  for (std::size_t i = 0; i < returns.count(); ++i) {
    points.positions.push_back({returns.xyz_m[3 * i], returns.xyz_m[3 * i + 1], returns.xyz_m[3 * i + 2]});
    plan.bounds_m.extend(to_vec(points.positions.back()));
    points.intensities.push_back(std::lrint(returns.intensity[i] * 65535));
    if (labels_fit) points.classes.push_back(returns.label[i]);
  }
  const auto writer = make_las_writer(path, plan);
  writer->add(points);
  writer->finish();
}

}  // namespace

void append_records(const ReturnColumns& returns, bool aligned, std::string& out) {
  std::array<int, kReturnFields.size()> offsets{};
  int stride = 0;
  for (std::size_t i = 0; i < offsets.size(); stride += kReturnFields[i++].bytes)
    offsets[i] = aligned ? kReturnFields[i].aligned_offset : stride;
  if (aligned) stride = kAlignedReturnBytes;
  const std::size_t start = out.size();
  out.resize(start + returns.count() * stride);
  char* record = out.data() + start;
  for (std::size_t i = 0; i < returns.count(); ++i, record += stride) {
    const auto put = [&](const auto&... values) {
      std::size_t field = 0;
      (std::memcpy(record + offsets[field++], &values, sizeof(values)), ...);
    };
    put(returns.xyz_m[3 * i], returns.xyz_m[3 * i + 1], returns.xyz_m[3 * i + 2], returns.range_m[i],
        returns.intensity[i], returns.ring[i], returns.time_s[i], returns.label[i], returns.return_index[i]);
  }
}

bool is_sweep_format(const std::filesystem::path& path) {
  return std::ranges::count(std::array{".npy", ".pcd", ".ply", ".las", ".laz", ".bin"}, lower_extension(path)) > 0;
}

void write_sweep(const std::filesystem::path& path, const ReturnColumns& returns) {
  const std::string extension = lower_extension(path);
  if (extension == ".bin") return write_bin(path, returns);
  if (extension.starts_with(".la")) return write_las(path, returns);
  std::string bytes = (extension == ".npy"   ? npy_header
                       : extension == ".pcd" ? pcd_header
                                             : ply_header)(returns.count());
  append_records(returns, false, bytes);
  write_file(path, std::as_bytes(std::span(bytes)));
}

}  // namespace scanlight::io
