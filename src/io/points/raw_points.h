// Points as a file holds them, before units, colour depth and the scale of intensity are settled.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/common/reader.h"
#include "scanlight/data.h"

namespace scanlight::io {

struct RawPoints {
  Points points;                        ///< Positions in the file's units, and the arrays that need no scaling.
  std::vector<Float3> colors;           ///< In the file's scale.
  std::vector<float> intensities;       ///< In the file's scale.
  std::uint64_t invalid_count = 0;      ///< Records left out because the file marks them as not measured.
  std::uint64_t unfit_class_count = 0;  ///< Classes that are not whole numbers from 0 to 255.
  double progress = 1;
};

/// Takes a batch, and returns whether more are wanted.
using TakeBatch = std::function<bool(RawPoints)>;

enum class Field { x, y, z, red, green, blue, nx, ny, nz, intensity, classification, packed_rgb };
inline constexpr std::size_t kFieldCount = static_cast<std::size_t>(Field::packed_rgb) + 1;

using FieldTriple = std::array<Field, 3>;
inline constexpr FieldTriple kPositionFields = {Field::x, Field::y, Field::z};
inline constexpr FieldTriple kColorFields = {Field::red, Field::green, Field::blue};
inline constexpr FieldTriple kNormalFields = {Field::nx, Field::ny, Field::nz};

/// 0 to 2 for the fields of the position.
constexpr std::optional<int> axis_of(Field field) {
  return field <= Field::z ? std::optional(static_cast<int>(field)) : std::nullopt;
}
std::string_view field_name(Field field);

/// A column of a table or a member of a record, and the field that it fills.
struct Binding {
  Field field;
  std::size_t column;
};

/// Binds columns by their names, ignoring case and punctuation. Where several fit a field, the plainest name wins.
std::vector<Binding> bind_by_name(const std::vector<std::string>& names);
std::optional<std::size_t> column_of(const std::vector<Binding>& bindings, Field field);
bool binds_position(const std::vector<Binding>& bindings);

/// One point's values by field. The fields that have been set say which arrays the point joins.
class Record {
 public:
  void set(Field field, double value) {
    values_[static_cast<std::size_t>(field)] = value;
    present_.set(static_cast<std::size_t>(field));
  }
  void set(const FieldTriple& fields, const Double3& values) {
    for (int i = 0; i < 3; ++i) set(fields[i], values[i]);
  }
  double get(Field field) const { return values_[static_cast<std::size_t>(field)]; }
  Double3 get(const FieldTriple& fields) const { return {get(fields[0]), get(fields[1]), get(fields[2])}; }
  bool has(Field field) const { return present_[static_cast<std::size_t>(field)]; }
  bool has(const FieldTriple& fields) const { return has(fields[0]) && has(fields[1]) && has(fields[2]); }

  void append_to(RawPoints& batch) const;

 private:
  std::array<double, kFieldCount> values_{};
  std::bitset<kFieldCount> present_;
};

/// Gathers records that are read one by one into batches.
class Batcher {
 public:
  explicit Batcher(const TakeBatch& take) : take_(take) {}

  /// Returns whether more are wanted. All records between two flushes must have the same fields.
  bool add(const Record& record, double progress);
  void count_invalid() { ++batch_.invalid_count; }
  bool flush();

 private:
  const TakeBatch& take_;
  RawPoints batch_;
};

}  // namespace scanlight::io
