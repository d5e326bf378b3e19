#include "io/meshes/statement_reader.h"

#include <limits>

namespace scanlight::io {

bool StatementReader::next() {
  std::optional<std::string_view> line;
  do {
    line = lines_.next_filled();
    if (!line) return false;
  } while (line->starts_with('#'));

  rest_ = *line;
  if (rest_.ends_with('\\')) {
    joined_ = rest_;
    while (joined_.ends_with('\\')) {
      joined_.back() = ' ';
      joined_ += trim(lines_.next().value_or(""));
    }
    rest_ = joined_;
  }
  keyword_ = to_lower(take_word(rest_));
  return true;
}

std::string_view StatementReader::word() {
  const std::string_view word = take_word(rest_);
  return word.starts_with('#') ? rest_ = {} : word;
}

std::optional<double> StatementReader::optional_number() {
  std::string_view after = rest_;
  const std::string_view word = take_word(after);
  if (word.empty()) return std::nullopt;
  std::optional<double> value = parse_number(word);
  // Exporters that obey the locale write decimal commas. None of them groups thousands.
  if (!value) {
    value = parse_number(word, ',');
    has_decimal_commas_ |= value.has_value();
  }
  // Microsoft's C library used to print NaN and infinity as 1.#IND and 1.#INF.
  if (!value && word.find("1.#") <= 1) value = std::numeric_limits<double>::quiet_NaN();
  if (value) rest_ = after;
  return value;
}

double StatementReader::number() {
  if (const auto value = optional_number()) return *value;
  return lines_.number(word());
}

void StatementReader::finish(std::vector<std::string>& notes) const {
  if (has_decimal_commas_) notes.emplace_back("Commas in numbers were read as decimal marks.");
}

}  // namespace scanlight::io
