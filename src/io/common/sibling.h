// Files that another file names: buffers, textures, material libraries.
//
// A downloaded model must not be able to pull private files into a picture or an export. So a name reaches only the
// naming file's folder, what lies below it and is not hidden, and a `textures` folder beside it. No link may lead out
// of those.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace scanlight::io {

/// The regular file that `referrer` means by `name`. Backslashes are separators and letter case may be wrong. A path
/// that does not lead to a file in reach, such as one from another computer, is tried again without its leading
/// folders, and last in `textures`. A URL is never followed.
std::optional<std::filesystem::path> find_sibling(const std::filesystem::path& referrer, std::string_view name);

/// The same for a file that `referrer` cannot be read without: fails, naming both.
std::filesystem::path require_sibling(const std::filesystem::path& referrer, std::string_view name);

}  // namespace scanlight::io
