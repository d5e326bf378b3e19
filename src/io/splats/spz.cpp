#include "io/splats/spz.h"

#include <numeric>

#include "io/splats/batch.h"
#include "io/splats/byte_stream.h"
#include "io/splats/encodings.h"
#include "io/splats/spz_layout.h"
#include "io/splats/transform.h"
#include "math/lanes.h"

namespace scanlight::io {
namespace spz {
namespace {

using Codec = ByteStream::Codec;

constexpr std::size_t kMaxExtensionBytes = 1 << 20;

template <class T>
T read_struct(ByteStream& stream) {
  T value;
  stream.read(std::as_writable_bytes(std::span(&value, 1)));
  return value;
}

float decode_byte(std::byte value, ByteScale scale) {
  return static_cast<float>((std::to_integer<int>(value) - scale.zero) * scale.step);
}

double decode_coordinate(const Header& header, const std::byte* position, int axis) {
  if (header.version == 1) return from_half(load_unaligned<std::uint16_t>(position + 2 * axis));
  const std::int32_t fixed =
      load_unaligned<std::uint16_t>(position + 3 * axis) + 65536 * load_unaligned<std::int8_t>(position + 3 * axis + 2);
  return fixed / static_cast<double>(1U << header.fractional_bits);
}

Float4 decode_rotation(const Header& header, const std::byte* bytes) {
  Double3 stored{};
  if (header.version < 3) {
    for (int i = 0; i < 3; ++i) stored[i] = unit_from_byte(bytes[i]) * 2 - 1;
    return complete_quaternion(stored, 0);
  }
  const auto word = load_unaligned<std::uint32_t>(bytes);
  for (int i = 0; i < 3; ++i) {
    const std::uint32_t field = word >> (20 - 10 * i);
    stored[i] = (field & 511) * ((field & 512) != 0 ? -kRotationStep : kRotationStep);
  }
  const auto [x, y, z, w] = complete_quaternion(stored, word >> 30);
  return {w, x, y, z};
}

/// Reads all the columns side by side, each through a stream of its own.
class Decoder {
 public:
  explicit Decoder(ByteSource source) : source_(std::move(source)) {
    const bool is_gzip = read_struct<std::uint16_t>(*open(Codec::none)) == 0x8B1F;
    std::unique_ptr<ByteStream> stream = open(is_gzip ? Codec::gzip : Codec::none);
    header_ = read_struct<Header>(*stream);
    check_header();
    widths_ = column_widths(header_);
    check_expansion(source_.name, source_.size, std::reduce(widths_.begin(), widths_.end(), 0.0) * header_.count);
    header_.version == 4 && !is_gzip ? open_separate_columns(*stream) : open_joined_columns(std::move(stream));
  }

  const Header& header() const { return header_; }

  Splats next(std::size_t count) {
    tbb::parallel_for(0, int{column_count}, [&](int column) {
      bytes_[column].resize(count * widths_[column]);
      if (streams_[column]) streams_[column]->read(bytes_[column]);
    });
    const SplatStyle style{std::min<int>(header_.sh_degree, kMaxShDegree), (header_.flags & Header::kAntialiased) != 0};
    return make_splats(count, style, [&](std::size_t index, const SplatRef& splat) { decode(index, splat); });
  }

  /// Verifies the checksums, after the last splat.
  void finish() {
    for (int column = 0; column < column_count; ++column) {
      if (streams_[column] && (!is_joined_ || column == higher_sh)) streams_[column]->read_rest(kMaxExtensionBytes);
    }
  }

  /// Adobe's extension 3 can state other axes than the usual ones. Each record is a type, a length and a payload.
  Mat3d ply_from_stored() const {
    for (std::size_t at = 0; at + 12 <= extensions_.size();) {
      const auto [type, length, axes] = load_unaligned<std::array<std::uint32_t, 3>>(&extensions_[at]);
      at += std::size_t{8} + length;
      if (type != 0xADBE0003 || axes == 0) continue;
      if (axes > 16) fail_in(source_.name, "states the unknown coordinate system {}. Export it again.", axes);
      // The low bits of axes - 1 stand for right, up and forward. From 9 on, z is vertical and the third is back.
      const auto sign = [&](int bit) { return ((axes - 1) >> bit & 1) != 0 ? 1.0 : -1.0; };
      if (axes <= 8) return diagonal(Vec3d{sign(0), -sign(1), sign(2)});
      return {{sign(0), 0, 0}, {0, 0, -sign(2)}, {0, -sign(1), 0}};
    }
    return kPlyFromSpz;
  }

 private:
  std::unique_ptr<ByteStream> open(Codec codec) const { return ByteStream::open(source_, codec, 0, source_.size); }

  void check_header() const {
    if (header_.magic != Header::kMagic) fail_in(source_.name, "does not start as SPZ does. Check that it is SPZ.");
    if (header_.version < 1 || header_.version > 4) {
      fail_in(source_.name, "is SPZ of the unknown version {}. Export it again as version 1 to 4.", header_.version);
    }
    if (header_.sh_degree > 4 || header_.fractional_bits > 31) {
      fail_in(source_.name, "has a damaged header: SH degree {} and {} fractional bits. Copy or export it again.",
              header_.sh_degree, header_.fractional_bits);
    }
  }

  /// Up to version 3, one stream holds the columns one after another, and then the extensions.
  void open_joined_columns(std::unique_ptr<ByteStream> stream) {
    is_joined_ = true;
    for (int column = 0; column < column_count; ++column) {
      streams_[column] = stream->fork();
      if (column == higher_sh && (header_.flags & Header::kHasExtensions) == 0) return;
      stream->skip(header_.count * widths_[column]);
    }
    extensions_ = stream->read_rest(kMaxExtensionBytes);
  }

  /// In version 4, the extensions and a table of sizes come before one zstd stream for each column that has bytes.
  void open_separate_columns(ByteStream& stream) {
    const std::uint64_t table_offset = read_struct<std::array<std::uint32_t, 4>>(stream)[0];
    const auto require = [&](bool condition, std::string_view fault) {
      if (!condition) fail_in(source_.name, "{}. Copy or export it again.", fault);
    };
    require(table_offset >= 32 && table_offset <= 32 + kMaxExtensionBytes, "has its table of streams out of place");
    extensions_.resize(table_offset - 32);
    stream.read(extensions_);
    if ((header_.flags & Header::kHasExtensions) == 0) extensions_.clear();

    std::uint64_t offset = table_offset + 16 * std::uint64_t{header_.stream_count};
    for (int column = 0; column < column_count; ++column) {
      if (header_.count * widths_[column] == 0) continue;
      const auto [stored, expanded] = read_struct<std::array<std::uint64_t, 2>>(stream);
      require(column < header_.stream_count && expanded == header_.count * widths_[column],
              "has a table of streams that does not fit its count of splats");
      require(offset <= source_.size && stored <= source_.size - offset,
              fmt::format("is cut short in stream {}", column + 1));
      streams_[column] = ByteStream::open(source_, Codec::zstd, offset, offset + stored);
      offset += stored;
    }
  }

  void decode(std::size_t index, const SplatRef& splat) const {
    const auto bytes = [&](Column column) { return bytes_[column].data() + index * widths_[column]; };
    for (int i = 0; i < 3; ++i) {
      splat.position[i] = decode_coordinate(header_, bytes(positions), i);
      splat.scale[i] = std::exp(decode_byte(bytes(scales)[i], kLogExtentScale));
      splat.sh[0][i] = decode_byte(bytes(colors)[i], kColorScale);
    }
    splat.opacity = decode_byte(*bytes(opacities), kOpacityScale);
    splat.rotation = decode_rotation(header_, bytes(rotations));
    const std::byte* sh = bytes(higher_sh);
    for (Float3& coefficient : splat.sh.subspan(1)) {
      for (float& channel : coefficient) channel = decode_byte(*sh++, kShScale);
    }
  }

  ByteSource source_;
  Header header_;
  PerColumn<std::size_t> widths_{};
  PerColumn<std::unique_ptr<ByteStream>> streams_;
  PerColumn<Bytes> bytes_;
  bool is_joined_ = false;
  Bytes extensions_;
};

}  // namespace
}  // namespace spz

FileFacts read_spz(const InputFile& file, const ReadOptions& options, Sink& sink) {
  require_bytes(file);
  spz::Decoder decoder(
      {file.path(), file.size(), [&](std::uint64_t offset, std::span<std::byte> out) { file.read(offset, out); }});
  const spz::Header& header = decoder.header();
  const Affine3d ply_from_stored{decoder.ply_from_stored(), {}};
  SplatDelivery delivery(options, sink, header.count);
  for_each_batch(header.count, [&](std::uint64_t, std::size_t count) {
    Splats batch = decoder.next(count);
    transform_splats(batch, ply_from_stored);
    delivery.add(std::move(batch));
  });
  decoder.finish();
  return header.sh_degree > kMaxShDegree ? delivery.facts({note_on_sh_degree(header.sh_degree)}) : delivery.facts();
}

Splats decode_spz(std::span<const std::byte> bytes, const std::filesystem::path& container) {
  const auto read = [&](std::uint64_t offset, std::span<std::byte> out) {
    std::ranges::copy(bytes.subspan(offset, out.size()), out.begin());
  };
  spz::Decoder decoder({container, bytes.size(), read});
  Splats splats = decoder.next(decoder.header().count);
  decoder.finish();
  return splats;
}

}  // namespace scanlight::io
