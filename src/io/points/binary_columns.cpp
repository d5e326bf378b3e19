#include "io/points/binary_columns.h"

#include <algorithm>

#include "io/points/in_order.h"
#include "io/points/slot.h"
#include "math/scalar.h"

namespace scanlight::io {
namespace {

constexpr std::size_t kLargestBlockBytes = 4 << 20;

template <class T>
double load(const std::byte* at) {
  return static_cast<double>(Slot<T>{}.get(at));
}

template <class... Types>
LoadNumber loader_of_size(std::uint64_t bytes) {
  LoadNumber found = nullptr;
  ((found = sizeof(Types) == bytes ? load<Types> : found), ...);
  return found;
}

RawPoints decode(const std::byte* bytes, const std::vector<BinaryColumn>& columns, std::size_t first,
                 std::size_t count) {
  RawPoints batch;
  batch.points.positions.reserve(count);
  Record record;
  for (std::size_t i = first; i < first + count; ++i) {
    for (const BinaryColumn& column : columns) {
      record.set(column.field, column.load(bytes + column.offset + i * column.stride) * column.scale + column.shift);
    }
    record.append_to(batch);
  }
  return batch;
}

template <class Decode>
void in_batches(std::uint64_t count, std::uint64_t batch_points, const Decode& decode_range, const TakeBatch& take) {
  const auto make = [&](std::size_t index) {
    const std::uint64_t first = index * batch_points;
    RawPoints batch = decode_range(first, std::min(batch_points, count - first));
    batch.progress = static_cast<double>(first) / static_cast<double>(count);
    return batch;
  };
  make_in_order(ceil_div(count, batch_points), make, take);
}

}  // namespace

LoadNumber number_loader(char kind, std::uint64_t bytes) {
  switch (kind) {
    case 'I': return loader_of_size<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(bytes);
    case 'U': return loader_of_size<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(bytes);
    case 'F': return loader_of_size<float, double>(bytes);
    default: return nullptr;
  }
}

void read_columns(std::span<const std::byte> bytes, const std::vector<BinaryColumn>& columns, std::size_t count,
                  const TakeBatch& take) {
  const auto decode_range = [&](std::size_t first, std::size_t size) {
    return decode(bytes.data(), columns, first, size);
  };
  in_batches(count, kBatchPoints, decode_range, take);
}

void read_columns(const InputFile& file, std::uint64_t offset, const std::vector<BinaryColumn>& columns,
                  std::uint64_t count, const TakeBatch& take) {
  const std::size_t stride = columns.front().stride;
  const auto decode_range = [&](std::uint64_t first, std::size_t size) {
    return decode(file.read(offset + first * stride, size * stride).data(), columns, 0, size);
  };
  in_batches(count, std::clamp<std::size_t>(kLargestBlockBytes / stride, 1, kBatchPoints), decode_range, take);
}

}  // namespace scanlight::io
