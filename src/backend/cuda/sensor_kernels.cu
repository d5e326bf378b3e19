#include "backend/cuda/launch.cuh"
#include "light/resample.h"
#include "trace/detect.h"

namespace scanlight {

SL_PIXEL_KERNEL(MarkPages);
SL_PIXEL_KERNEL(TraceRays<PlainTriangleHits>);
SL_PIXEL_KERNEL(TraceRays<CoatedTriangleHits>);
SL_PIXEL_KERNEL(TraceRays<DiscHits>);
SL_PIXEL_KERNEL(TraceRays<SplatHits>);
SL_FLAT_KERNEL(Detect);
SL_PIXEL_KERNEL(ListReturns);
SL_PIXEL_KERNEL(Resample);
SL_PIXEL_KERNEL(MeasureRange);

}  // namespace scanlight
