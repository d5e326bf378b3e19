#include "io/points/las_header.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "io/points/deliver.h"
#include "io/points/geokeys.h"

namespace scanlight::io::las {
namespace {

/// No record that is read here comes near it.
constexpr std::uint64_t kLargestVlrBytes = 1 << 20;

template <class... Args>
[[noreturn]] void fail_header(const InputFile& file, fmt::format_string<Args...> format, Args&&... args) {
  fail_in(file.path(), "has a damaged header: {}. Copy or export it again.",
          fmt::format(format, std::forward<Args>(args)...));
}

std::string_view up_to_null(std::string_view text) { return text.substr(0, text.find('\0')); }

/// The header, with zeros for the fields that its version lacks.
Bytes read_header_bytes(const InputFile& file) {
  require_content(file);
  if (as_text(file.read(0, std::min<std::uint64_t>(file.size(), kSignature.size()))) != kSignature) {
    fail_in(file.path(), "is not a LAS or LAZ file: it does not start with \"LASF\". Check its extension.");
  }
  const Bytes start = file.read(0, kBounds.end());
  const auto [major, minor] = kVersion.get(start.data());
  if (major != 1 || minor > 4) {
    fail_in(file.path(), "is LAS {}.{}; versions 1.0 to 1.4 are read. Export it as one of those.", major, minor);
  }
  const std::size_t stated_bytes = kHeaderBytes.get(start.data());
  if (stated_bytes < start.size()) fail_header(file, "it gives its own size as {} bytes", stated_bytes);
  const std::size_t known_bytes = minor == 4 ? kCountByReturn.end() : minor == 3 ? kWaveformOffset.end() : start.size();
  Bytes bytes = file.read(0, std::min(stated_bytes, known_bytes));
  bytes.resize(kCountByReturn.end());
  return bytes;
}

void check(const InputFile& file, const Header& header) {
  if (header.record_bytes < header.format.bytes) {
    fail_header(file, "point format {} needs {} bytes a record, not {}", header.format.id, header.format.bytes,
                header.record_bytes);
  }
  if (header.point_offset < header.vlr_offset) fail_header(file, "its points start at byte {}", header.point_offset);
  for (int axis = 0; axis < 3; ++axis) {
    if (!std::isnormal(header.grid.scale[axis]) || !std::isfinite(header.grid.offset[axis])) {
      fail_header(file, "{} has scale {} and offset {}", "xyz"[axis], header.grid.scale[axis],
                  header.grid.offset[axis]);
    }
  }
}

}  // namespace

Header read_header(const InputFile& file) {
  const Bytes bytes = read_header_bytes(file);
  const std::byte* at = bytes.data();
  const std::size_t format = kFormat.get(at) & 63;
  if (format >= kPointFormats.size()) fail_header(file, "point format {} is not one of 0 to 10", format);
  Header header{.format = kPointFormats[format],
                .compressed = kFormat.get(at) != format,
                .record_bytes = kRecordBytes.get(at),
                .count = kCount.get(at) != 0 ? kCount.get(at) : kLegacyCount.get(at),
                .grid = {kScale.get(at), kOffset.get(at)},
                .vlr_offset = kHeaderBytes.get(at),
                .vlr_count = kVlrCount.get(at),
                .point_offset = kPointOffset.get(at),
                .points_end = file.size(),
                .evlr_offset = kEvlrOffset.get(at),
                .evlr_count = kEvlrOffset.get(at) != 0 ? kEvlrCount.get(at) : 0};
  check(file, header);
  // The waveform offset outlives the removal of waveforms in some files, so it counts only beyond the points.
  const std::uint64_t waveform_offset = kWaveformOffset.get(at);
  if (waveform_offset >= header.point_offset &&
      (waveform_offset - header.point_offset) / header.record_bytes >= header.count) {
    header.points_end = std::min(header.points_end, waveform_offset);
  }
  if (header.evlr_count > 0) header.points_end = std::min(header.points_end, header.evlr_offset);
  header.points_end = std::max(header.points_end, header.point_offset);
  return header;
}

void fail_unfinished(const InputFile& file) { fail_header(file, "it counts no points, but points follow it"); }

Bytes read_vlr(const InputFile& file, const Header& header, const VlrName& name) {
  for (const bool extended : {false, true}) {
    const std::size_t header_bytes = extended ? kEvlrHeaderBytes : kVlrHeaderBytes;
    std::uint64_t offset = extended ? header.evlr_offset : header.vlr_offset;
    for (std::uint32_t i = 0; i < (extended ? header.evlr_count : header.vlr_count); ++i) {
      // Some writers count more records than they write.
      if (!extended && offset + header_bytes > header.point_offset) break;
      const Bytes record = file.read(offset, header_bytes);
      const std::uint64_t size = extended ? kEvlrBytes.get(record.data()) : kVlrBytes.get(record.data());
      const auto owner = kVlrOwner.get(record.data());
      if (kVlrId.get(record.data()) == name.id && up_to_null({owner.data(), owner.size()}) == name.owner) {
        if (size > kLargestVlrBytes) fail_header(file, "the record at byte {} claims {} bytes", offset, size);
        return file.read(offset + header_bytes, size);
      }
      offset += header_bytes + std::min(size, file.size());
    }
  }
  return {};
}

std::string read_crs_wkt(const InputFile& file, const Header& header) {
  const auto read = [&](const VlrName& name) { return read_vlr(file, header, name); };
  std::string wkt(up_to_null(as_text(read(kWktVlr))));
  if (wkt.empty()) wkt = up_to_null(as_text(read(kLiblasWktVlr)));
  return resolve_crs({read(kGeoKeysVlr), read(kGeoDoublesVlr), read(kGeoTextVlr)}, wkt);
}

}  // namespace scanlight::io::las
