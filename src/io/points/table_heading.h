#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/points/raw_points.h"
#include "io/points/table_dialect.h"

namespace scanlight::io {

/// A line of a table, read as the names of its columns.
struct Heading {
  std::vector<std::string> names;
  std::vector<std::string> units;  ///< One for each name, perhaps empty.
  std::vector<Binding> bindings;
  bool in_degrees = false;  ///< x and y, if they are bound, are longitude and latitude.
};

Heading read_heading(std::string_view line, const Dialect& dialect);

/// Of a unit as headers abbreviate it, in lower case.
std::optional<double> metres_per(std::string_view unit);

}  // namespace scanlight::io
