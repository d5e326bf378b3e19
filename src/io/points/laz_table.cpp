#include "io/points/laz_table.h"

#include <lazperf/lazperf.hpp>

#include <algorithm>
#include <array>

#include "base/fail.h"
#include "io/points/deliver.h"
#include "io/points/laz_chunk.h"

namespace scanlight::io::las {
namespace {

// The VLR.
constexpr Slot<std::uint16_t> kCompressor{0};
constexpr Slot<std::array<std::uint8_t, 2>> kLaszipVersion{4};
constexpr Slot<std::uint32_t> kChunkPoints{12};
constexpr Slot<std::array<std::int64_t, 2>> kSpecialEvlrs{16};
constexpr Slot<std::uint16_t> kItemCount{32};

/// One part of a point record.
struct Item {
  std::uint16_t type, bytes, version;
};
constexpr Slot<Item> item_slot(std::size_t index) { return {kItemCount.end() + index * sizeof(Item)}; }

constexpr std::uint32_t kVariableChunks = UINT32_MAX;
/// The most that writers spend on a chunk without points.
constexpr std::uint64_t kEmptyChunkBytes = 128;

// The table.
constexpr Slot<std::uint32_t> kTableVersion{0};
constexpr Slot<std::uint32_t> kChunkCount{4};

/// The number of both the compressor and its items' version: 2 for chunks of whole points, 3 for chunks of layers.
std::uint16_t scheme_of(const PointFormat& format) { return format.is_extended() ? 3 : 2; }

[[noreturn]] void fail_unsupported(const InputFile& file, const std::string& what) {
  fail_in(file.path(), "is LAZ with {}, which cannot be decoded. Convert it to LAS with laszip first.", what);
}

/// Checks that the compression is one that can be decoded, and returns the points in a chunk.
std::uint32_t read_chunk_points(const InputFile& file, const Header& header) {
  const Bytes vlr = read_vlr(file, header, kLazVlr);
  if (vlr.size() < item_slot(0).end() || vlr.size() < item_slot(kItemCount.get(vlr.data())).offset ||
      kChunkPoints.get(vlr.data()) == 0) {
    fail_in(file.path(), "is marked as LAZ, but its laszip record is missing or damaged. Copy or export it again.");
  }
  if (header.format.has_waveform && !header.format.is_extended()) {
    fail_unsupported(file, fmt::format("the waveform packets of point format {}", header.format.id));
  }
  const std::uint16_t scheme = scheme_of(header.format);
  if (kCompressor.get(vlr.data()) != scheme) {
    fail_unsupported(file, fmt::format("compressor {}", kCompressor.get(vlr.data())));
  }
  std::size_t record_bytes = 0;
  for (std::size_t i = 0; i < kItemCount.get(vlr.data()); ++i) {
    const Item item = item_slot(i).get(vlr.data());
    if (item.version != scheme) fail_unsupported(file, fmt::format("version {} of item {}", item.version, item.type));
    record_bytes += item.bytes;
  }
  if (record_bytes != header.record_bytes) {
    fail_in(file.path(), "has records of {} bytes by its header, but of {} by its laszip record. Export it again.",
            header.record_bytes, record_bytes);
  }
  return kChunkPoints.get(vlr.data());
}

std::uint64_t first_chunk_offset(const Header& header) { return header.point_offset + kChunkTableOffset.end(); }

/// Without a table, the points can only be counted by decoding, so in a large file the start stands for the rest.
[[noreturn]] void fail_without_table(const InputFile& file, const Header& header, std::uint32_t chunk_points) {
  constexpr std::uint64_t kSampleBytes = 8 << 20;
  constexpr std::uint64_t kSamplePoints = 1 << 20;
  const std::uint64_t start = std::min(first_chunk_offset(header), file.size());
  const std::uint64_t present_bytes = file.size() - start;
  const Bytes sample = file.read(start, std::min(present_bytes, kSampleBytes));
  Block whole;  // The complete chunks in the sample.
  Block last{.bytes = 1};
  while (last.bytes > 0 && whole.count < std::min(header.count, kSamplePoints)) {
    last = measure_chunk(header, std::span(sample).subspan(whole.bytes),
                         std::min({std::uint64_t{chunk_points}, header.count - whole.count, kSamplePoints}));
    whole.bytes += last.bytes;
    whole.count += last.bytes > 0 ? last.count : 0;
  }
  if (whole.count == header.count) fail_cut_short(file.path(), header.count, "them without their chunk table");
  if (whole.bytes == 0 || (last.bytes == 0 && present_bytes == sample.size())) {
    fail_cut_short(file.path(), header.count, std::to_string(whole.count + last.count));
  }
  const double estimate = 1.0 * whole.count * present_bytes / whole.bytes;
  fail_cut_short(file.path(), header.count, fmt::format("about {:.0f}", std::min<double>(estimate, header.count)));
}

/// 0 if the file has lost its table, or never got one.
std::uint64_t find_table(const InputFile& file, const Header& header) {
  if (file.size() < first_chunk_offset(header)) return 0;
  const auto read_offset = [&](std::uint64_t at) {
    return kChunkTableOffset.get(file.read(at, kChunkTableOffset.end()).data());
  };
  std::int64_t stated = read_offset(header.point_offset);
  // A writer that could not seek back puts the offset at the end.
  if (stated == -1) stated = read_offset(file.size() - kChunkTableOffset.end());
  const auto offset = static_cast<std::uint64_t>(stated);
  return offset >= first_chunk_offset(header) && offset <= file.size() - kChunkCount.end() ? offset : 0;
}

std::vector<lazperf::chunk> decode_table(const InputFile& file, const Header& header, std::uint64_t offset,
                                         bool variable) {
  const Bytes start = file.read(offset, kChunkCount.end());
  const std::uint64_t count = kChunkCount.get(start.data());
  // A chunk with points holds at least one raw record, and a few writers add an empty one.
  if (kTableVersion.get(start.data()) != 0 || count > (offset - header.point_offset) / header.record_bytes + 1) {
    throw DamagedLaz{};
  }
  const Bytes code = file.read(offset + start.size(), std::min(file.size() - offset - start.size(), 16 * count + 16));
  check_code_start(code);
  LazInput input(code);
  return lazperf::decompress_chunk_table(input.callback(), count, variable);
}

}  // namespace

std::vector<Block> read_chunk_table(const InputFile& file, const Header& header) {
  const std::uint32_t chunk_points = read_chunk_points(file, header);
  const std::uint64_t table_offset = find_table(file, header);
  if (header.count == 0) {
    const std::uint64_t chunks_end = table_offset != 0 ? table_offset : header.points_end;
    if (chunks_end > first_chunk_offset(header) + kEmptyChunkBytes) fail_unfinished(file);
    return {};
  }
  std::vector<lazperf::chunk> entries;
  try {
    if (table_offset == 0) throw DamagedLaz{};
    entries = decode_table(file, header, table_offset, chunk_points == kVariableChunks);
  } catch (const DamagedLaz&) {
    fail_without_table(file, header, chunk_points);
  }
  std::vector<Block> chunks;
  std::uint64_t offset = first_chunk_offset(header);
  std::uint64_t found = 0;
  for (const auto [stated_count, bytes] : entries) {
    const std::uint64_t count =
        chunk_points == kVariableChunks ? stated_count : std::min<std::uint64_t>(chunk_points, header.count - found);
    if (offset + bytes > table_offset || found + count > header.count || (count == 0 && bytes > kEmptyChunkBytes)) {
      fail_in(file.path(), "has a chunk at byte {} that does not fit its header's {} points. Copy or export it again.",
              offset, header.count);
    }
    if (count > 0) chunks.push_back({offset, bytes, count});
    offset += bytes;
    found += count;
  }
  if (found < header.count) fail_cut_short(file.path(), header.count, fmt::format("at most {}", found));
  return chunks;
}

Bytes encode_laz_vlr(const PointFormat& format, std::uint32_t chunk_points) {
  constexpr std::uint16_t kPointItem = 10, kColorItem = 11;
  const std::uint16_t scheme = scheme_of(format);
  std::vector<Item> items = {{kPointItem, static_cast<std::uint16_t>(kPointFormats[6].bytes), scheme}};
  if (format.has_color()) items.push_back({kColorItem, sizeof(Rgb16), scheme});
  Bytes vlr(item_slot(items.size()).offset);
  kCompressor.put(vlr.data(), scheme);
  kLaszipVersion.put(vlr.data(), {3, 4});
  kChunkPoints.put(vlr.data(), chunk_points);
  kSpecialEvlrs.put(vlr.data(), {-1, -1});
  kItemCount.put(vlr.data(), static_cast<std::uint16_t>(items.size()));
  for (std::size_t i = 0; i < items.size(); ++i) item_slot(i).put(vlr.data(), items[i]);
  return vlr;
}

Bytes encode_chunk_table(const std::vector<std::uint32_t>& chunk_bytes) {
  Bytes table(kChunkCount.end());
  kChunkCount.put(table.data(), static_cast<std::uint32_t>(chunk_bytes.size()));
  lazperf::compress_chunk_table(appender(table), chunk_bytes);
  return table;
}

}  // namespace scanlight::io::las
