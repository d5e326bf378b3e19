#pragma once

#include "io/common/reader.h"

namespace scanlight::io {

/// A lidar sweep as bare float32 records that start with x, y, z and intensity: five floats a point if the name ends in
/// .pcd.bin (nuScenes), otherwise four (KITTI).
FileFacts read_sweep_bin(const InputFile& file, const ReadOptions& options, Sink& sink);

}  // namespace scanlight::io
