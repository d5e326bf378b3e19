#include "io/points/table_heading.h"

#include <algorithm>
#include <array>
#include <utility>

#include "io/common/text.h"

namespace scanlight::io {
namespace {

/// Takes "X (mm)", "x[mm]" and "x_mm" apart.
void add_name(Heading& heading, const std::string& cell) {
  std::size_t mark = cell.find_first_of("([");
  if (const std::size_t last = cell.find_last_of("_ /");
      mark == std::string::npos && last != std::string::npos && metres_per(cell.substr(last + 1))) {
    mark = last;
  }
  const std::string unit = mark == std::string::npos ? "" : cell.substr(mark + 1, cell.find_first_of(")]") - mark - 1);
  // Where spaces separate the cells, a unit in brackets is a cell of its own.
  if (mark == 0 && !heading.units.empty()) {
    heading.units.back() = unit;
  } else {
    heading.names.push_back(cell.substr(0, mark));
    heading.units.push_back(unit);
  }
}

}  // namespace

Heading read_heading(std::string_view line, const Dialect& dialect) {
  if (is_comment(line)) line.remove_prefix(std::min(line.size(), line.find_first_not_of("#/ \t")));
  Cells cells;
  dialect.split(line, cells);
  Heading heading;
  for (const std::string_view cell : cells) add_name(heading, to_lower(cell));
  heading.bindings = bind_by_name(heading.names);
  if (!column_of(heading.bindings, Field::x) || !column_of(heading.bindings, Field::y)) {
    std::vector<std::string> names = heading.names;
    for (std::string& name : names) {
      const std::string_view word = trim(name);
      if (word == "lon" || word == "long" || word == "lng" || word == "longitude")
        name = "x";
      else if (word == "lat" || word == "latitude")
        name = "y";
    }
    heading.bindings = bind_by_name(names);
    heading.in_degrees = true;
  }
  return heading;
}

std::optional<double> metres_per(std::string_view unit) {
  constexpr std::array<std::pair<std::string_view, double>, 12> kUnits = {{{"m", 1},
                                                                           {"metres", 1},
                                                                           {"meters", 1},
                                                                           {"deg", 1},
                                                                           {"mm", 1e-3},
                                                                           {"cm", 1e-2},
                                                                           {"km", 1e3},
                                                                           {"in", 0.0254},
                                                                           {"ft", 0.3048},
                                                                           {"feet", 0.3048},
                                                                           {"usft", 1200.0 / 3937},
                                                                           {"ftus", 1200.0 / 3937}}};
  for (const auto& [name, metres] : kUnits) {
    if (name == unit) return metres;
  }
  return std::nullopt;
}

}  // namespace scanlight::io
