#include "io/common/text.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <memory>

namespace scanlight::io {
namespace {

constexpr std::size_t kBlockBytes = 256 << 10;
/// Keeps a binary file that is mistaken for text from being loaded whole.
constexpr std::size_t kLongestLineBytes = 64 << 20;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

template <class T>
std::optional<T> parse_whole(std::string_view word, char decimal_mark) {
  const fast_float::parse_options options(
      fast_float::chars_format::general | fast_float::chars_format::allow_leading_plus, decimal_mark);
  T value{};
  const char* begin = std::to_address(word.begin());
  const char* end = begin + word.size();
  const auto result = fast_float::from_chars_advanced(begin, end, value, options);
  // A float that is out of range has been rounded to zero or infinity, which is its value.
  const bool rounded = std::is_floating_point_v<T> && result.ec == std::errc::result_out_of_range;
  if (result.ptr != end || (result.ec != std::errc() && !rounded)) return std::nullopt;
  return value;
}

}  // namespace

LineReader::LineReader(const InputFile& file) : file_(file) {
  load_block();
  if (buffer_.starts_with(kByteOrderMark)) start_ = kByteOrderMark.size();
}

void LineReader::load_block() {
  buffer_.erase(0, std::exchange(start_, 0));
  const std::size_t kept = buffer_.size();
  if (kept > kLongestLineBytes) {
    fail_in(file_.path(), "line {} is over {} MB long. Check that this is a text file.", line_number_ + 1,
            kLongestLineBytes >> 20);
  }
  // Growing with the line keeps the search for its end linear.
  const std::size_t count = std::min<std::uint64_t>(std::max(kBlockBytes, kept), file_.size() - loaded_);
  buffer_.resize(kept + count);
  file_.read(loaded_, std::as_writable_bytes(std::span(buffer_).subspan(kept)));
  loaded_ += count;
}

std::optional<std::string_view> LineReader::next() {
  while (true) {
    const std::string_view rest = std::string_view(buffer_).substr(start_);
    const std::size_t length = std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; }) - rest.begin();
    // One byte past the ending must be in view to tell CR from CRLF.
    if (length + 1 >= rest.size() && loaded_ < file_.size()) {
      load_block();
      continue;
    }
    if (rest.empty()) return std::nullopt;
    start_ += std::min(rest.size(), length + (rest.substr(length).starts_with("\r\n") ? 2 : 1));
    ++line_number_;
    return rest.substr(0, length);
  }
}

std::optional<std::string_view> LineReader::next_filled() {
  while (const auto line = next()) {
    if (const std::string_view trimmed = trim(*line); !trimmed.empty()) return trimmed;
  }
  return std::nullopt;
}

double LineReader::progress() const {
  return file_.size() == 0 ? 1 : static_cast<double>(offset()) / static_cast<double>(file_.size());
}

double LineReader::number(std::string_view word) const {
  if (const auto value = parse_number(word)) return *value;
  fail("expected a number but found {}. Correct the line or export the file again.", excerpt(word));
}

std::int64_t LineReader::integer(std::string_view word) const {
  if (const auto value = parse_integer(word)) return *value;
  fail("expected a whole number but found {}. Correct the line or export the file again.", excerpt(word));
}

std::optional<double> parse_number(std::string_view word, char decimal_mark) {
  return parse_whole<double>(word, decimal_mark);
}

std::optional<std::int64_t> parse_integer(std::string_view word) { return parse_whole<std::int64_t>(word, '.'); }

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kShownBytes = 40;
  if (text.empty()) return "nothing";
  return fmt::format("{:?}{}", text.substr(0, kShownBytes), text.size() > kShownBytes ? "..." : "");
}

}  // namespace scanlight::io
