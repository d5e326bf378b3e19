#include "api/setting_text.h"

#include <charconv>
#include <cmath>
#include <ranges>

namespace scanlight::setting_text {
namespace {

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

bool parse_scaled(std::string_view text, double base, std::uint64_t& value) {
  if (text.ends_with('B') || text.ends_with('b')) text.remove_suffix(text.ends_with("iB") ? 2 : 1);
  const std::size_t power =
      text.empty() ? 0 : std::string_view("KMGT").find(static_cast<char>(std::toupper(text.back()))) + 1;
  double number = 0;
  if (!parse(text.substr(0, text.size() - (power > 0 ? 1 : 0)), number)) return false;
  number *= std::pow(base, power);
  if (number < 0 || number > 1e18) return false;
  value = std::llround(number);
  return true;
}

}  // namespace

bool parse(std::string_view text, double& value) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() && std::isfinite(value);
}

bool parse_numbers(std::string_view text, std::string_view separators, std::span<double> values) {
  for (double& value : values) {
    const std::size_t end = &value == &values.back() ? text.size() : text.find_first_of(separators);
    if (end == std::string_view::npos || !parse(text.substr(0, end), value)) return false;
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return true;
}

bool parse(std::string_view text, std::vector<double>& values) {
  values.resize(std::ranges::count(text, ',') + 1);
  return parse_numbers(text, ",", values);
}

bool parse(std::string_view text, int& value) {
  double number = 0;
  if (!parse(text, number) || number != std::floor(number) || std::abs(number) > 2e9) return false;
  value = static_cast<int>(number);
  return true;
}

bool parse(std::string_view text, std::uint64_t& value) {
  return !text.ends_with('B') && parse_scaled(text, 1000, value);
}
bool parse(std::string_view text, ByteSize& value) { return parse_scaled(text, 1024, value.bytes); }

bool parse(std::string_view text, bool& value) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) {
      return std::ranges::equal(text, word, {}, [](unsigned char letter) { return std::tolower(letter); });
    });
  };
  value = is_one_of({"on", "true", "yes"});
  return value || is_one_of({"off", "false", "no"});
}

bool parse(std::string_view text, Visibility& value) {
  value = {false, false, false};
  for (const auto part : std::views::split(text, ',')) {
    const std::string_view word = trim({part.begin(), part.end()});
    if (word != "camera" && word != "shadow" && word != "lidar") return text == "none";
    (word == "camera" ? value.camera : word == "shadow" ? value.shadow : value.lidar) = true;
  }
  return true;
}

bool parse(std::string_view text, std::array<int, 2>& size) {
  const std::size_t cross = text.find_first_of("xX,");
  return cross != std::string_view::npos && parse(text.substr(0, cross), size[0]) &&
         parse(text.substr(cross + 1), size[1]);
}

bool parse(std::string_view text, Sun& sun) {
  std::array<double, 2> angles{sun.azimuth, sun.elevation};
  const bool valid = text == "none" || parse_numbers(text, ",", angles);
  sun = {angles[0], angles[1], text != "none"};
  return valid;
}

bool parse(std::string_view text, ClipBox& box) {
  std::array<double, 6> numbers{};
  const bool valid = parse_numbers(text, ",", numbers);
  box = {{numbers[0], numbers[1], numbers[2]}, {numbers[3], numbers[4], numbers[5]}};
  return valid;
}

bool parse(std::string_view text, std::string& value) {
  value = text;
  return true;
}

bool parse(std::string_view text, std::vector<std::string>& lines) {
  lines.clear();
  for (const auto line : std::views::split(text, '\n')) lines.emplace_back(line.begin(), line.end());
  return true;
}

std::optional<double> metres_in(std::string_view unit) {
  constexpr std::pair<std::string_view, double> kUnits[] = {
      {"m", 1}, {"mm", 0.001}, {"cm", 0.01}, {"km", 1000}, {"in", 0.0254}, {"ft", 0.3048}, {"us-ft", 1200.0 / 3937}};
  for (const auto& [name, metres] : kUnits) {
    if (name == unit) return metres;
  }
  double metres = 0;
  if (parse(unit, metres) && metres > 0) return metres;
  return std::nullopt;
}

}  // namespace scanlight::setting_text
