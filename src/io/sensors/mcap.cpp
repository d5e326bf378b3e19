#include "io/sensors/mcap.h"

#include <zstd.h>

#include "base/fail.h"

namespace scanlight::io {
namespace {

constexpr std::string_view kMagic = "\x89MCAP0\r\n";
constexpr std::uint32_t kNoChecksum = 0;

enum class Opcode : std::uint8_t {
  header = 1,
  footer,
  schema,
  channel,
  message,
  chunk,
  message_index,
  chunk_index,
  statistics = 11,
  summary_offset = 14,
  data_end
};

Rope record(Opcode opcode, const Rope& content) {
  return (Rope() << static_cast<std::uint8_t>(opcode) << content.size()).add(content);
}

/// Strings, arrays and maps start with their size in bytes.
Rope sized(const Rope& content) { return (Rope() << static_cast<std::uint32_t>(content.size())).add(content); }
Rope sized(std::string_view text) { return sized(Rope().add(text)); }

std::uint16_t id_of(std::size_t index) { return static_cast<std::uint16_t>(index + 1); }

Rope compress(const Rope& plain) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setPledgedSrcSize(context.get(), plain.size());
  const std::size_t room = ZSTD_compressBound(plain.size());
  const std::shared_ptr<char[]> memory = std::make_unique_for_overwrite<char[]>(room);
  ZSTD_outBuffer out{memory.get(), room, 0};
  const auto feed = [&](std::string_view piece, ZSTD_EndDirective directive) {
    ZSTD_inBuffer in{piece.data(), piece.size(), 0};
    const std::size_t status = ZSTD_compressStream2(context.get(), &out, &in, directive);
    if (ZSTD_isError(status) != 0 || in.pos < in.size)
      fail("a chunk cannot be compressed ({}).", ZSTD_getErrorName(status));
  };
  for (const std::string_view piece : plain.pieces()) feed(piece, ZSTD_e_continue);
  feed({}, ZSTD_e_end);
  return Rope().hold(memory, {memory.get(), out.pos});
}

}  // namespace

Rope& Rope::add(std::string_view bytes) {
  if (pieces_.empty() || !pieces_.back().held.empty()) pieces_.emplace_back();
  pieces_.back().own += bytes;
  size_ += bytes.size();
  return *this;
}

Rope& Rope::add(const Rope& other) {
  for (const Piece& piece : other.pieces_) add(piece.own).hold(piece.owner, piece.held);
  return *this;
}

Rope& Rope::hold(std::shared_ptr<const void> owner, std::string_view bytes) {
  if (bytes.empty()) return *this;
  add("");
  pieces_.back().owner = std::move(owner);
  pieces_.back().held = bytes;
  size_ += bytes.size();
  return *this;
}

std::vector<std::string_view> Rope::pieces() const {
  std::vector<std::string_view> views;
  for (const Piece& piece : pieces_) views.insert(views.end(), {piece.own, piece.held});
  return views;
}

McapChunk::McapChunk(std::uint64_t time, const std::vector<McapMessage>& messages, bool compressed)
    : time_ns(time), compression(compressed ? "zstd" : "") {
  for (const McapMessage& message : messages) {
    offsets[message.channel] = records.size();
    records.add(record(Opcode::message,
                       (Rope() << id_of(message.channel) << message.sequence << time << time).add(message.data)));
  }
  plain_bytes = records.size();
  if (compressed) records = compress(records);
}

McapWriter::McapWriter(const std::filesystem::path& path, const std::vector<McapChannel>& channels)
    : file_(path), counts_(channels.size()) {
  std::map<std::string, std::uint16_t> schema_ids;
  for (std::size_t i = 0; i < channels.size(); ++i) {
    const McapChannel& channel = channels[i];
    const auto [schema, is_new] = schema_ids.try_emplace(channel.type, id_of(schema_ids.size()));
    if (is_new)
      schemas_.add(record(
          Opcode::schema,
          (Rope() << schema->second).add(sized(channel.type)).add(sized("ros2msg")).add(sized(channel.definition))));
    channels_.add(record(Opcode::channel, (Rope() << id_of(i) << schema->second)
                                              .add(sized(channel.topic))
                                              .add(sized("cdr"))
                                              .add(sized(sized("offered_qos_profiles").add(sized(channel.qos))))));
  }
  schema_count_ = schema_ids.size();
  write(Rope()
            .add(kMagic)
            .add(record(Opcode::header, sized("ros2").add(sized("scanlight"))))
            .add(schemas_)
            .add(channels_));
}

void McapWriter::write(const Rope& rope) {
  for (const std::string_view piece : rope.pieces()) file_.append(piece);
}

void McapWriter::add(const McapChunk& chunk) {
  if (chunk_count_++ == 0) start_ns_ = chunk.time_ns;
  end_ns_ = chunk.time_ns;
  const std::uint64_t start = file_.size();
  Rope head = Rope() << chunk.time_ns << chunk.time_ns << chunk.plain_bytes << kNoChecksum;
  write(record(Opcode::chunk, (head.add(sized(chunk.compression)) << chunk.records.size()).add(chunk.records)));

  Rope indexes, index_offsets;
  for (const auto [channel, offset] : chunk.offsets) {
    ++counts_[channel];
    index_offsets << id_of(channel) << file_.size() + indexes.size();
    indexes.add(
        record(Opcode::message_index, (Rope() << id_of(channel)).add(sized(Rope() << chunk.time_ns << offset))));
  }
  Rope entry = Rope() << chunk.time_ns << chunk.time_ns << start << file_.size() - start;
  (entry.add(sized(index_offsets)) << indexes.size()).add(sized(chunk.compression))
      << chunk.records.size() << chunk.plain_bytes;
  chunk_index_.add(record(Opcode::chunk_index, entry));
  write(indexes);
}

std::uint64_t McapWriter::finish() {
  write(record(Opcode::data_end, Rope() << kNoChecksum));
  Rope counts;
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < counts_.size(); total += counts_[i++]) counts << id_of(i) << counts_[i];
  constexpr std::uint32_t kAttachments = 0, kMetadata = 0;
  Rope statistics = Rope() << total << schema_count_ << static_cast<std::uint32_t>(counts_.size()) << kAttachments
                           << kMetadata << chunk_count_ << start_ns_ << end_ns_;
  statistics = record(Opcode::statistics, statistics.add(sized(counts)));

  const std::uint64_t summary_start = file_.size();
  Rope offsets;
  for (const auto& [opcode, group] :
       {std::pair(Opcode::schema, &schemas_), std::pair(Opcode::channel, &channels_),
        std::pair(Opcode::chunk_index, &chunk_index_), std::pair(Opcode::statistics, &statistics)}) {
    offsets.add(
        record(Opcode::summary_offset, Rope() << static_cast<std::uint8_t>(opcode) << file_.size() << group->size()));
    write(*group);
  }
  write(offsets.add(record(Opcode::footer, Rope() << summary_start << file_.size() << kNoChecksum)).add(kMagic));
  const std::uint64_t size = file_.size();
  file_.commit();
  return size;
}

}  // namespace scanlight::io
