#include "io/sensors/number_table.h"

#include <algorithm>
#include <cmath>

#include "io/common/text.h"

namespace scanlight::io {
namespace {

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin();
    lines.push_back(text.substr(0, end));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
  return lines;
}

constexpr std::array<std::string_view, 9> kUnits{"s", "ms", "us", "ns", "m", "cm", "mm", "deg", "rad"};

std::string plain(std::string_view text) {
  std::string letters = to_lower(text);
  std::erase_if(letters, [](unsigned char c) { return std::isalnum(c) == 0; });
  return letters;
}

NumberTable::Column column_named(std::string_view cell) {
  std::size_t cut = cell.find_first_of("[(/");
  if (const std::size_t last = cell.find_last_of("_ ");
      cut == std::string_view::npos && last != cut && std::ranges::count(kUnits, plain(cell.substr(last))) > 0)
    cut = last;
  return {plain(cell.substr(0, cut)), cut == std::string_view::npos ? "" : plain(cell.substr(cut))};
}

}  // namespace

std::string read_text(const std::filesystem::path& path, std::string_view what) {
  constexpr std::uint64_t kMostBytes = 512 << 20;
  const InputFile file(path);
  if (file.size() > kMostBytes) fail_in(path, "is over the {} MB that {} may have.", kMostBytes >> 20, what);
  std::string text(as_text(file.read_all()));
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    const int low = text[0] == '\xFF' ? 0 : 1;
    std::u16string wide;
    for (std::size_t i = 0; i + 1 < text.size(); i += 2)
      wide += static_cast<char16_t>(static_cast<std::uint8_t>(text[i + low]) |
                                    static_cast<std::uint8_t>(text[i + 1 - low]) << 8);
    try {
      text = std::filesystem::path(wide).string();  // The standard library's one conversion that is not deprecated.
    } catch (const std::system_error&) {
      fail_in(path, "is damaged UTF-16. Save it as UTF-8.");
    }
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.ends_with('\x1A')) text.pop_back();
  if (text.find('\0') != std::string::npos) fail_in(path, "is not UTF-8 text, as {} must be.", what);
  return text;
}

NumberTable::NumberTable(std::filesystem::path path, std::string_view what)
    : path_(std::move(path)), text_(read_text(path_, what)) {
  constexpr std::size_t kSampledLines = 200, kChecksumDigits = 64;
  const std::vector<std::string_view> lines = lines_of(text_);
  std::vector<std::string> sample;
  for (const std::string_view line : lines) {
    if (sample.size() < kSampledLines && !trim(line).empty() && !is_comment(line)) sample.emplace_back(line);
  }
  const TableShape shape = detect_shape(sample);
  dialect_ = shape.dialect, columns_ = shape.column_count;
  if (columns_ == 0) fail_in(path_, "line 1: no row of numbers follows, so this is not {}.", what);

  Cells cells;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = lines[i].substr(0, is_comment(lines[i]) ? lines[i].size() : lines[i].find(" #"));
    dialect_.split(line, cells);
    if (cells.empty()) continue;
    if (lines_.empty()) {
      const std::size_t numbers = dialect_.count_numbers(cells);
      const bool is_words =
          numbers < std::min<std::size_t>(3, cells.size()) && !(cells.size() == columns_ && dialect_.number(cells[0]));
      if (is_words || is_comment(line)) {
        read_heading(line, i + 1);
        continue;
      }
    }
    // Hesai ends some of its files with a checksum.
    if (is_comment(line) || (cells.size() == 1 && cells[0].size() == kChecksumDigits)) continue;
    lines_.push_back(i + 1);
    if (cells.size() != columns_) fail(rows() - 1, "has {} values, where other lines have {}.", cells.size(), columns_);
    cells_.insert(cells_.end(), cells.begin(), cells.end());
  }
}

void NumberTable::read_heading(std::string_view line, std::size_t number) {
  Cells cells;
  dialect_.split(line.substr(std::min(line.find_first_not_of("#%/ "), line.size())), cells);
  if (cells.size() != columns_ || dialect_.count_numbers(cells) > 0) return;
  const auto is_unit = [](std::string_view cell) { return std::ranges::count(kUnits, plain(cell)) > 0; };
  if (!heading_.empty() && std::ranges::any_of(cells, is_unit)) {
    for (std::size_t i = 0; i < columns_; ++i) heading_[i].unit = plain(cells[i]);
    return;
  }
  heading_.resize(columns_);
  std::ranges::transform(cells, heading_.begin(), column_named);
  heading_line_ = number;
}

std::optional<std::size_t> NumberTable::find(std::initializer_list<std::string_view> names) const {
  const auto found = std::ranges::find_if(heading_, [&](const Column& column) {
    return std::ranges::any_of(names, [&](std::string_view name) {
      return name.starts_with('*') ? column.name.ends_with(name.substr(1)) : column.name == name;
    });
  });
  return found == heading_.end() ? std::nullopt : std::optional<std::size_t>(found - heading_.begin());
}

double NumberTable::at(std::size_t row, std::size_t column) const {
  const std::string_view cell = cells_[row * columns_ + column];
  const std::optional<double> value = dialect_.number(cell);
  if (!value || !std::isfinite(*value)) fail(row, "expected a finite number but found {}.", excerpt(cell));
  return *value;
}

void NumberTable::fail_at_top(std::string_view problem) const {
  fail_in(path_, "line {}: {}", heading_.empty() ? lines_[0] : heading_line_, problem);
}

}  // namespace scanlight::io
