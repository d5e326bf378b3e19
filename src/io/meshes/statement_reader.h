#pragma once

#include <string>
#include <vector>

#include "io/common/text.h"

namespace scanlight::io {

/// Reads OBJ, MTL and ASCII STL, in which a line is a keyword and its arguments. Blank lines and comments are passed
/// over, and a line that ends in a backslash continues.
class StatementReader {
 public:
  explicit StatementReader(const InputFile& file) : lines_(file) {}

  /// Moves to the next statement; false at the end of the file.
  bool next();

  /// Whether the statement's keyword is this one, in any letter case. `keyword` is in lower case.
  bool is(std::string_view keyword) const { return keyword_ == keyword; }
  const std::string& keyword() const { return keyword_; }
  /// The next argument; empty after the last or at a comment.
  std::string_view word();
  /// The arguments not yet taken, as one name. Names may hold spaces and `#`.
  std::string_view rest() const { return trim(rest_); }
  /// The next argument, which must be a number.
  double number();
  /// The next argument if it is a number.
  std::optional<double> optional_number();

  const LineReader& lines() const { return lines_; }
  /// Notes what was guessed about the text.
  void finish(std::vector<std::string>& notes) const;

 private:
  LineReader lines_;
  std::string joined_;
  std::string keyword_;
  std::string_view rest_;
  bool has_decimal_commas_ = false;
};

/// A file name without the quotes that some exporters put around it.
inline std::string unquoted(std::string_view name) {
  const bool is_quoted = name.size() >= 2 && name.starts_with('"') && name.ends_with('"');
  return std::string(is_quoted ? name.substr(1, name.size() - 2) : name);
}

}  // namespace scanlight::io
