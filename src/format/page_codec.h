// Pages as a file stores them. docs/scan-format.md is the specification.
#pragma once

#include <optional>

#include "base/file.h"
#include "format/asset.h"

namespace scanlight {

/// Gathers like bytes of like planes, which then compress well, into one Zstandard frame.
Bytes pack_page(const Page& page, std::uint32_t cluster_count);

/// Nothing, unless the bytes give a page that kernels can read without leaving it.
std::optional<Page> unpack_page(std::span<const std::byte> bytes, const PageInfo& page, const AssetInfo& asset);

Bytes pack_materials(const Page& table);
std::optional<Page> unpack_materials(std::span<const std::byte> bytes, std::uint32_t material_count);

}  // namespace scanlight
