#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "io/common/text.h"

namespace scanlight::io::ply {

enum class Encoding { ascii, little_endian, big_endian };

enum class Type : std::uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f32, f64 };

/// Calls `visit` with a value of the C++ type that `type` stands for.
template <class Visit>
[[gnu::always_inline]] inline auto with_type(Type type, const Visit& visit) {
  switch (type) {
    case Type::i8: return visit(std::int8_t{});
    case Type::u8: return visit(std::uint8_t{});
    case Type::i16: return visit(std::int16_t{});
    case Type::u16: return visit(std::uint16_t{});
    case Type::i32: return visit(std::int32_t{});
    case Type::u32: return visit(std::uint32_t{});
    case Type::i64: return visit(std::int64_t{});
    case Type::u64: return visit(std::uint64_t{});
    case Type::f32: return visit(float{});
    case Type::f64: break;
  }
  return visit(double{});
}

inline std::size_t size_of(Type type) {
  return with_type(type, [](auto value) { return sizeof value; });
}

inline bool is_real(Type type) { return type == Type::f32 || type == Type::f64; }

struct Property {
  std::string name;  ///< In lower case.
  Type type = Type::f32;
  std::optional<Type> length_type;  ///< Only for a list.
  /// How Rows hold it. Text is held as float64 whatever its type, so that no printed digit is lost.
  Type held_type = Type::f32;
  std::size_t slot = 0;  ///< For a scalar, its offset in a row; for a list, its number among the lists.
};

struct Element {
  std::string name;  ///< In lower case.
  std::uint64_t count = 0;
  std::vector<Property> properties;
  std::size_t row_bytes = 0;  ///< Of the scalars, as Rows hold them.
  std::size_t list_count = 0;

  /// The first of these names that is present, or null.
  const Property* scalar(std::initializer_list<std::string_view> names) const;
  const Property* list(std::initializer_list<std::string_view> names) const;
};

/// Properties that belong together, such as x, y and z.
template <std::size_t Count>
using Group = std::array<const Property*, Count>;

struct Header {
  Encoding encoding = Encoding::ascii;
  std::vector<std::string> comments;
  std::vector<Element> elements;

  /// Null if there is none.
  const Element* element(std::string_view name) const;
};

/// Leaves `lines` at the start of the data.
Header parse_header(LineReader& lines);

/// A file that is being read.
struct Source {
  const InputFile& file;
  Header header;
  std::vector<std::string> notes;

  /// Adds a note, unless an earlier pass over the same data has.
  void note(std::string sentence);
  const Property& require_scalar(const Element& element, std::string_view name) const;

  /// `prefix` followed by each suffix.
  template <std::size_t Count>
  Group<Count> require_group(const Element& element, std::string_view prefix,
                             const char* const (&suffixes)[Count]) const {
    Group<Count> group{};
    for (std::size_t i = 0; i < Count; ++i) group[i] = &require_scalar(element, std::string(prefix) + suffixes[i]);
    return group;
  }
};

}  // namespace scanlight::io::ply
