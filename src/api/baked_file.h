// Work that is stored beside a scene, and holds only for the scene as it was.
#pragma once

#include <optional>

#include "base/file.h"

namespace scanlight {

struct BakeFormat {
  std::string_view name;  ///< Such as "light": at most 8 letters.
  std::uint32_t version = 0;
};

/// `scene.yaml` gives `scene.light`, and `room.glb` gives `room.glb.light`.
std::filesystem::path baked_file_for(const std::filesystem::path& input, const BakeFormat& format);

/// Whole or not at all. It refuses to replace a file of another kind.
void write_baked_file(const std::filesystem::path& path, const BakeFormat& format, std::uint64_t fingerprint,
                      std::span<const std::byte> contents);

/// Nothing if it is for another fingerprint or version. Fails if it is missing, damaged or of another kind.
std::optional<Bytes> read_baked_file(const std::filesystem::path& path, const BakeFormat& format,
                                     std::uint64_t fingerprint);

}  // namespace scanlight
