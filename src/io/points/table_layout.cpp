#include "io/points/table_layout.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/common/text.h"
#include "io/points/table_guess.h"
#include "io/points/table_heading.h"

namespace scanlight::io {
namespace {

constexpr std::size_t kSampleLines = 1000;
constexpr std::size_t kSampleBytes = 256 << 10;

/// The first lines that are not blank.
struct Sample {
  std::vector<std::string> lines;
  std::vector<std::uint64_t> line_numbers;
};

Sample read_sample(const InputFile& file) {
  Sample sample;
  LineReader reader(file);
  for (std::size_t bytes = 0; sample.lines.size() < kSampleLines && bytes < kSampleBytes;) {
    const auto line = reader.next();
    if (!line) break;
    if (line->find_first_not_of(" \t,;|\"") == std::string_view::npos) continue;
    sample.lines.emplace_back(*line);
    sample.line_numbers.push_back(reader.line_number());
    bytes += line->size();
  }
  return sample;
}

class LayoutFinder {
 public:
  LayoutFinder(const InputFile& file, TableFormat format)
      : file_(file), format_(format), sample_(read_sample(file)), shape_(detect_shape(sample_.lines)) {}

  TableLayout find() {
    const std::size_t first =
        std::ranges::find_if(sample_.lines, [&](const auto& line) { return is_point(line); }) - sample_.lines.begin();
    if (shape_.column_count == 0) {
      require_no_points();
      return layout_;
    }
    layout_.dialect = shape_.dialect;
    layout_.first_point_line = sample_.line_numbers[first];
    layout_.most_cells = shape_.column_count;
    sample_columns(first);
    for (std::size_t i = first; i > 0 && layout_.bindings.empty(); --i) try_header(i - 1);
    if (layout_.bindings.empty()) guess();
    // Free text at the end of a line may hold delimiters.
    if (!is_numeric(layout_.most_cells - 1)) layout_.most_cells = SIZE_MAX;
    const auto is_title = [&](const std::string& line) {
      return line != layout_.header_line && !is_comment(line) && !parse_integer(trim(line));
    };
    if (const auto titles = std::ranges::count_if(std::span(sample_.lines).first(first), is_title); titles > 0) {
      layout_.notes.push_back(fmt::format("Skipped {} lines of text before the points start on line {}.", titles,
                                          layout_.first_point_line));
    }
    if (shape_.dialect.decimal_mark == ',') layout_.notes.emplace_back("Commas in numbers are read as decimal marks.");
    return layout_;
  }

 private:
  /// Generous, so that a faulty first point is reported and not skipped as a title.
  bool is_point(const std::string& line) const {
    Cells cells;
    shape_.dialect.split(line, cells);
    const std::size_t numbers = shape_.dialect.count_numbers(cells);
    const auto is_number = [&](std::string_view cell, bool) { return shape_.dialect.number(cell).has_value(); };
    const bool three_in_a_row = !std::ranges::search_n(cells, 3, true, is_number).empty();
    return !is_comment(line) && (three_in_a_row || (numbers >= 2 && 2 * numbers > cells.size()) ||
                                 (numbers >= 3 && cells.size() == shape_.column_count));
  }

  /// Comments, a count or a header alone make an empty table; anything more is some other kind of file.
  void require_no_points() const {
    for (std::size_t i = 0; i < sample_.lines.size(); ++i) {
      const std::string& line = sample_.lines[i];
      const auto is_header = [&](char delimiter) { return binds_position(read_heading(line, {delimiter}).bindings); };
      const bool is_count = sample_.lines.size() == 1 && parse_integer(trim(line));
      if (sample_.lines.size() < kSampleLines &&
          (is_comment(line) || is_count || std::ranges::any_of(std::string_view(" ,;"), is_header))) {
        continue;
      }
      fail_in(
          file_.path(),
          "has no line with three numbers; line {} is {}. Save x, y and z as UTF-8 text, without thousands separators.",
          sample_.line_numbers[i], excerpt(line));
    }
  }

  /// Keeps the columns that hold numbers in most lines.
  void sample_columns(std::size_t first) {
    std::vector<SampledColumn> columns(shape_.column_count);
    std::vector<std::size_t> number_counts(columns.size());
    Cells cells;
    for (const std::string& line : std::span(sample_.lines).subspan(first)) {
      shape_.dialect.split(line, cells);
      if (cells.size() != columns.size() || !is_point(line)) continue;
      for (std::size_t i = 0; i < columns.size(); ++i) {
        const std::optional<double> value = shape_.dialect.number(cells[i]);
        columns[i].values.push_back(value.value_or(NAN));
        number_counts[i] += value ? 1 : 0;
      }
    }
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (2 * number_counts[i] >= columns[i].values.size()) numeric_.push_back({i, std::move(columns[i].values)});
    }
  }

  bool is_numeric(std::size_t column) const {
    return std::ranges::find(numeric_, column, &SampledColumn::index) != numeric_.end();
  }

  void try_header(std::size_t index) {
    const std::string& line = sample_.lines[index];
    Heading heading = read_heading(line, shape_.dialect);
    const auto x = column_of(heading.bindings, Field::x);
    const auto y = column_of(heading.bindings, Field::y);
    if (!x || !y) return;
    // Only a delimiter keeps the place of columns that are left empty.
    const bool spaced = shape_.dialect.delimiter == ' ';
    if (heading.names.size() < shape_.column_count || (spaced && heading.names.size() > shape_.column_count)) {
      if (is_comment(line) && !heading.in_degrees && *y == *x + 1) return;
      fail_in(file_.path(),
              "line {} names {} columns, but the points have {}. Give each column one name, and keep the delimiter out "
              "of names and numbers.",
              sample_.line_numbers[index], heading.names.size(), shape_.column_count);
    }
    if (!column_of(heading.bindings, Field::z)) {
      fail_in(file_.path(), "line {} names no column z. Name the column of heights z.", sample_.line_numbers[index]);
    }
    layout_.header_line = line;
    layout_.most_cells = heading.names.size();
    layout_.in_degrees = heading.in_degrees;
    for (const auto [field, column] : heading.bindings) {
      const std::optional<int> axis = axis_of(field);
      if (!axis && (field == Field::packed_rgb || !is_numeric(column))) {
        layout_.notes.push_back(fmt::format("The column {} is left out.", excerpt(heading.names[column])));
        continue;
      }
      layout_.bindings.push_back({field, column});
      if (!axis || heading.units[column].empty() || (heading.in_degrees && *axis < 2)) continue;
      const std::optional<double> metres = metres_per(heading.units[column]);
      layout_.metres_per_unit[*axis] = metres.value_or(1);
      if (!metres) layout_.notes.push_back(fmt::format("The unit {} is unknown.", excerpt(heading.units[column])));
    }
  }

  void guess() {
    if (numeric_.size() < 3 || numeric_[2].index != numeric_[0].index + 2) {
      fail_in(file_.path(),
              "has no three neighbouring columns of numbers from line {} on. Add a header with x, y and z.",
              layout_.first_point_line);
    }
    if (format_ == TableFormat::xyz && starts_with_numbering(numeric_)) {
      fail_in(
          file_.path(),
          "seems to number its points in the first column, so x and y are in doubt. Add a header such as id,x,y,z.");
    }
    layout_.bindings = guess_bindings(numeric_, format_ == TableFormat::pts);
    if (shape_.column_count == 3) return;
    std::vector<std::string_view> names(shape_.column_count, "-");
    for (const auto [field, column] : layout_.bindings) names[column] = field_name(field);
    layout_.notes.push_back(
        fmt::format("The columns are read as {}; a header line would override this.", fmt::join(names, " ")));
  }

  const InputFile& file_;
  TableFormat format_;
  Sample sample_;
  TableShape shape_;
  std::vector<SampledColumn> numeric_;
  TableLayout layout_;
};

}  // namespace

TableLayout read_table_layout(const InputFile& file, TableFormat format) { return LayoutFinder(file, format).find(); }

}  // namespace scanlight::io
