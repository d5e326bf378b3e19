// Setting values to and from text. Each parse() gives false if the text does not have the value's form.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>

#include "base/names.h"

namespace scanlight::setting_text {

/// Exactly as many finite numbers as `values` holds, between the separators.
bool parse_numbers(std::string_view text, std::string_view separators, std::span<double> values);

bool parse(std::string_view text, double& value);
bool parse(std::string_view text, int& value);
/// Takes k, M and G as thousands, millions and billions.
bool parse(std::string_view text, std::uint64_t& value);
/// Takes K, M, G and T as powers of 1024.
bool parse(std::string_view text, ByteSize& value);
template <std::size_t Count>
bool parse(std::string_view text, std::array<double, Count>& values) {
  return parse_numbers(text, ",", values);
}
bool parse(std::string_view text, std::vector<double>& values);
bool parse(std::string_view text, bool& value);
bool parse(std::string_view text, Visibility& value);
bool parse(std::string_view text, std::array<int, 2>& size);
bool parse(std::string_view text, Sun& sun);
bool parse(std::string_view text, ClipBox& box);
bool parse(std::string_view text, std::string& value);
bool parse(std::string_view text, std::vector<std::string>& lines);

template <Named Enum>
bool parse(std::string_view text, Enum& value) {
  const std::optional<Enum> found = from_name<Enum>(text);
  value = found.value_or(value);
  return found.has_value();
}
template <class T>
bool parse(std::string_view text, std::optional<T>& value) {
  return parse(text, value.emplace());
}

template <class T>
std::string format(const T& value) {
  if constexpr (Named<T>) {
    return std::string(name_of(value));
  } else if constexpr (std::is_same_v<T, bool>) {
    return value ? "on" : "off";
  } else if constexpr (std::is_same_v<T, Visibility>) {
    const std::string all = fmt::format("{}{}{}", value.camera ? ",camera" : "", value.shadow ? ",shadow" : "",
                                        value.lidar ? ",lidar" : "");
    return all.empty() ? "none" : all.substr(1);
  } else if constexpr (std::is_same_v<T, ByteSize>) {
    return fmt::to_string(value.bytes);
  } else if constexpr (std::is_same_v<T, ClipBox>) {
    return format(value.min) + "," + format(value.max);
  } else if constexpr (std::is_same_v<T, Sun>) {
    return value.on ? fmt::format("{},{}", value.azimuth, value.elevation) : "none";
  } else if constexpr (std::is_same_v<T, std::string> || std::is_arithmetic_v<T>) {
    return fmt::to_string(value);
  } else if constexpr (requires { value.has_value(); }) {
    return value ? format(*value) : "";
  } else {
    using Item = typename T::value_type;
    return fmt::to_string(fmt::join(value, std::is_same_v<Item, double> ? ","
                                           : std::is_same_v<Item, int>  ? "x"
                                                                        : "\n"));
  }
}

/// Metres in a unit given by name, such as "mm" or "us-ft", or as a number.
std::optional<double> metres_in(std::string_view unit);

}  // namespace scanlight::setting_text
