#pragma once

#include <span>

#include "scanlight/rig.h"

namespace scanlight {

/// Something that a camera on a rig can record.
struct CameraOutput {
  std::string_view name, topic, extension;
  Pictures Frame::* pictures;
};

inline constexpr std::array<CameraOutput, 5> kCameraOutputs{{{"color", "image_raw", ".png", &Frame::color},
                                                             {"depth", "depth", ".npy", &Frame::depth},
                                                             {"range", "range", ".npy", &Frame::range},
                                                             {"normals", "normals", ".npy", &Frame::normals},
                                                             {"labels", "labels", ".png", &Frame::labels}}};

/// Those of a sensor; none for a lidar.
std::vector<CameraOutput> outputs_of(const Sensor& sensor);
double rate_of(const Sensor& sensor);

/// Each throws UsageError.
void check_lidar(const Lidar& lidar);
void check_rig(std::span<const Sensor> sensors);

}  // namespace scanlight
