// The step from the float64 world to the float32 tables of one view.
#pragma once

#include "scene/pass.h"

namespace scanlight {

View make_view(const World& world, const Affine3d& world_from_camera, float pixel_error);

Lamp make_lamp(const Light& light, const Affine3d& world_from_camera);

/// With room for rounding, so that none of the pages within comes out nearer.
CameraBox box_in_camera(const ObjectTree::Bounds& bounds, const Affine3d& world_from_camera);

Placement place(const Instance& instance, const Affine3d& world_from_camera);

}  // namespace scanlight
