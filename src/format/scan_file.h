// The .scan container. docs/scan-format.md is the specification.
#pragma once

#include <filesystem>

#include "format/asset_writer.h"

namespace scanlight {

inline constexpr std::uint32_t kScanVersion = 1;
inline constexpr std::string_view kScanMagic = "\x89SCAN\r\n\x1A";

/// The file appears only when finish() succeeds, which then opens it.
std::unique_ptr<AssetWriter> write_to_scan_file(const std::filesystem::path& path);

/// Reads and checks the tables. Pages are read, and checked, when they are asked for.
std::shared_ptr<const PagedAsset> open_scan_file(const std::filesystem::path& path);

/// Changes a file in place, so it should not have its final name yet.
void add_scan_collider(const std::filesystem::path& path, std::span<const std::byte> collider);

/// What reads those bytes; empty if the file has none.
std::function<Bytes()> find_scan_collider(const std::filesystem::path& path);

}  // namespace scanlight
