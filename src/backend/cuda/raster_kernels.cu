#include "backend/cuda/launch.cuh"
#include "raster/warp_points.h"
#include "raster/warp_triangles.h"

namespace scanlight {

SL_FLAT_KERNEL(CountSelected);
SL_GROUP_KERNEL(ForEachDraw<DrawPoints>);
SL_GROUP_KERNEL(ForEachDraw<DrawSmallTriangles>);
SL_GROUP_KERNEL(DrawLargeTriangles);

}  // namespace scanlight
