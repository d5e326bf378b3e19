// The ROS 2 messages of a simulation: their channels, and their data in CDR.
#pragma once

#include "io/sensors/mcap.h"
#include "io/sensors/sweep_files.h"
#include "math/affine.h"
#include "scanlight/camera.h"
#include "scanlight/frame.h"

namespace scanlight::io {

enum class RosType { transforms, image, camera_info, points };

/// A `latched` one reaches those who subscribe later.
McapChannel ros_channel(std::string topic, RosType type, bool latched = false);

struct RosHeader {
  std::uint64_t time_ns = 0;
  std::string frame;
};

struct RosTransform {
  std::string parent, child;
  Affine3d parent_from_child;
};

Rope ros_transforms(std::uint64_t time_ns, std::span<const RosTransform> transforms);
/// Of one picture in host memory, which the result holds.
Rope ros_image(const RosHeader& header, const Pictures& picture);
Rope ros_camera_info(const RosHeader& header, const Camera& camera);
Rope ros_points(const RosHeader& header, const ReturnColumns& returns);

}  // namespace scanlight::io
