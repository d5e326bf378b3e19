// What the columns of a table without a header hold, judged by their values.
#pragma once

#include <vector>

#include "io/points/raw_points.h"

namespace scanlight::io {

/// The values of one column in the first lines of a table.
struct SampledColumn {
  std::size_t index = 0;
  std::vector<double> values;
};

/// Binds the first three columns to the position, and finds a normal, a colour and an intensity among the rest.
/// `color_last` settles whether four byte-sized columns are intensity and colour, or the reverse.
std::vector<Binding> guess_bindings(std::vector<SampledColumn> columns, bool color_last);

/// Whether the first of more than three columns counts the lines, so that it may well not be x.
bool starts_with_numbering(const std::vector<SampledColumn>& columns);

}  // namespace scanlight::io
