#pragma once

#include <vector>

#include "bleed/cube_map.h"
#include "scene/world.h"

namespace scanlight::bleed {

/// The mean radiance of the sky in each pixel of a cube map, packed: the world's panorama times `strength`, or else a
/// sky and a ground that light an open surface as they do without bounces.
std::vector<std::uint32_t> make_sky_map(const CubeMap& map, const World& world, float strength);

}  // namespace scanlight::bleed
