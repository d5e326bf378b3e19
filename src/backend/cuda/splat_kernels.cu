#include "backend/cuda/launch.cuh"
#include "splat/live.h"
#include "splat/shadows.h"
#include "warp/splat_blend.h"

namespace scanlight {

SL_FLAT_KERNEL(PackLiveSplats);
SL_FLAT_KERNEL(SelectSplats);

SL_GROUP_KERNEL(ProjectSplats);
SL_FLAT_KERNEL(TileOrder);
SL_GROUP_KERNEL(DrawSplatTiles<SplatBlend::color>);
SL_GROUP_KERNEL(DrawSplatTiles<SplatBlend::with_depth>);
SL_GROUP_KERNEL(DrawSplatTiles<SplatBlend::over_surfaces>);
SL_PIXEL_KERNEL(ShadeSplats);

}  // namespace scanlight
