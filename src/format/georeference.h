#pragma once

#include <optional>
#include <string>

#include "scanlight/data.h"

namespace scanlight {

/// The lattice on which a file stores its positions: position = offset + scale * integer, in the file's units.
struct FileGrid {
  Double3 scale = {1, 1, 1};
  Double3 offset = {0, 0, 0};

  friend bool operator==(const FileGrid&, const FileGrid&) = default;
};

/// Where a file's positions are, with enough to write them back as they came.
struct Georeference {
  std::string crs_wkt;                  ///< Empty if unknown. After a projection, the system projected into.
  Double3 metres_per_unit = {1, 1, 1};  ///< Already applied to the positions.
  std::optional<FileGrid> grid;         ///< Only if every position lies on it.

  friend bool operator==(const Georeference&, const Georeference&) = default;
};

}  // namespace scanlight
