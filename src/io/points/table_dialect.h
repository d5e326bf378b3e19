// How a table of text separates its cells and writes its numbers.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace scanlight::io {

using Cells = std::vector<std::string_view>;

struct Dialect {
  char delimiter = ' ';  ///< A space stands for any run of spaces and tabs.
  char decimal_mark = '.';

  /// The cells of a line, without their quotes and padding, and without empty cells at the end.
  void split(std::string_view line, Cells& cells) const;
  std::optional<double> number(std::string_view cell) const;
  std::size_t count_numbers(const Cells& cells) const;
};

/// Whether a line starts with # or //.
bool is_comment(std::string_view line);

struct TableShape {
  Dialect dialect;
  std::size_t column_count = 0;  ///< Of most lines; 0 if no line has three numbers.
};

/// The reading that finds the most numbers in lines of equal length.
TableShape detect_shape(const std::vector<std::string>& lines);

}  // namespace scanlight::io
