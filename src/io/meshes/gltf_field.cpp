#include "io/meshes/gltf_field.h"

#include <cmath>
#include <nlohmann/json.hpp>

namespace scanlight::io::gltf {

struct Field::Tree {
  std::filesystem::path file;
  nlohmann::json root;
};

Field::Field(std::shared_ptr<const Tree> tree, const nlohmann::json* value, std::string place)
    : tree_(std::move(tree)), value_(value), place_(std::move(place)) {}

Field Field::parse(const std::filesystem::path& file, std::string_view text) {
  try {
    const auto tree = std::make_shared<const Tree>(file, nlohmann::json::parse(text));
    return {tree, &tree->root, ""};
  } catch (const nlohmann::json::exception& error) {
    const std::string_view reason = error.what();
    fail_in(file, "is not glTF, or its JSON is damaged or cut short ({:.120}). Copy or export it again.",
            reason.substr(reason.find(' ') + 1));
  }
}

std::string Field::json() const {
  constexpr int kDeepest = 64;  // Writing recurses.
  for (std::vector<std::pair<const nlohmann::json*, int>> open(*this ? 1 : 0, {value_, 0}); !open.empty();) {
    const auto [value, depth] = open.back();
    open.pop_back();
    if (depth > kDeepest) fail("is nested over {} deep", kDeepest);
    if (!value->is_structured()) continue;
    for (const nlohmann::json& inner : *value) open.emplace_back(&inner, depth + 1);
  }
  return *this ? value_->dump() : "";
}

Field Field::root() const { return {tree_, &tree_->root, ""}; }

Field Field::operator[](std::string_view key) const {
  const nlohmann::json* member = nullptr;
  if (*this) {
    expect(value_->is_object(), "an object");
    if (const auto found = value_->find(key); found != value_->end() && !found->is_null()) member = &*found;
  }
  return {tree_, member, fmt::format("{}{}{}", place_, place_.empty() ? "" : ".", key)};
}

std::vector<std::string> Field::keys() const {
  expect(*this && value_->is_object(), "an object");
  std::vector<std::string> keys;
  for (const auto& member : value_->items()) keys.push_back(member.key());
  return keys;
}

std::size_t Field::size() const {
  if (!*this) return 0;
  expect(value_->is_array(), "an array");
  return value_->size();
}

Field Field::item(std::size_t index) const {
  return {tree_, index < size() ? &(*value_)[index] : nullptr, fmt::format("{}[{}]", place_, index)};
}

std::vector<Field> Field::items() const {
  std::vector<Field> items;
  items.reserve(size());
  for (std::size_t i = 0; i < size(); ++i) items.push_back(item(i));
  return items;
}

std::size_t Field::index_into(std::string_view array) const {
  const std::size_t index = integer(), count = root()[array].size();
  if (index >= count) fail("is {}, but the file has {} {}", index, count, array);
  return index;
}

Field Field::follow(std::string_view array) const { return root()[array].item(index_into(array)); }

std::uint64_t Field::integer(std::optional<std::uint64_t> fallback) const {
  if (!*this && fallback) return *fallback;
  const double value = number();
  expect(value >= 0 && value < 0x1p48 && value == std::floor(value), "a count or an index");
  return static_cast<std::uint64_t>(value);
}

double Field::number(std::optional<double> fallback) const {
  if (!*this && fallback) return *fallback;
  expect(*this && value_->is_number(), "a number");
  return value_->get<double>();
}

bool Field::flag(bool fallback) const {
  if (!*this) return fallback;
  expect(value_->is_boolean(), "true or false");
  return value_->get<bool>();
}

std::string_view Field::text(std::optional<std::string_view> fallback) const {
  if (!*this && fallback) return *fallback;
  expect(*this && value_->is_string(), "text");
  return value_->get_ref<const std::string&>();
}

void Field::expect(bool found, std::string_view wanted) const {
  if (!*this) fail("is missing");
  if (!found) fail("is not {}", wanted);
}

void Field::fail_with(const std::string& problem) const {
  fail_in(tree_->file, "{} {}. Export the file again.", place_.empty() ? "its JSON" : place_, problem);
}

}  // namespace scanlight::io::gltf
