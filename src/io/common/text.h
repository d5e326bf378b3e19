// Lines, words and numbers of text formats.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/fail.h"
#include "base/file.h"

namespace scanlight::io {

/// The lines of a file of any size, which may end in LF, CRLF or CR. A UTF-8 byte-order mark is skipped.
class LineReader {
 public:
  explicit LineReader(const InputFile& file);

  /// The next line without its ending, valid until the next call; nothing at the end of the file.
  std::optional<std::string_view> next();
  /// The same, but trimmed, and passing over blank lines.
  std::optional<std::string_view> next_filled();

  /// Of the last line returned, counting from 1.
  std::uint64_t line_number() const { return line_number_; }
  /// Where the next line starts, or the binary data that follows a text header.
  std::uint64_t offset() const { return loaded_ - (buffer_.size() - start_); }
  /// How much of the file lies behind, 0 to 1.
  double progress() const;

  /// Fails with a message that starts with the file's name and the line's number.
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    fail_in(file_.path(), "line {}: {}", line_number_, fmt::format(format, std::forward<Args>(args)...));
  }
  /// parse_number() that fails, naming the line and the word.
  double number(std::string_view word) const;
  /// parse_integer() that fails, naming the line and the word.
  std::int64_t integer(std::string_view word) const;

 private:
  void load_block();

  const InputFile& file_;
  std::string buffer_;
  std::size_t start_ = 0;     ///< Of the next line in the buffer.
  std::uint64_t loaded_ = 0;  ///< Bytes of the file that have entered the buffer.
  std::uint64_t line_number_ = 0;
};

constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Removes the first run of characters other than spaces and tabs from `text` and returns it; empty if there is none.
constexpr std::string_view take_word(std::string_view& text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  std::size_t length = 0;
  while (length < text.size() && !is_blank(text[length])) ++length;
  const std::string_view word = text.substr(0, length);
  text.remove_prefix(length);
  return word;
}

/// The whole of `word` as a number, correctly rounded and in any locale. A leading +, `nan` and `inf` are accepted.
std::optional<double> parse_number(std::string_view word, char decimal_mark = '.');
std::optional<std::int64_t> parse_integer(std::string_view word);

/// With ASCII letters in lower case.
std::string to_lower(std::string_view text);

/// Text from a file, fit for a message: quoted, escaped and short.
std::string excerpt(std::string_view text);

}  // namespace scanlight::io
