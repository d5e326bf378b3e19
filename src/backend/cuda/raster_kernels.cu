#include "backend/cuda/launch.cuh"
#include "warp/discs.h"
#include "warp/dots.h"
#include "warp/triangles.h"

namespace scanlight {

SL_FLAT_KERNEL(CountSelected);
SL_GROUP_KERNEL(ForEachDraw<DrawDots>);
SL_GROUP_KERNEL(ForEachDraw<DrawSmallTriangles<false>>);
SL_GROUP_KERNEL(DrawLargeTriangles<false>);
SL_GROUP_KERNEL(ForEachDraw<DrawSmallTriangles<true>>);
SL_GROUP_KERNEL(DrawLargeTriangles<true>);
SL_GROUP_KERNEL(ForEachDraw<DrawSmallDiscs<DiscStep::depth>>);
SL_GROUP_KERNEL(ForEachDraw<DrawSmallDiscs<DiscStep::blend>>);
SL_GROUP_KERNEL(DrawLargeDiscs<DiscStep::depth>);
SL_GROUP_KERNEL(DrawLargeDiscs<DiscStep::blend>);

}  // namespace scanlight
