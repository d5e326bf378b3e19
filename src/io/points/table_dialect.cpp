#include "io/points/table_dialect.h"

#include <algorithm>
#include <array>
#include <map>

#include "io/common/text.h"

namespace scanlight::io {
namespace {

/// Of two that read a file equally well, the earlier is taken.
constexpr std::array<Dialect, 9> kDialects = {
    {{',', '.'}, {';', '.'}, {'\t', '.'}, {'|', '.'}, {' ', '.'}, {';', ','}, {'\t', ','}, {' ', ','}, {',', ','}}};

}  // namespace

void Dialect::split(std::string_view line, Cells& cells) const {
  const auto ends_cell = [&](char c) { return c == delimiter || (delimiter == ' ' && c == '\t'); };
  cells.clear();
  for (std::size_t at = 0; at < line.size(); ++at) {
    while (at < line.size() && is_blank(line[at]) && (delimiter == ' ' || line[at] != delimiter)) ++at;
    const std::size_t start = at;
    for (bool quoted = false; at < line.size() && (quoted || !ends_cell(line[at])); ++at) {
      // A quote within a cell, such as the sign for inches, opens nothing.
      if (line[at] == '"' && line[start] == '"') quoted = !quoted;
    }
    const std::string_view cell = trim(line.substr(start, at - start));
    const bool in_quotes = cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
    cells.push_back(in_quotes ? trim(cell.substr(1, cell.size() - 2)) : cell);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

std::optional<double> Dialect::number(std::string_view cell) const { return parse_number(cell, decimal_mark); }

std::size_t Dialect::count_numbers(const Cells& cells) const {
  return std::ranges::count_if(cells, [&](std::string_view cell) { return number(cell).has_value(); });
}

bool is_comment(std::string_view line) {
  // A point whose first cell is a spreadsheet's error must not vanish as a comment.
  constexpr std::array<std::string_view, 6> kErrors = {"#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NAME?"};
  line = trim(line);
  const auto starts_line = [&](std::string_view start) { return line.starts_with(start); };
  return line.starts_with("//") || (line.starts_with('#') && std::ranges::none_of(kErrors, starts_line));
}

TableShape detect_shape(const std::vector<std::string>& lines) {
  TableShape best;
  std::size_t most_numbers = 0;
  Cells cells;
  for (const Dialect& dialect : kDialects) {
    std::map<std::size_t, std::size_t> numbers_by_length;
    for (const std::string& line : lines) {
      dialect.split(line, cells);
      const std::size_t numbers = dialect.count_numbers(cells);
      if (numbers >= 3 && !is_comment(line)) numbers_by_length[cells.size()] += numbers;
    }
    for (const auto [length, numbers] : numbers_by_length) {
      if (numbers <= most_numbers) continue;
      most_numbers = numbers;
      best = {dialect, length};
    }
  }
  return best;
}

}  // namespace scanlight::io
