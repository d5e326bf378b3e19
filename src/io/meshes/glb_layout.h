// Numbers fixed by the glTF 2.0 specification that both reading and writing need.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace scanlight::io::gltf {

/// Precedes the bytes of a chunk.
struct ChunkHeader {
  static constexpr std::uint32_t kJson = 0x4E4F534A, kBinary = 0x004E4942;

  std::uint32_t length;
  std::uint32_t type;
};

/// The start of a GLB file, up to the text of its JSON.
struct GlbHeader {
  static constexpr std::string_view kMagic = "glTF";

  std::array<char, 4> magic = {'g', 'l', 'T', 'F'};
  std::uint32_t version = 2;
  std::uint32_t length;
  ChunkHeader json;
};

enum class Component { int8 = 5120, uint8 = 5121, int16 = 5122, uint16 = 5123, uint32 = 5125, float32 = 5126 };

enum class Mode { points, lines, line_loop, line_strip, triangles, triangle_strip, triangle_fan };

/// An accessor's type by how many components it has.
inline constexpr std::array<std::string_view, 17> kTypeOfWidth = {
    "", "SCALAR", "VEC2", "VEC3", "VEC4", "", "", "", "", "", "", "", "", "", "", "", "MAT4"};

/// A sampler's wrap codes, in the order of Wrap.
inline constexpr std::array<std::uint64_t, 3> kWrapCodes = {10497, 33071, 33648};

inline constexpr const char* kSplatting = "KHR_gaussian_splatting";

}  // namespace scanlight::io::gltf
