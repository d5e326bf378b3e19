#pragma once

#include "scene/pass.h"
#include "surface/gbuffer.h"

namespace scanlight {

/// The outputs that describe surfaces, from a finished G-buffer. Each may be null.
struct Annotate {
  Span<const View> views;
  GBuffer gbuffer;
  float* normals = nullptr;
  std::uint16_t* labels = nullptr;
  std::uint8_t* filled = nullptr;

  SL_HD void operator()(int pixel) const {
    const bool hit = gbuffer.depth_m[pixel] < kInfinity;
    const int tag = hit ? fetch(gbuffer.tag, pixel) : 0;
    if (labels != nullptr) labels[pixel] = static_cast<std::uint16_t>(tag);
    if (filled != nullptr) filled[pixel] = (tag & GBuffer::kFilled) != 0 ? 255 : 0;
    if (normals == nullptr) return;
    const View& view = views[pixel / (gbuffer.extent.width * gbuffer.extent.height)];
    const Vec3f normal = hit ? view.world_from_camera * gbuffer.normal_at(pixel) : Vec3f{};
    put3(normals, pixel, normal.x, normal.y, normal.z);
  }
};

}  // namespace scanlight
