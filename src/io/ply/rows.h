// The records of one element, in a form that is the same for all three encodings.
#pragma once

#include <span>
#include <vector>

#include "base/portable.h"
#include "io/ply/header.h"
#include "io/splats/encodings.h"

namespace scanlight::io::ply {

inline constexpr std::size_t kRowsPerBatch = 32768;

[[gnu::always_inline]] inline double load_number(const std::byte* bytes, Type type) {
  if (type == Type::f32) return load_unaligned<float>(bytes);  // Spares most values the jump table.
  return with_type(type, [&](auto sample) { return static_cast<double>(load_unaligned<decltype(sample)>(bytes)); });
}

/// Consecutive records.
class Rows {
 public:
  /// The number of the first row within its element.
  std::uint64_t first() const { return first_; }
  std::size_t size() const { return size_; }

  [[gnu::always_inline]] double value(std::size_t row, const Property& scalar) const {
    return load_number(&scalars_[row * row_bytes_ + scalar.slot], scalar.held_type);
  }
  template <class T, std::size_t Count>
  [[gnu::always_inline]] std::array<T, Count> values(std::size_t row, const Group<Count>& group) const {
    std::array<T, Count> result;
    SL_UNROLL
    for (std::size_t i = 0; i < Count; ++i) result[i] = static_cast<T>(value(row, *group[i]));
    return result;
  }
  std::span<const double> items(std::size_t row, const Property& list) const {
    const std::size_t* bounds = &list_bounds_[row * list_count_ + list.slot];
    return std::span(items_).subspan(bounds[0], bounds[1] - bounds[0]);
  }

 private:
  friend class RowReader;

  std::uint64_t first_ = 0;
  std::size_t size_ = 0;
  std::size_t row_bytes_ = 0;
  std::size_t list_count_ = 0;
  Bytes scalars_;
  std::vector<double> items_;
  std::vector<std::size_t> list_bounds_;
};

/// Reads one element from its start. Several readers may be open on one file.
class RowReader {
 public:
  /// `element` must be one of the source's.
  RowReader(Source& source, const Element& element);

  /// The most rows that come at once, which keeps very wide ones within some megabytes.
  std::size_t max_rows() const;
  /// Up to `max_count` rows, valid until the next call; null after the last.
  const Rows* next(std::size_t max_count = kRowsPerBatch);

 private:
  void start(const Element& element);
  void skip_element();
  void read_text_row(std::byte* scalars);
  void read_binary_row(std::byte* scalars);
  void take_binary(Type type, std::byte* out);
  void note_trailing_data();
  [[noreturn]] void fail_cut_short(std::uint64_t found) const;

  Source& source_;
  LineReader lines_;
  const Element* element_ = nullptr;
  std::uint64_t row_ = 0;
  Rows rows_;
  std::uint64_t offset_ = 0;  ///< Of the next binary value.
  Bytes block_;               ///< Read ahead, for binary rows whose lengths differ.
  std::uint64_t block_offset_ = 0;
};

}  // namespace scanlight::io::ply
