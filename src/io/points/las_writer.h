#pragma once

#include <filesystem>
#include <memory>

#include "io/common/writer.h"

namespace scanlight::io {

/// Writes LAS 1.4, compressed if the extension is .laz. Positions that came from the plan's grid return to it exactly.
std::unique_ptr<Writer<Points>> make_las_writer(const std::filesystem::path& path, const WritePlan& plan);

}  // namespace scanlight::io
