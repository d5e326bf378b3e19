#include "io/points/pcd.h"

#include <algorithm>
#include <bit>
#include <map>

#include "io/common/text.h"
#include "io/points/binary_columns.h"
#include "io/points/deliver.h"
#include "io/points/lzf.h"
#include "io/points/slot.h"

namespace scanlight::io {
namespace {

/// Far above the longest feature descriptors, and low enough that sizes cannot overflow.
constexpr std::int64_t kMostValuesAField = 1 << 16;
constexpr std::size_t kMostHeaderLines = 1000;

struct Member {
  char kind;
  std::size_t value_bytes;
  std::size_t value_count;
  std::size_t first_byte;  ///< In a binary record.
  std::size_t first_word;  ///< In a line of text.
};

struct Header {
  std::vector<Member> members;
  std::vector<Binding> bindings;
  std::size_t record_bytes = 0;
  std::size_t record_words = 0;
  std::uint64_t count = 0;
  std::string encoding;
};

/// The words after each keyword, up to the DATA line.
using Entries = std::map<std::string, std::vector<std::string>>;

Entries read_entries(const InputFile& file, LineReader& lines) {
  Entries entries;
  while (!entries.contains("data")) {
    auto line = lines.next_filled();
    if (!line || lines.line_number() > kMostHeaderLines) {
      fail_in(file.path(), "has no DATA line, so it is not a PCD file or is cut short. Check its extension.");
    }
    auto& words = entries[to_lower(take_word(*line))];
    words.clear();
    while (!line->empty()) words.emplace_back(take_word(*line));
  }
  return entries;
}

std::uint64_t promised_count(const InputFile& file, const Entries& entries) {
  const auto number = [&](const std::string& key) -> std::optional<std::uint64_t> {
    const auto found = entries.find(key);
    if (found == entries.end()) return std::nullopt;
    const std::string word = found->second.empty() ? "" : found->second.front();
    const std::int64_t value = parse_integer(word).value_or(-1);
    if (value < 0) fail_in(file.path(), "gives {} for {} in its header. Export it again.", excerpt(word), key);
    return value;
  };
  const std::optional<std::uint64_t> points = number("points");
  const std::optional<std::uint64_t> width = number("width");
  std::uint64_t grid = 0;
  const bool overflows = __builtin_mul_overflow(width.value_or(0), number("height").value_or(1), &grid);
  if (overflows || (!points && !width) || (points && grid != 0 && *points != grid)) {
    fail_in(file.path(), "has a header whose POINTS is missing or is not WIDTH times HEIGHT. Export it again.");
  }
  return points.value_or(grid);
}

Header read_header(const InputFile& file, LineReader& lines) {
  Entries entries = read_entries(file, lines);
  const std::vector<std::string>& names = entries["fields"];
  entries.try_emplace("count", names.size(), "1");
  for (const char* key : {"size", "type", "count"}) {
    if (entries[key].size() != names.size()) {
      fail_in(file.path(), "names {} fields but gives the {} of {}. Export it again.", names.size(), key,
              entries[key].size());
    }
  }
  Header header{.bindings = bind_by_name(names),
                .count = promised_count(file, entries),
                .encoding = entries["data"].empty() ? "" : to_lower(entries["data"].front())};
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto kind = static_cast<char>(std::toupper(static_cast<unsigned char>(entries["type"][i].front())));
    const std::size_t bytes = parse_integer(entries["size"][i]).value_or(0);
    const std::int64_t count = parse_integer(entries["count"][i]).value_or(0);
    if (number_loader(kind, bytes) == nullptr || count < 1 || count > kMostValuesAField) {
      fail_in(file.path(), "gives the field {} an impossible TYPE, SIZE or COUNT. Export it again.", excerpt(names[i]));
    }
    header.members.push_back({kind, bytes, static_cast<std::size_t>(count), header.record_bytes, header.record_words});
    header.record_bytes += bytes * count;
    header.record_words += count;
  }
  if (!binds_position(header.bindings)) fail_in(file.path(), "has no fields x, y and z, so it holds no positions.");
  if (const auto rgb = column_of(header.bindings, Field::packed_rgb); rgb && header.members[*rgb].value_bytes != 4) {
    fail_in(file.path(), "has a field {} that is not 4 bytes of packed colour. Export it again.", excerpt(names[*rgb]));
  }
  return header;
}

/// Packed colour is 32 bits, printed as a whole number by some writers and as the float of those bits by others.
double packed_color(const LineReader& lines, std::string_view word) {
  if (const auto whole = parse_integer(word)) return static_cast<std::uint32_t>(*whole);
  return std::bit_cast<std::uint32_t>(static_cast<float>(lines.number(word)));
}

void read_ascii(const InputFile& file, const TakeBatch& take) {
  LineReader lines(file);
  const Header header = read_header(file, lines);
  Batcher batcher(take);
  Record record;
  std::vector<std::string_view> words;
  for (std::uint64_t found = 0; found < header.count; ++found) {
    auto line = lines.next_filled();
    for (words.clear(); line && !line->empty();) words.push_back(take_word(*line));
    if (words.size() < header.record_words && lines.offset() == file.size()) {
      fail_cut_short(file.path(), header.count, std::to_string(found));
    }
    if (words.size() != header.record_words) {
      lines.fail("has {} values where the header names {}. Export the file again.", words.size(), header.record_words);
    }
    for (const auto [field, column] : header.bindings) {
      const std::string_view word = words[header.members[column].first_word];
      record.set(field, field == Field::packed_rgb ? packed_color(lines, word) : lines.number(word));
    }
    if (!batcher.add(record, lines.progress())) return;
  }
  if (lines.next_filled()) lines.fail("follows the {} points that the header counts. Correct POINTS.", header.count);
  batcher.flush();
}

/// Compressed data holds all the values of one field, and then those of the next.
std::vector<BinaryColumn> binary_columns(const Header& header, bool field_by_field) {
  std::vector<BinaryColumn> columns;
  for (const auto [field, column] : header.bindings) {
    const Member& member = header.members[column];
    columns.push_back({field, number_loader(field == Field::packed_rgb ? 'U' : member.kind, member.value_bytes),
                       field_by_field ? member.first_byte * header.count : member.first_byte,
                       field_by_field ? member.value_bytes * member.value_count : header.record_bytes});
  }
  return columns;
}

Bytes expand(const InputFile& file, const Header& header, std::uint64_t offset) {
  if (header.count == 0) return {};
  constexpr Slot<std::array<std::uint32_t, 2>> kSizes;
  const auto [packed_bytes, expanded_bytes] = kSizes.get(file.read(offset, kSizes.end()).data());
  if (expanded_bytes % header.record_bytes == 0 && expanded_bytes / header.record_bytes == header.count) {
    if (auto bytes = expand_lzf(file.read(offset + kSizes.end(), packed_bytes), expanded_bytes))
      return std::move(*bytes);
  }
  fail_in(file.path(), "is damaged: its data does not expand to the {} points that it promises. Copy it again.",
          header.count);
}

}  // namespace

FileFacts read_pcd(const InputFile& file, const ReadOptions& options, Sink& sink) {
  require_content(file);
  LineReader lines(file);
  const Header header = read_header(file, lines);
  const std::uint64_t offset = lines.offset();
  PointSource source;
  if (column_of(header.bindings, Field::packed_rgb) && !column_of(header.bindings, Field::red)) {
    source.hints.color_bits = 8;
  }
  Bytes expanded;
  if (header.encoding == "ascii") {
    source.read = [&](const TakeBatch& take) { read_ascii(file, take); };
  } else if (header.encoding == "binary") {
    const std::uint64_t room = (file.size() - offset) / header.record_bytes;
    if (room < header.count) fail_cut_short(file.path(), header.count, std::to_string(room));
    source.read = [&](const TakeBatch& take) {
      read_columns(file, offset, binary_columns(header, false), header.count, take);
    };
  } else if (header.encoding == "binary_compressed") {
    expanded = expand(file, header, offset);
    source.read = [&](const TakeBatch& take) {
      read_columns(expanded, binary_columns(header, true), header.count, take);
    };
  } else {
    lines.fail("DATA is {}, but must be ascii, binary or binary_compressed.", excerpt(header.encoding));
  }
  return deliver(file, source, options, sink);
}

}  // namespace scanlight::io
