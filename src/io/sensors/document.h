// A value in a YAML or JSON file that knows its line. JSON is read as the YAML that it also is.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace scanlight::io {

class Document {
 public:
  using Keys = std::initializer_list<std::string_view>;

  /// `what` names the kind of file, for messages.
  static Document read(const std::filesystem::path& path, std::string_view what);

  bool is_list() const;
  /// The value of the first of the keys that is there, in any case.
  std::optional<Document> find(Keys keys) const;
  Document operator[](std::string_view key) const { return get({key}); }

  // These fail unless the value is there and is of that kind. Numbers are finite.
  Document get(Keys keys) const;
  std::vector<Document> items() const;
  std::string text() const;
  double number(double low = -1e300, double high = 1e300) const;
  int whole(int low, int high) const;
  /// Those of a list, of a list of rows, or of a matrix with `data`; if `count` is not 0, just so many.
  std::vector<double> numbers(std::size_t count = 0) const;

  double number_or(std::string_view key, double fallback) const;

  [[noreturn]] void fail(std::string_view problem) const;

 private:
  struct State;
  explicit Document(State state);
  std::shared_ptr<const State> state_;
};

}  // namespace scanlight::io
