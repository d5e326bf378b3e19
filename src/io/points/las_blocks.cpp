#include "io/points/las_blocks.h"

#include <algorithm>

#include "base/fail.h"
#include "io/points/deliver.h"
#include "io/points/in_order.h"
#include "io/points/laz_chunk.h"
#include "io/points/laz_table.h"

namespace scanlight::io::las {
namespace {

constexpr std::size_t kBlockBytes = 512 << 10;

/// One array of a batch, made by `convert` from each record.
template <class Convert>
auto gather(const Records& records, Convert convert) {
  std::vector<decltype(convert(nullptr))> values(records.bytes.size() / records.stride);
  const std::byte* record = records.bytes.data();
  const std::size_t stride = records.stride;
  for (auto& value : values) {
    value = convert(record);
    record += stride;
  }
  return values;
}

RawPoints unpack(const Records& records, const PointFormat& format, const FileGrid& grid) {
  RawPoints batch;
  batch.points.positions = gather(records, [grid](const std::byte* record) {
    const auto [x, y, z] = kPosition.get(record);
    return Double3{x * grid.scale[0] + grid.offset[0], y * grid.scale[1] + grid.offset[1],
                   z * grid.scale[2] + grid.offset[2]};
  });
  batch.points.intensities = gather(records, [](const std::byte* record) { return kIntensity.get(record); });
  batch.points.classes =
      gather(records, [slot = format.classification(), mask = format.class_mask()](const std::byte* record) {
        return static_cast<std::uint8_t>(slot.get(record) & mask);
      });
  if (format.has_color()) {
    batch.colors = gather(records, [slot = format.color](const std::byte* record) {
      const auto [red, green, blue] = slot.get(record);
      return Float3{static_cast<float>(red), static_cast<float>(green), static_cast<float>(blue)};
    });
  }
  return batch;
}

}  // namespace

Blocks::Blocks(const InputFile& file) : file_(file), header_(read_header(file)) {
  if (header_.compressed) {
    blocks_ = read_chunk_table(file, header_);
  } else {
    divide_records();
  }
}

void Blocks::divide_records() {
  const std::size_t stride = header_.record_bytes;
  const std::uint64_t room = (header_.points_end - header_.point_offset) / stride;
  if (room < header_.count) fail_cut_short(file_.path(), header_.count, std::to_string(room));
  if (room > header_.count) {
    if (header_.count == 0) fail_unfinished(file_);
    notes_.push_back(fmt::format("The header counts {} points, and data the size of {} more follows them unread.",
                                 header_.count, room - header_.count));
  }
  const std::uint64_t block_points = kBlockBytes / stride;
  for (std::uint64_t first = 0; first < header_.count; first += block_points) {
    const std::uint64_t count = std::min(block_points, header_.count - first);
    blocks_.push_back({header_.point_offset + first * stride, count * stride, count});
  }
}

Records Blocks::records_of(const Block& block) const {
  Bytes bytes = file_.read(block.offset, block.bytes);
  if (!header_.compressed) return {std::move(bytes), header_.record_bytes};
  try {
    return decode_chunk(header_, bytes, block.count);
  } catch (const DamagedLaz&) {
    fail_in(
        file_.path(),
        "is damaged: it promises {} points, but the chunk at byte {} does not hold its {}. Copy or export it again.",
        header_.count, block.offset, block.count);
  }
}

void Blocks::read(const TakeBatch& take) const {
  const auto decode = [&](std::size_t index) {
    RawPoints batch = unpack(records_of(blocks_[index]), header_.format, header_.grid);
    batch.progress = static_cast<double>(blocks_[index].offset) / static_cast<double>(file_.size());
    return batch;
  };
  make_in_order(blocks_.size(), decode, take);
}

}  // namespace scanlight::io::las
