#include "backend/cuda/launch.cuh"
#include "light/shade.h"
#include "surface/annotate.h"
#include "surface/disc_blend.h"
#include "surface/farthest_depths.h"
#include "surface/merge_solid.h"
#include "surface/resolve.h"

namespace scanlight {

SL_PIXEL_KERNEL(StartVisibility);
SL_PIXEL_KERNEL(Resolve<Technique::dots>);
SL_PIXEL_KERNEL(Resolve<Technique::triangles>);
SL_PIXEL_KERNEL(ClearDepth);
SL_PIXEL_KERNEL(FinishDiscs);
SL_FLAT_KERNEL(FindFarthest);
SL_FLAT_KERNEL(CoarsenPyramid);
SL_PIXEL_KERNEL(Pull);
SL_PIXEL_KERNEL(MergeSolid);
SL_PIXEL_KERNEL(ColumnDepths);
SL_FLAT_KERNEL(BlockDepths);
SL_PIXEL_KERNEL(Shade);
SL_FLAT_KERNEL(Annotate);
SL_PIXEL_KERNEL(Downsample);

}  // namespace scanlight
