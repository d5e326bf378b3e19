// Numbers and names fixed by the glTF 2.0 specification that both reading and writing need.
#pragma once

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <string>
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

constexpr std::size_t component_bytes(Component component) {
  return component <= Component::uint8 ? 1 : component <= Component::uint16 ? 2 : 4;
}

enum class Mode { points, lines, line_loop, line_strip, triangles, triangle_strip, triangle_fan };

/// An accessor's type by how many components it has.
inline constexpr std::array<std::string_view, 17> kTypeOfWidth = {
    "", "SCALAR", "VEC2", "VEC3", "VEC4", "", "", "", "", "", "", "", "", "", "", "", "MAT4"};

/// A sampler's wrap codes, in the order of Wrap.
inline constexpr std::array<std::uint64_t, 3> kWrapCodes = {10497, 33071, 33648};

inline constexpr const char* kSplatting = "KHR_gaussian_splatting";

inline std::string splat_attribute(std::string_view name) { return fmt::format("{}:{}", kSplatting, name); }

/// The attribute of an SH coefficient, counted across all degrees.
inline std::string sh_attribute(int coefficient) {
  const int degree = static_cast<int>(std::sqrt(coefficient));
  return splat_attribute(fmt::format("SH_DEGREE_{}_COEF_{}", degree, coefficient - degree * degree));
}

}  // namespace scanlight::io::gltf
