#include "io/points/laz_chunk.h"

#include <lazperf/lazperf.hpp>

#include <algorithm>
#include <array>
#include <vector>

namespace scanlight::io::las {
namespace {

/// Formats 0 to 3 are one arithmetic code, which laz-perf pulls through the callback as it goes. Stops early if the
/// input does.
Records decode_pointwise(const Header& header, LazInput& input, std::uint64_t count) {
  Records records{.stride = header.record_bytes};
  try {
    // The first record is stored as it is.
    LazInput ahead = input;
    ahead.take(records.stride);
    check_code_start(ahead.take(ahead.remaining()));
    const auto decoder =
        lazperf::build_las_decompressor(input.callback(), header.format.id, records.stride - header.format.bytes);
    std::vector<char> record(records.stride);
    // A count is believed only as far as the input could plausibly go.
    records.bytes.reserve(std::min<std::uint64_t>(count * records.stride, input.remaining() * 64));
    for (std::uint64_t i = 0; i < count; ++i) {
      decoder->decompress(record.data());
      const auto bytes = std::as_bytes(std::span(record));
      records.bytes.insert(records.bytes.end(), bytes.begin(), bytes.end());
    }
  } catch (const DamagedLaz&) {
    return records;
  }
  return records;
}

/// A chunk of formats 6 to 10: the first record as it is, a count, the size of each layer, and the layers.
struct LayeredChunk {
  std::span<const std::byte> first_record;
  std::uint32_t count = 0;
  std::vector<std::span<const std::byte>> layers;
};

LayeredChunk split_layers(const Header& header, LazInput& input) {
  const auto take_number = [](LazInput& from) { return Slot<std::uint32_t>{}.get(from.take(4).data()); };
  const PointFormat& format = header.format;
  const bool has_infrared = format.id == 8 || format.id == 10;
  // Nine layers for the core of a point, and one for each of the other parts and each extra byte.
  const std::size_t layer_count =
      9 + format.has_color() + has_infrared + format.has_waveform + (header.record_bytes - format.bytes);
  LayeredChunk chunk{.first_record = input.take(header.record_bytes), .count = take_number(input)};
  LazInput sizes(input.take(4 * layer_count));
  for (std::size_t i = 0; i < layer_count; ++i) chunk.layers.push_back(input.take(take_number(sizes)));
  return chunk;
}

enum class LayerUse {
  decode,
  omit,   ///< Left empty, which means that the field never changes.
  blank,  ///< The decoder reads it regardless, so it gets zeros, which decode quickly.
};

struct LayerPlan {
  LayerUse use;
  /// The most that the decoder can take for one point: two bytes a symbol, plus raw bits. laz-perf does not check for
  /// the end of a layer, so this many zeros follow it in case it is damaged.
  std::size_t worst_bytes_a_point = 0;
};

constexpr std::array<LayerPlan, 10> kLayerPlans = {{{LayerUse::decode, 22},    // Returns, x and y
                                                    {LayerUse::decode, 7},     // z
                                                    {LayerUse::decode, 2},     // Class
                                                    {LayerUse::omit},          // Flags
                                                    {LayerUse::decode, 5},     // Intensity
                                                    {LayerUse::blank, 1},      // Scan angle
                                                    {LayerUse::omit},          // User data
                                                    {LayerUse::blank, 1},      // Source
                                                    {LayerUse::blank, 1},      // Time
                                                    {LayerUse::decode, 14}}};  // Colour

/// The chunk as if it had been written in `format`, without the layers that are not needed. That saves their time, and
/// covers the waveform formats, which laz-perf does not know.
Bytes reduce_layers(const LayeredChunk& chunk, const PointFormat& format) {
  const std::size_t layer_count = format.has_color() ? 10 : 9;
  std::vector<std::uint32_t> numbers = {chunk.count};
  std::size_t offset = format.bytes + 4 * (1 + layer_count);
  std::uint64_t total = offset;
  for (std::size_t i = 0; i < layer_count; ++i) {
    const auto [use, worst_bytes] = kLayerPlans[i];
    const std::size_t kept = use == LayerUse::decode ? chunk.layers[i].size() : 0;
    const bool is_read = kept > 0 || use == LayerUse::blank || i == 0;
    const std::uint64_t size = is_read ? std::max<std::uint64_t>(kept, worst_bytes * chunk.count + 16) : 0;
    numbers.push_back(static_cast<std::uint32_t>(size));
    total += size;
  }
  if (total > UINT32_MAX) throw DamagedLaz{};
  Bytes reduced(total);
  std::ranges::copy(chunk.first_record.first(format.bytes), reduced.begin());
  std::ranges::copy(std::as_bytes(std::span(numbers)), reduced.data() + format.bytes);
  for (std::size_t i = 0; i < layer_count; offset += numbers[++i]) {
    if (kLayerPlans[i].use != LayerUse::decode) continue;
    check_code_start(chunk.layers[i]);
    std::ranges::copy(chunk.layers[i], reduced.data() + offset);
  }
  return reduced;
}

Records decode_layered(const Header& header, LazInput& input, std::uint64_t count) {
  const LayeredChunk chunk = split_layers(header, input);
  // Even identical points cost the first layer about a thousandth of a byte each.
  if (chunk.count != count || count > (chunk.layers[0].size() + 1) * 2048) throw DamagedLaz{};
  const PointFormat& format = kPointFormats[header.format.has_color() ? 7 : 6];
  const Bytes reduced = reduce_layers(chunk, format);
  LazInput reduced_input(reduced);
  const auto decoder = lazperf::build_las_decompressor(reduced_input.callback(), format.id);
  Records records{Bytes(count * format.bytes), format.bytes};
  for (std::uint64_t i = 0; i < count; ++i) {
    decoder->decompress(reinterpret_cast<char*>(&records.bytes[i * format.bytes]));
  }
  return records;
}

}  // namespace

std::span<const std::byte> LazInput::take(std::uint64_t count) {
  if (count > rest_.size()) throw DamagedLaz{};
  const std::span<const std::byte> taken = rest_.first(count);
  rest_ = rest_.subspan(count);
  return taken;
}

std::function<void(unsigned char*, std::size_t)> LazInput::callback() {
  return [this](unsigned char* out, std::size_t count) {
    // Nearly every call is for one byte.
    if (count == 1) {
      *out = static_cast<unsigned char>(take(1)[0]);
    } else {
      std::ranges::copy(take(count), reinterpret_cast<std::byte*>(out));
    }
  };
}

std::function<void(const unsigned char*, std::size_t)> appender(Bytes& bytes) {
  return [&bytes](const unsigned char* data, std::size_t count) {
    const auto more = std::as_bytes(std::span(data, count));
    bytes.insert(bytes.end(), more.begin(), more.end());
  };
}

void check_code_start(std::span<const std::byte> code) {
  if (as_text(code).starts_with("\xFF\xFF\xFF\xFF")) throw DamagedLaz{};
}

Records decode_chunk(const Header& header, std::span<const std::byte> bytes, std::uint64_t count) {
  LazInput input(bytes);
  Records records =
      header.format.is_extended() ? decode_layered(header, input, count) : decode_pointwise(header, input, count);
  // LAZ has no checksum, but a sound chunk is used up, to within the bytes that close its code.
  if (records.bytes.size() != count * records.stride || input.remaining() > 4) throw DamagedLaz{};
  return records;
}

Block measure_chunk(const Header& header, std::span<const std::byte> bytes, std::uint64_t full_count) {
  LazInput input(bytes);
  if (!header.format.is_extended()) {
    const std::uint64_t count = decode_pointwise(header, input, full_count).bytes.size() / header.record_bytes;
    return {.bytes = count == full_count ? bytes.size() - input.remaining() : 0, .count = count};
  }
  try {
    const std::uint64_t count = split_layers(header, input).count;
    return {.bytes = bytes.size() - input.remaining(), .count = std::min(count, full_count)};
  } catch (const DamagedLaz&) {
    return {};
  }
}

Bytes encode_chunk(const PointFormat& format, std::span<const std::byte> records) {
  Bytes chunk;
  const auto encoder = lazperf::build_las_compressor(appender(chunk), format.id);
  for (std::size_t offset = 0; offset < records.size(); offset += format.bytes) {
    encoder->compress(reinterpret_cast<const char*>(&records[offset]));
  }
  encoder->done();
  return chunk;
}

}  // namespace scanlight::io::las
