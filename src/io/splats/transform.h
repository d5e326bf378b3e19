#pragma once

#include "math/affine.h"
#include "scanlight/data.h"

namespace scanlight::io {

/// Moves splats by any map that is not singular. Positions and shapes follow exactly. View-dependent colour follows
/// the nearest rotation or mirror, which is exact unless the map stretches or shears.
void transform_splats(Splats& splats, const Affine3d& new_from_old);

}  // namespace scanlight::io
