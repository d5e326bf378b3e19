// Writers of binary little-endian PLY. Positions are float32 unless that would move them noticeably.
#pragma once

#include <filesystem>
#include <memory>

#include "io/common/writer.h"

namespace scanlight::io {

std::unique_ptr<Writer<Points>> make_ply_point_writer(const std::filesystem::path& path, const WritePlan& plan);

/// The layout of the original 3DGS code from Inria.
std::unique_ptr<Writer<Splats>> make_ply_splat_writer(const std::filesystem::path& path, const WritePlan& plan);

/// The base colour goes into the vertex colours. Returns one sentence for each thing that the format could not keep.
std::vector<std::string> write_ply_mesh(const std::filesystem::path& path, const Mesh& mesh);

}  // namespace scanlight::io
