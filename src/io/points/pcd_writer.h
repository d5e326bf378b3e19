#pragma once

#include <filesystem>
#include <memory>

#include "io/common/writer.h"

namespace scanlight::io {

/// Writes binary PCD in metres. Positions are float32, which the Point Cloud Library expects, unless that would round
/// them by over 0.05 mm or off their grid.
std::unique_ptr<Writer<Points>> make_pcd_writer(const std::filesystem::path& path, const WritePlan& plan);

}  // namespace scanlight::io
