#include "io/splats/sog_meta.h"

#include <map>
#include <nlohmann/json.hpp>

#include "io/common/sibling.h"
#include "io/splats/encodings.h"

namespace scanlight::io {
namespace {

/// A JSON value that knows its place, so that a wrong one can be named.
class Entry {
 public:
  Entry(const std::filesystem::path& file, const nlohmann::json& value, std::string place)
      : file_(&file), value_(&value), place_(std::move(place)) {}

  bool has(const char* key) const { return value_->contains(key) && !value_->at(key).is_null(); }
  Entry operator[](const char* key) const {
    if (!has(key)) reject(fmt::format("has no \"{}\"", key));
    return {*file_, value_->at(key), fmt::format("{}/{}", place_, key)};
  }
  Entry at(std::size_t index) const {
    if (index >= size()) reject(fmt::format("has {} items, but needs {}", size(), index + 1));
    return {*file_, value_->at(index), fmt::format("{}/{}", place_, index)};
  }
  std::size_t size() const { return require(value_->is_array(), "a list").size(); }
  double number() const { return require(value_->is_number(), "a number").get<double>(); }
  std::string text() const { return require(value_->is_string(), "text").get<std::string>(); }
  std::uint32_t whole() const {
    return require(value_->is_number_unsigned() && *value_ <= UINT32_MAX, "a whole number under 2^32")
        .get<std::uint32_t>();
  }
  /// NaN for null, which is what JavaScript writes for it.
  double number_or_nan() const { return value_->is_null() ? std::nan("") : number(); }

  [[noreturn]] void reject(std::string_view fault) const {
    fail_in(*file_, "{} {}. Export it again as SOG 1 or 2.",
            place_.empty() ? "the description" : fmt::format("the entry {:.100}", place_), fault);
  }

 private:
  const nlohmann::json& require(bool fits, std::string_view wanted) const {
    if (!fits) reject(fmt::format("is not {}", wanted));
    return *value_;
  }

  const std::filesystem::path* file_;
  const nlohmann::json* value_;
  std::string place_;
};

SogMeta::Table spread(const Entry& low, const Entry& high) {
  SogMeta::Table table;
  for (int i = 0; i < 256; ++i) table[i] = static_cast<float>(mix(low.number(), high.number(), i / 255.0));
  return table;
}

SogMeta::Table spread(const Entry& attribute, int channel) {
  return spread(attribute["mins"].at(channel), attribute["maxs"].at(channel));
}

/// A byte past the end of a short codebook gives NaN, so that its splat is dropped and counted.
SogMeta::Table codebook(const Entry& attribute) {
  const Entry values = attribute["codebook"];
  SogMeta::Table table;
  for (std::size_t i = 0; i < 256; ++i)
    table[i] = static_cast<float>(i < values.size() ? values.at(i).number_or_nan() : std::nan(""));
  return table;
}

void parse_version_1(const Entry& root, SogMeta& meta) {
  meta.count = root["means"]["shape"].at(0).whole();
  for (int channel = 0; channel < 3; ++channel) {
    meta.scale[channel] = spread(root["scales"], channel);
    meta.color[channel] = spread(root["sh0"], channel);
  }
  std::ranges::transform(spread(root["sh0"], 3), meta.opacity.begin(), opacity_from_logit);
  if (!root.has("shN")) return;
  meta.style.sh_degree = kMaxShDegree;
  meta.sh = spread(root["shN"]["mins"], root["shN"]["maxs"]);
}

void parse_version_2(const Entry& root, SogMeta& meta) {
  meta.count = root["count"].whole();
  meta.scale.fill(codebook(root["scales"]));
  meta.color.fill(codebook(root["sh0"]));
  for (int i = 0; i < 256; ++i) meta.opacity[i] = static_cast<float>(i / 255.0);
  meta.style.antialiased = root.has("model") && root["model"].text() == "antialiased";
  if (!root.has("shN")) return;
  const Entry sh = root["shN"];
  meta.sh = codebook(sh);
  if (sh.has("count")) meta.palette_size = sh["count"].whole();
  meta.states_sh_degree = sh.has("bands");
  const std::uint32_t degree = meta.states_sh_degree ? sh["bands"].whole() : kMaxShDegree;
  if (degree > kMaxShDegree) sh["bands"].reject(fmt::format("is {}, but the most is 3", degree));
  meta.style.sh_degree = static_cast<int>(degree);
}

std::uint32_t version_of(const Entry& root, std::uint32_t newest) {
  const std::uint32_t version = root.has("version") ? root["version"].whole() : 1;
  if (version < 1 || version > newest) root.reject(fmt::format("is of the unknown version {}", version));
  return version;
}

SogMeta parse_meta(const Entry& root) {
  SogMeta meta;
  (version_of(root, 2) == 1 ? parse_version_1 : parse_version_2)(root, meta);
  for (SogMeta::Table& table : meta.scale) {
    for (float& value : table) value = static_cast<float>(std::exp(double{value}));
  }
  for (int axis = 0; axis < 3; ++axis) {
    meta.log_position_low[axis] = root["means"]["mins"].at(axis).number();
    meta.log_position_high[axis] = root["means"]["maxs"].at(axis).number();
  }
  const auto add_images = [&](const char* attribute, int count) {
    for (int i = 0; i < count; ++i) meta.images.push_back(root[attribute]["files"].at(i).text());
  };
  add_images("means", 2);
  for (const char* attribute : {"quats", "scales", "sh0"}) add_images(attribute, 1);
  add_images("shN", meta.style.sh_degree > 0 ? 2 : 0);
  return meta;
}

using RangesByFile = std::map<std::filesystem::path, std::vector<SogIndex::Range>>;

void gather_finest(const std::filesystem::path& file, const Entry& names, const Entry& node, int depth,
                   RangesByFile& ranges) {
  if (depth > 200) node.reject("is nested too deeply");
  if (node.has("lods") && node["lods"].has("0")) {
    const Entry level = node["lods"]["0"];
    const SogIndex::Range range{level["offset"].whole(), level["count"].whole()};
    if (range.count > 0) ranges[require_sibling(file, names.at(level["file"].whole()).text())].push_back(range);
  }
  for (std::size_t i = 0; node.has("children") && i < node["children"].size(); ++i) {
    gather_finest(file, names, node["children"].at(i), depth + 1, ranges);
  }
}

SogIndex parse_index(const std::filesystem::path& file, const Entry& root) {
  version_of(root, 1);
  RangesByFile ranges_by_file;
  gather_finest(file, root["filenames"], root["tree"], 0, ranges_by_file);
  if (ranges_by_file.empty()) root["tree"].reject("has no splats at level 0");
  SogIndex index;
  for (auto& [path, ranges] : ranges_by_file) {
    std::ranges::sort(ranges, {}, &SogIndex::Range::first);
    const auto overlap = [](const auto& a, const auto& b) { return a.first + a.count > b.first; };
    if (std::ranges::adjacent_find(ranges, overlap) != ranges.end()) root["tree"].reject("uses the same splats twice");
    index.parts.push_back({path, std::move(ranges)});
  }
  if (root.has("environment")) index.parts.push_back({require_sibling(file, root["environment"].text()), {}});
  return index;
}

}  // namespace

std::variant<SogMeta, SogIndex> parse_sog_description(const SogBundle& bundle) {
  nlohmann::json json;
  try {
    json = nlohmann::json::parse(as_text(bundle.description()));
  } catch (const nlohmann::json::exception& error) {
    fail_in(bundle.path(), "has no valid SOG description ({:.200}). Copy or export it again.", error.what());
  }
  const Entry root(bundle.path(), json, "");
  if (root.has("tree")) return parse_index(bundle.path(), root);
  return parse_meta(root);
}

}  // namespace scanlight::io
