// Which reader reads which file.
#pragma once

#include <filesystem>
#include <vector>

#include "io/common/reader.h"

namespace scanlight::io {

/// Reads a file of any supported format, known by its first bytes or else by its name.
FileFacts read_file(const std::filesystem::path& path, const ReadOptions& options, Sink& sink);

/// The up axis that files of this name usually have, where they do not state one.
Axis usual_up(const std::filesystem::path& path, Kind kind);

/// The files to read for an input. A file is itself. A folder is its index, if it is a data set that has one (SOG, EPT
/// or COLMAP), and otherwise the supported files in and below it, in order of name.
std::vector<std::filesystem::path> files_of(const std::filesystem::path& input, std::vector<std::string>& notes);

}  // namespace scanlight::io
