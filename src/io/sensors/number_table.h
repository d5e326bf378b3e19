// A small table of numbers, as people and spreadsheets save it.
#pragma once

#include "base/fail.h"
#include "io/points/table_dialect.h"

namespace scanlight::io {

/// A file's text as UTF-8, without a byte-order mark. `what` names the kind of file, for messages.
std::string read_text(const std::filesystem::path& path, std::string_view what);

/// Comments, blank rows and titles are passed over. Every row has as many cells, and there is at least one row.
class NumberTable {
 public:
  struct Column {
    std::string name;  ///< In lower case, of letters and digits alone.
    std::string unit;  ///< From "time [ns]", "time/s" or "time_ms".
  };

  NumberTable(std::filesystem::path path, std::string_view what);
  NumberTable(const NumberTable&) = delete;
  NumberTable& operator=(const NumberTable&) = delete;

  std::size_t rows() const { return lines_.size(); }
  std::size_t columns() const { return columns_; }
  /// Empty if there is none.
  const std::vector<Column>& heading() const { return heading_; }
  /// The first column with one of these names. A name that starts with * matches any that ends so.
  std::optional<std::size_t> find(std::initializer_list<std::string_view> names) const;

  /// Fails unless the cell is a finite number.
  double at(std::size_t row, std::size_t column) const;

  template <class... Args>
  [[noreturn]] void fail(std::size_t row, fmt::format_string<Args...> format, Args&&... args) const {
    fail_in(path_, "line {}: {}", lines_[row], fmt::format(format, std::forward<Args>(args)...));
  }
  /// Names the line of the heading, or without one that of the first row.
  [[noreturn]] void fail_at_top(std::string_view problem) const;

 private:
  void read_heading(std::string_view line, std::size_t number);

  std::filesystem::path path_;
  std::string text_;
  Dialect dialect_;
  std::size_t columns_ = 0, heading_line_ = 0;
  std::vector<Column> heading_;
  Cells cells_;
  std::vector<std::size_t> lines_;
};

}  // namespace scanlight::io
