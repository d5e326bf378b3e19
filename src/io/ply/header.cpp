#include "io/ply/header.h"

#include <algorithm>

namespace scanlight::io::ply {
namespace {

/// Far above any real header. It bounds the searches by name, and the size of a row.
constexpr std::uint64_t kMaxHeaderLines = 10000;

Type parse_type(const LineReader& lines, std::string_view word) {
  constexpr std::string_view kNames[][2] = {
      {"char", "int8"},   {"uchar", "uint8"}, {"short", "int16"},   {"ushort", "uint16"}, {"int", "int32"},
      {"uint", "uint32"}, {"int64", "int64"}, {"uint64", "uint64"}, {"float", "float32"}, {"double", "float64"}};
  for (std::size_t i = 0; i < std::size(kNames); ++i) {
    if (word == kNames[i][0] || word == kNames[i][1]) return static_cast<Type>(i);
  }
  lines.fail("expected a type such as float or uchar but found {}. Correct the header.", excerpt(word));
}

Encoding parse_format(const LineReader& lines, std::string_view words) {
  const std::string_view name = take_word(words);
  if (name == "ascii") return Encoding::ascii;
  if (name == "binary_little_endian") return Encoding::little_endian;
  if (name == "binary_big_endian") return Encoding::big_endian;
  lines.fail("expected ascii, binary_little_endian or binary_big_endian but found {}. Correct the header.",
             excerpt(name));
}

void add_element(const LineReader& lines, std::string_view words, Header& header) {
  const std::string_view name = take_word(words);
  const std::int64_t count = lines.integer(trim(words));
  if (count < 0) lines.fail("the count {} is negative. Correct the header.", count);
  if (header.element(name) != nullptr) lines.fail("{} is declared twice. Correct the header.", excerpt(name));
  header.elements.push_back({std::string(name), static_cast<std::uint64_t>(count)});
}

void add_property(const LineReader& lines, std::string_view words, Header& header) {
  if (header.elements.empty()) lines.fail("a property comes before any element. Correct the header.");
  Element& element = header.elements.back();
  Property property;
  std::string_view type = take_word(words);
  if (type == "list") {
    property.length_type = parse_type(lines, take_word(words));
    type = take_word(words);
  }
  property.type = parse_type(lines, type);
  property.held_type = header.encoding == Encoding::ascii ? Type::f64 : property.type;
  property.name = trim(words);
  if (property.length_type) {
    property.slot = element.list_count++;
  } else {
    property.slot = std::exchange(element.row_bytes, element.row_bytes + size_of(property.held_type));
  }
  element.properties.push_back(std::move(property));
}

const Property* find(const Element& element, std::initializer_list<std::string_view> names, bool is_list) {
  for (const std::string_view name : names) {
    for (const Property& property : element.properties) {
      if (property.name == name && property.length_type.has_value() == is_list) return &property;
    }
  }
  return nullptr;
}

}  // namespace

const Property* Element::scalar(std::initializer_list<std::string_view> names) const {
  return find(*this, names, false);
}

const Property* Element::list(std::initializer_list<std::string_view> names) const { return find(*this, names, true); }

const Element* Header::element(std::string_view name) const {
  const auto found = std::ranges::find(elements, name, &Element::name);
  return found == elements.end() ? nullptr : &*found;
}

Header parse_header(LineReader& lines) {
  const std::string_view magic = lines.next_filled().value_or("");
  if (magic != "ply" && magic != "PLY") {
    lines.fail("expected \"ply\" but found {}. Check that this is a PLY file.", excerpt(magic));
  }
  Header header;
  bool has_format = false;
  while (const auto line = lines.next_filled()) {
    const std::string lower = to_lower(*line);
    std::string_view words = lower;
    const std::string_view keyword = take_word(words);
    if (lines.line_number() > kMaxHeaderLines) break;
    if (keyword == "comment" || keyword == "obj_info") {
      header.comments.emplace_back(trim(line->substr(keyword.size())));
    } else if (!has_format) {
      if (keyword != "format") lines.fail("expected the format line but found {}. Correct the header.", excerpt(*line));
      header.encoding = parse_format(lines, words);
      has_format = true;
    } else if (keyword == "element") {
      add_element(lines, words, header);
    } else if (keyword == "property") {
      add_property(lines, words, header);
    } else if (keyword == "end_header") {
      return header;
    } else {
      lines.fail("expected element, property or end_header but found {}. Correct the header.", excerpt(*line));
    }
  }
  lines.fail("the header has no end_header by here, so the file is cut short or damaged. Copy or export it again.");
}

void Source::note(std::string sentence) {
  if (std::ranges::find(notes, sentence) == notes.end()) notes.push_back(std::move(sentence));
}

const Property& Source::require_scalar(const Element& element, std::string_view name) const {
  if (const Property* property = element.scalar({name})) return *property;
  fail_in(file.path(), "its {} element has no property {}. Export it again with that property.", element.name, name);
}

}  // namespace scanlight::io::ply
