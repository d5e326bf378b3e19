#include "io/points/table_guess.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "math/vec.h"

namespace scanlight::io {
namespace {

bool is_whole(double value) { return value == std::floor(value); }

/// The rows of three neighbouring columns, without those that are not finite.
std::vector<Vec3d> rows_from(const std::vector<SampledColumn>& columns, std::size_t first) {
  std::vector<Vec3d> rows;
  for (std::size_t i = 0; i < columns[first].values.size(); ++i) {
    const Vec3d row{columns[first].values[i], columns[first + 1].values[i], columns[first + 2].values[i]};
    if (is_finite(row)) rows.push_back(row);
  }
  return rows;
}

/// How badly three columns fit a meaning; nothing if they cannot have it.
using Misfit = std::optional<double>;

Misfit misfit_as_normal(const std::vector<Vec3d>& rows) {
  double misfit = 0;
  bool any = false;
  for (const Vec3d& row : rows) {
    if (row == Vec3d{}) continue;
    if (abs(length(row) - 1) > 0.02) return std::nullopt;
    misfit += abs(length(row) - 1);
    any = true;
  }
  return any ? Misfit(misfit) : std::nullopt;
}

/// The channels of real colours are closer to each other than to an intensity.
Misfit misfit_as_color(const std::vector<Vec3d>& rows) {
  bool whole = true;
  double brightest = 0;
  double spread = 0;
  for (const Vec3d& row : rows) {
    if (max_component(-row) > 0) return std::nullopt;
    whole &= is_whole(row.x) && is_whole(row.y) && is_whole(row.z);
    brightest = max(brightest, max_component(row));
    spread += abs(row.x - row.y) + abs(row.y - row.z) + abs(row.z - row.x);
  }
  return brightest <= (whole ? 65535 : 1) ? Misfit(spread) : std::nullopt;
}

}  // namespace

std::vector<Binding> guess_bindings(std::vector<SampledColumn> columns, bool color_last) {
  std::vector<Binding> bindings;
  const auto bind = [&](const FieldTriple& fields, std::size_t first) {
    for (std::size_t i = 0; i < 3; ++i) bindings.push_back({fields[i], columns[first + i].index});
    const auto start = columns.begin() + static_cast<std::ptrdiff_t>(first);
    columns.erase(start, start + 3);
  };
  const auto bind_best = [&](const FieldTriple& fields, auto misfit_of, bool take_last) {
    std::size_t best = 0;
    Misfit least;
    for (std::size_t first = 0; first + 2 < columns.size(); ++first) {
      if (columns[first + 2].index != columns[first].index + 2) continue;
      const Misfit misfit = misfit_of(rows_from(columns, first));
      if (!misfit || (least && *misfit >= *least && !take_last)) continue;
      best = first;
      least = misfit;
    }
    if (least) bind(fields, best);
  };
  bind(kPositionFields, 0);
  bind_best(kNormalFields, misfit_as_normal, false);
  bind_best(kColorFields, misfit_as_color, color_last && columns.size() == 4);
  if (!columns.empty()) bindings.push_back({Field::intensity, columns.front().index});
  return bindings;
}

bool starts_with_numbering(const std::vector<SampledColumn>& columns) {
  const std::vector<double>& first = columns.front().values;
  const auto breaks_count = [](double a, double b) { return b != a + 1; };
  // In a raster with steps of 1, x counts too, but y then stands still.
  return columns.size() > 3 && first.size() >= 3 && is_whole(first.front()) &&
         std::ranges::adjacent_find(first, breaks_count) == first.end() &&
         columns[1].values[0] != columns[1].values[1] && !std::ranges::all_of(columns[1].values, is_whole);
}

}  // namespace scanlight::io
