#include "io/sensors/document.h"

#include <cmath>

#include "io/common/text.h"
#include "io/sensors/yaml.h"

namespace scanlight::io {

struct Document::State {
  std::shared_ptr<const std::filesystem::path> path;
  YAML::Node node;
  std::string name;  ///< Of the nearest key above it.
  int line = 1;
};

Document::Document(State state) : state_(std::make_shared<const State>(std::move(state))) {}

Document Document::read(const std::filesystem::path& path, std::string_view what) {
  const std::vector<YAML::Node> documents = read_yaml(path, what);
  return Document({std::make_shared<const std::filesystem::path>(path), documents.empty() ? YAML::Node() : documents[0],
                   "the file"});
}

void Document::fail(std::string_view problem) const { fail_in(*state_->path, "line {}: {}", state_->line, problem); }

bool Document::is_list() const { return state_->node.IsSequence(); }

std::optional<Document> Document::find(Keys keys) const {
  if (!state_->node.IsMap()) return std::nullopt;
  for (const std::string_view key : keys) {
    std::optional<Document> found;
    for (const auto& item : state_->node) {
      if (item.first.Scalar().size() != key.size() || to_lower(item.first.Scalar()) != key) continue;
      const Document value({state_->path, item.second, item.first.Scalar(), item.first.Mark().line + 1});
      if (found) value.fail(fmt::format("{} is given twice.", key));
      found = value;
    }
    if (found) return found;
  }
  return std::nullopt;
}

Document Document::get(Keys keys) const {
  if (const std::optional<Document> value = find(keys)) return *value;
  fail(fmt::format("{} has no {}.", state_->name, *keys.begin()));
}

std::vector<Document> Document::items() const {
  if (!is_list() || state_->node.size() == 0) fail(state_->name + " must be a list that is not empty.");
  std::vector<Document> items;
  for (const YAML::Node& item : state_->node)
    items.push_back(Document({state_->path, item, state_->name, std::max(item.Mark().line + 1, state_->line)}));
  return items;
}

std::string Document::text() const {
  if (!state_->node.IsScalar()) fail(state_->name + " needs a single value.");
  return state_->node.Scalar();
}

double Document::number(double low, double high) const {
  const std::optional<double> value = parse_number(text());
  if (!value || !std::isfinite(*value))
    fail(fmt::format("{} needs a finite number, not {}.", state_->name, excerpt(text())));
  if (*value < low || *value > high)
    fail(fmt::format("{} cannot be {}: give {:g} to {:g}.", state_->name, *value, low, high));
  return *value;
}

int Document::whole(int low, int high) const {
  const double value = number(low, high);
  if (value != std::floor(value)) fail(fmt::format("{} needs a whole number, not {}.", state_->name, value));
  return static_cast<int>(value);
}

std::vector<double> Document::numbers(std::size_t count) const {
  const Document list = find({"data"}).value_or(*this);
  std::vector<double> values;
  if (!list.is_list() || list.state_->node.size() > 0) {
    for (const Document& item : list.items()) {
      for (const Document& cell : item.is_list() ? item.items() : std::vector{item}) values.push_back(cell.number());
    }
  }
  if (count != 0 && values.size() != count)
    list.fail(fmt::format("{} needs {} numbers, not {}.", state_->name, count, values.size()));
  return values;
}

double Document::number_or(std::string_view key, double fallback) const {
  const std::optional<Document> value = find({key});
  return value ? value->number() : fallback;
}

}  // namespace scanlight::io
