#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/fail.h"

namespace scanlight::io::gltf {

/// A place in a glTF file's JSON, which may be absent. Asking it for a value of another type, or for a missing value
/// without a fallback, fails with the file's name and the place, such as `meshes[2].primitives[0].indices`.
class Field {
 public:
  static Field parse(const std::filesystem::path& file, std::string_view text);

  explicit operator bool() const { return value_ != nullptr; }
  const std::string& place() const { return place_; }

  Field root() const;
  Field operator[](std::string_view key) const;
  Field extension(std::string_view name) const { return (*this)["extensions"][name]; }
  std::vector<std::string> keys() const;

  /// Of an array. One that is absent is empty.
  std::size_t size() const;
  Field item(std::size_t index) const;
  std::vector<Field> items() const;

  /// This number as an index into one of the file's top-level arrays, such as "accessors".
  std::size_t index_into(std::string_view array) const;
  /// The element at that index.
  Field follow(std::string_view array) const;

  /// Below 2^48, so that sums and products with strides cannot overflow.
  std::uint64_t integer(std::optional<std::uint64_t> fallback = {}) const;
  double number(std::optional<double> fallback = {}) const;
  bool flag(bool fallback = false) const;
  /// Whatever it is, written out again; empty if it is absent.
  std::string json() const;
  std::string_view text(std::optional<std::string_view> fallback = {}) const;

  template <class T, std::size_t N>
  std::array<T, N> numbers(std::array<T, N> values) const {
    if (!*this) return values;
    if (size() != N) fail("has {} numbers instead of {}", size(), N);
    for (std::size_t i = 0; i < N; ++i) values[i] = static_cast<T>(item(i).number());
    return values;
  }

  /// The message continues a sentence that starts with the place.
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    fail_with(fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  struct Tree;

  Field(std::shared_ptr<const Tree> tree, const nlohmann::json* value, std::string place);
  void expect(bool found, std::string_view wanted) const;
  [[noreturn]] void fail_with(const std::string& problem) const;

  std::shared_ptr<const Tree> tree_;
  const nlohmann::json* value_;
  std::string place_;
};

}  // namespace scanlight::io::gltf
