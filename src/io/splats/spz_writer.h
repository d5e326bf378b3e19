#pragma once

#include <filesystem>
#include <memory>

#include "io/common/writer.h"

namespace scanlight::io {

/// SPZ 3, which more programs read than version 4, from splats in the axes of a PLY. Positions are kept to 0.24 mm
/// within 2,048 m of the origin and more coarsely beyond; past 32,768 m the plan is refused.
std::unique_ptr<Writer<Splats>> make_spz_writer(const std::filesystem::path& path, const WritePlan& plan);

}  // namespace scanlight::io
