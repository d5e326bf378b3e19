#include "io/ply/rows.h"

#include <algorithm>
#include <limits>

namespace scanlight::io::ply {
namespace {

constexpr std::size_t kMaxBatchBytes = 16 << 20;
constexpr std::size_t kBlockBytes = 256 << 10;

bool fits(double value, Type type) {
  return is_real(type) || with_type(type, [&](auto sample) {
           using Limits = std::numeric_limits<decltype(sample)>;
           return value >= static_cast<double>(Limits::lowest()) && value <= static_cast<double>(Limits::max()) &&
                  value == std::floor(value);
         });
}

void swap_scalars(const Element& element, Bytes& rows) {
  for (auto row = rows.begin(); row != rows.end(); row += static_cast<std::ptrdiff_t>(element.row_bytes)) {
    for (const Property& scalar : element.properties) {
      std::byte* value = &*row + scalar.slot;
      with_type(scalar.type, [&](auto sample) { std::reverse(value, value + sizeof sample); });
    }
  }
}

}  // namespace

RowReader::RowReader(Source& source, const Element& element) : source_(source), lines_(source.file) {
  parse_header(lines_);
  offset_ = lines_.offset();
  for (const Element& earlier : source.header.elements) {
    start(earlier);
    if (&earlier == &element) break;
    skip_element();
  }
}

void RowReader::start(const Element& element) {
  element_ = &element;
  row_ = element.properties.empty() ? element.count : 0;
  rows_.row_bytes_ = element.row_bytes;
  rows_.list_count_ = element.list_count;
  if (source_.header.encoding != Encoding::ascii && element.list_count == 0 && element.row_bytes > 0) {
    const std::uint64_t room = (source_.file.size() - offset_) / element.row_bytes;
    if (room < element.count) fail_cut_short(room);
  }
}

void RowReader::skip_element() {
  if (source_.header.encoding == Encoding::ascii) {
    for (; row_ < element_->count; ++row_) {
      if (!lines_.next_filled()) fail_cut_short(row_);
    }
  } else if (element_->list_count == 0) {
    offset_ += element_->count * element_->row_bytes;
  } else {
    while (next() != nullptr) {
    }
  }
}

std::size_t RowReader::max_rows() const {
  return kMaxBatchBytes / (element_->row_bytes + sizeof(std::size_t) * element_->list_count);
}

const Rows* RowReader::next(std::size_t max_count) {
  if (row_ == element_->count) {
    note_trailing_data();
    return nullptr;
  }
  rows_.first_ = row_;
  rows_.size_ = std::min<std::uint64_t>({max_count, max_rows(), element_->count - row_});
  rows_.scalars_.resize(rows_.size_ * element_->row_bytes);
  rows_.items_.clear();
  rows_.list_bounds_.assign(1, 0);

  const Encoding encoding = source_.header.encoding;
  if (encoding != Encoding::ascii && element_->list_count == 0) {
    source_.file.read(offset_, rows_.scalars_);
    if (encoding == Encoding::big_endian) swap_scalars(*element_, rows_.scalars_);
    offset_ += rows_.scalars_.size();
    row_ += rows_.size_;
    return &rows_;
  }
  for (std::size_t i = 0; i < rows_.size_; ++i, ++row_) {
    std::byte* scalars = rows_.scalars_.data() + i * element_->row_bytes;
    encoding == Encoding::ascii ? read_text_row(scalars) : read_binary_row(scalars);
  }
  return &rows_;
}

void RowReader::read_text_row(std::byte* scalars) {
  std::string_view words = lines_.next_filled().value_or("");
  if (words.empty()) fail_cut_short(row_);
  const auto take = [&](const Property& property, Type type) {
    const std::string_view word = take_word(words);
    if (word.empty()) {
      lines_.fail("{} {} of {} has no value for {}. Correct the line or the header, or export the file again.",
                  element_->name, row_ + 1, element_->count, excerpt(property.name));
    }
    const double value = lines_.number(word);
    if (!fits(value, type)) {
      lines_.fail("{} does not fit the type of {}. Correct the line or the header.", excerpt(word),
                  excerpt(property.name));
    }
    return value;
  };
  for (const Property& property : element_->properties) {
    if (property.length_type) {
      const auto length = static_cast<std::uint32_t>(take(property, Type::u32));
      for (std::uint32_t i = 0; i < length; ++i) rows_.items_.push_back(take(property, property.type));
      rows_.list_bounds_.push_back(rows_.items_.size());
    } else {
      const double value = take(property, property.type);
      std::memcpy(scalars + property.slot, &value, sizeof value);
    }
  }
  if (!words.empty()) {
    lines_.fail("{} {} has more values than the header declares: {}. Correct the line or the header.", element_->name,
                row_ + 1, excerpt(trim(words)));
  }
}

void RowReader::read_binary_row(std::byte* scalars) {
  const auto take = [&](Type type) {
    std::byte bytes[sizeof(double)];
    take_binary(type, bytes);
    return load_number(bytes, type);
  };
  for (const Property& property : element_->properties) {
    if (!property.length_type) {
      take_binary(property.type, scalars + property.slot);
      continue;
    }
    const double length = take(*property.length_type);
    const std::uint64_t room = (source_.file.size() - offset_) / size_of(property.type);
    if (!(length >= 0 && length <= static_cast<double>(room))) fail_cut_short(row_);
    for (auto left = static_cast<std::uint64_t>(length); left > 0; --left) rows_.items_.push_back(take(property.type));
    rows_.list_bounds_.push_back(rows_.items_.size());
  }
}

void RowReader::take_binary(Type type, std::byte* out) {
  with_type(type, [&](auto sample) {
    if (offset_ + sizeof sample > block_offset_ + block_.size()) {
      block_offset_ = offset_;
      block_ = source_.file.read(offset_, std::min<std::uint64_t>(kBlockBytes, source_.file.size() - offset_));
      if (block_.size() < sizeof sample) fail_cut_short(row_);
    }
    std::memcpy(out, &block_[offset_ - block_offset_], sizeof sample);
    if (source_.header.encoding == Encoding::big_endian) std::reverse(out, out + sizeof sample);
    offset_ += sizeof sample;
  });
}

void RowReader::note_trailing_data() {
  const Element* end = source_.header.elements.data() + source_.header.elements.size();
  if (std::any_of(element_ + 1, end, [](const Element& later) { return later.count > 0; })) return;
  if (source_.header.encoding == Encoding::ascii) {
    if (!lines_.next_filled()) return;
    source_.note(
        fmt::format("The lines from {} on are beyond the header's counts and were not read.", lines_.line_number()));
  } else if (const std::uint64_t left = source_.file.size() - offset_; left > 2) {  // Some writers end with a newline.
    source_.note(fmt::format("The last {} bytes are beyond the header's counts and were not read.", left));
  }
}

void RowReader::fail_cut_short(std::uint64_t found) const {
  fail_in(source_.file.path(),
          "is cut short: the header promises {} {} records, but {} were found. Copy or export it again.",
          element_->count, excerpt(element_->name), found);
}

}  // namespace scanlight::io::ply
