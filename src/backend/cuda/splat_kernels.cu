#include "backend/cuda/launch.cuh"
#include "warp/splat_blend.h"
#include "warp/splat_sort.h"

namespace scanlight {

SL_GROUP_KERNEL(ForEachDraw<ProjectSplats>);
SL_GROUP_KERNEL(ForEachDraw<ListSplats>);
SL_GROUP_KERNEL(SortTiles);
SL_GROUP_KERNEL(BlendTiles<false>);
SL_GROUP_KERNEL(BlendTiles<true>);

}  // namespace scanlight
