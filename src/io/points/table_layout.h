#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/file.h"
#include "io/points/raw_points.h"
#include "io/points/table_dialect.h"

namespace scanlight::io {

enum class TableFormat { xyz, pts };

/// What the first lines of a table of points say about the rest.
struct TableLayout {
  Dialect dialect;
  std::uint64_t first_point_line = UINT64_MAX;
  std::string header_line;
  std::size_t most_cells = 0;  ///< A longer line was split wrongly.
  std::vector<Binding> bindings;
  Double3 metres_per_unit = {1, 1, 1};  ///< As the header names them.
  bool in_degrees = false;
  std::vector<std::string> notes;
};

TableLayout read_table_layout(const InputFile& file, TableFormat format);

}  // namespace scanlight::io
