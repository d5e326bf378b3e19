#include "backend/cuda/launch.cuh"
#include "light/shade.h"
#include "surface/resolve.h"

namespace scanlight {

SL_PIXEL_KERNEL(StartVisibility);
SL_PIXEL_KERNEL(Resolve<Kind::points>);
SL_PIXEL_KERNEL(Resolve<Kind::mesh>);
SL_PIXEL_KERNEL(ClearDepth);
SL_PIXEL_KERNEL(Shade);
SL_PIXEL_KERNEL(Downsample);

}  // namespace scanlight
