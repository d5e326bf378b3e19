// From pages back to arrays, at full detail, in the asset's frame.
#pragma once

#include "io/common/model.h"
#include "scene/world.h"

namespace scanlight {

inline bool is_full_detail(const PageInfo& page) { return page.bounds.least_error_m == 0; }

/// With the arrays that `attributes` names; what the asset lacks is grey or zero.
Points unpack_points(const PagedAsset& asset, std::uint32_t page, std::uint16_t attributes);

/// `sh_degree` is at least the asset's; further coefficients are zero.
Splats unpack_splats(const PagedAsset& asset, std::uint32_t page, int sh_degree);

/// A mesh for each material and set of vertex attributes, with the vertices that clusters share joined again.
std::vector<Mesh> unpack_meshes(const PagedAsset& asset);

/// A node for each instance, all of which are meshes.
io::Model unpack_model(std::span<const Instance> instances);

}  // namespace scanlight
