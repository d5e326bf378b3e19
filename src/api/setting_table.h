// What every table of settings shares.
#pragma once

#include "api/setting_field.h"
#include "base/fail.h"

namespace scanlight {

template <class Group>
using Table = std::vector<Field<Group>>;

template <class Group>
Field<Group>& row_of(Table<Group>& table, std::string_view name) {
  return *std::ranges::find(table, name, &Field<Group>::name);
}

/// SL_SETTINGS_GROUP defines it.
template <class Group>
const Table<Group>& table();

template <class Group>
[[noreturn]] void reject(const Field<Group>& row, std::string_view text) {
  const Limits& limits = row.limits;
  const std::string range = limits.low == Limits{}.low ? ""
                            : limits.high >= 1e6       ? fmt::format(", at least {}", limits.low)
                                                       : fmt::format(", from {} to {}", limits.low, limits.high);
  fail_usage("{} cannot be {:?}: give {}{}.", row.name, text, row.form, range);
}

template <class Group>
std::vector<SettingInfo> describe(const Group& group) {
  std::vector<SettingInfo> settings;
  for (const Field<Group>& row : table<Group>())
    settings.push_back({row.name, row.form, row.help, row.format(group), row.is_list});
  return settings;
}

template <class Group>
void set(Group& group, std::string_view name, std::string_view text) {
  const auto row = std::ranges::find(table<Group>(), name, &Field<Group>::name);
  if (row == table<Group>().end()) {
    std::vector<std::string> names;
    for (const Field<Group>& known : table<Group>()) names.push_back(known.name);
    fail_usage("there is no setting {:?}. Did you mean {}?", name, nearest_name(name, names));
  }
  Group changed = group;
  if (!row->parse(changed, text) || !row->in_range(changed)) reject(*row, text);
  group = std::move(changed);
}

template <class Group>
void check(const Group& group) {
  for (const Field<Group>& row : table<Group>()) {
    if (!row.in_range(group)) reject(row, row.format(group));
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
/// Defines describe(), set() and check() for a group, from its make_table().
#define SL_SETTINGS_GROUP(Group)                                               \
  template <>                                                                  \
  const Table<Group>& table() {                                                \
    static const Table<Group> rows = make_table(Group{});                      \
    return rows;                                                               \
  }                                                                            \
  template SCANLIGHT_API std::vector<SettingInfo> describe(const Group&);      \
  template SCANLIGHT_API void set(Group&, std::string_view, std::string_view); \
  template SCANLIGHT_API void check(const Group&)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace scanlight
