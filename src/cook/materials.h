#pragma once

#include <span>

#include "format/asset.h"
#include "format/material_table.h"

namespace scanlight {

struct MaterialTable {
  Page words;
  std::uint32_t count = 0;
  std::vector<std::uint16_t> index_of;  ///< For each material given; equal ones share an entry.
};

/// Builds the block of format/material_table.h, with a chain of smaller pictures for every texture.
MaterialTable build_material_table(std::span<const Material* const> materials);

}  // namespace scanlight
