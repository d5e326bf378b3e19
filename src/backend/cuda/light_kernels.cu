#include "backend/cuda/launch.cuh"
#include "bleed/bounce.h"
#include "bleed/fences.h"
#include "bleed/pixels.h"

namespace scanlight {

SL_PIXEL_KERNEL(bleed::FindFences);
SL_FLAT_KERNEL(bleed::MarkFenced);
SL_PIXEL_KERNEL(bleed::Gather);
SL_PIXEL_KERNEL(bleed::LightSurfels);
SL_FLAT_KERNEL(bleed::Radiate);
SL_FLAT_KERNEL(bleed::SumBranches);
SL_PIXEL_KERNEL(bleed::Collect);
SL_PIXEL_KERNEL(bleed::Smooth);
SL_PIXEL_KERNEL(bleed::ReflectPixels);
SL_PIXEL_KERNEL(bleed::LightPixels);
SL_PIXEL_KERNEL(bleed::GlazePixels);
SL_PIXEL_KERNEL(bleed::OccludePixels);
SL_PIXEL_KERNEL(bleed::LightProbes);

}  // namespace scanlight
