// One row of a table of settings.
#pragma once

#include <cmath>
#include <functional>
#include <limits>

#include "api/setting_text.h"

namespace scanlight {

/// What the numbers of a value must lie within.
struct Limits {
  double low = -1e12, high = 1e12;
};

template <class Group>
struct Field {
  std::string name, form, help;
  bool is_list = false;
  std::function<bool(Group&, std::string_view)> parse;
  std::function<std::string(const Group&)> format;
  std::function<bool(const Group&)> in_range;
  Limits limits;
};

template <class T>
bool within(const T& value, const Limits& limits) {
  if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<double>(value) >= limits.low && static_cast<double>(value) <= limits.high;
  } else if constexpr (Named<T>) {
    return static_cast<std::size_t>(value) < names_of(value).size();
  } else if constexpr (std::is_same_v<T, ByteSize>) {
    return within(value.bytes, limits);
  } else if constexpr (std::is_same_v<T, Sun>) {
    return within(value.azimuth, {}) && within(value.elevation, limits);
  } else if constexpr (std::is_same_v<T, ClipBox>) {
    return within(value.min, limits) && within(value.max, limits) &&
           std::ranges::equal(value.min, value.max, std::less_equal());
  } else if constexpr (requires { value.has_value(); }) {
    return !value || within(*value, limits);
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    return std::ranges::all_of(value, [&](auto item) { return within(item, limits); });
  } else {
    return true;
  }
}

template <class T>
struct Bare {
  using Type = T;
};
template <class T>
struct Bare<std::optional<T>> {
  using Type = T;
};

/// The form of an enumeration is made from its names.
template <class Group, class T, class Owner>
Field<Group> field(std::string name, T Owner::* member, std::string form, std::string help, Limits limits = {}) {
  if constexpr (Named<typename Bare<T>::Type>)
    form = fmt::to_string(fmt::join(names_of(typename Bare<T>::Type{}), "|"));
  return {std::move(name),
          std::move(form),
          std::move(help),
          std::is_same_v<T, std::vector<std::string>>,
          [member](Group& group, std::string_view text) {
            group.*member = Group{}.*member;
            return text.empty() || setting_text::parse(text, group.*member);
          },
          [member](const Group& group) { return setting_text::format(group.*member); },
          [member, limits](const Group& group) { return within(group.*member, limits); },
          limits};
}

}  // namespace scanlight
