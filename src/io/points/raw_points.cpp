#include "io/points/raw_points.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "io/common/text.h"
#include "math/vec.h"

namespace scanlight::io {
namespace {

/// In the order of Field, each with its plainest name first.
constexpr std::array<std::string_view, kFieldCount> kFieldNames = {
    "x easting east e posx positionx xcoord",
    "y northing north n posy positiony ycoord",
    "z elevation elev ele altitude alt height h posz positionz zcoord",
    "red r rf",
    "green g gf",
    "blue b bf",
    "nx normalx",
    "ny normaly",
    "nz normalz",
    "intensity i scalarintensity reflectance reflectivity",
    "classification class label scalarclassification",
    "rgb rgba"};

Float3 to_floats(const Double3& values) { return to_array(cast<float>(to_vec(values))); }

Float3 unpack_rgb(double packed) {
  const auto bits = static_cast<std::uint32_t>(clamp(packed, 0.0, double{UINT32_MAX}));
  return {static_cast<float>(bits >> 16 & 255), static_cast<float>(bits >> 8 & 255), static_cast<float>(bits & 255)};
}

}  // namespace

std::string_view field_name(Field field) {
  std::string_view names = kFieldNames[static_cast<std::size_t>(field)];
  return take_word(names);
}

std::vector<Binding> bind_by_name(const std::vector<std::string>& names) {
  std::vector<std::string> keys;
  for (const std::string& name : names) {
    std::erase_if(keys.emplace_back(to_lower(name)),
                  [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  }
  std::vector<Binding> bindings;
  for (std::size_t field = 0; field < kFieldCount; ++field) {
    for (std::string_view choices = kFieldNames[field]; !choices.empty();) {
      const std::size_t column = std::ranges::find(keys, take_word(choices)) - keys.begin();
      if (column == keys.size()) continue;
      bindings.push_back({static_cast<Field>(field), column});
      break;
    }
  }
  return bindings;
}

std::optional<std::size_t> column_of(const std::vector<Binding>& bindings, Field field) {
  const auto found = std::ranges::find(bindings, field, &Binding::field);
  return found != bindings.end() ? std::optional(found->column) : std::nullopt;
}

bool binds_position(const std::vector<Binding>& bindings) {
  return std::ranges::all_of(kPositionFields, [&](Field field) { return column_of(bindings, field).has_value(); });
}

void Record::append_to(RawPoints& batch) const {
  batch.points.positions.push_back(get(kPositionFields));
  if (has(kNormalFields)) {
    const Float3 normal = to_floats(get(kNormalFields));
    batch.points.normals.push_back(is_finite(to_vec(normal)) ? normal : Float3{});
  }
  if (has(kColorFields)) {
    batch.colors.push_back(to_floats(get(kColorFields)));
  } else if (has(Field::packed_rgb)) {
    batch.colors.push_back(unpack_rgb(get(Field::packed_rgb)));
  }
  if (has(Field::intensity)) batch.intensities.push_back(static_cast<float>(get(Field::intensity)));
  if (has(Field::classification)) {
    const double value = get(Field::classification);
    const bool fits = value >= 0 && value <= 255 && value == std::floor(value);
    batch.points.classes.push_back(fits ? static_cast<std::uint8_t>(value) : 0);
    batch.unfit_class_count += fits ? 0 : 1;
  }
}

bool Batcher::add(const Record& record, double progress) {
  record.append_to(batch_);
  batch_.progress = progress;
  return batch_.points.positions.size() < kBatchPoints || flush();
}

bool Batcher::flush() { return take_(std::exchange(batch_, {})); }

}  // namespace scanlight::io
