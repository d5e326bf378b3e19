// Points, splats and meshes as plain arrays. An optional array is either empty or has one entry per element.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "scanlight/error.h"

namespace scanlight {

using Double3 = std::array<double, 3>;
using Float2 = std::array<float, 2>;
using Float3 = std::array<float, 3>;
using Float4 = std::array<float, 4>;
using Rgb8 = std::array<std::uint8_t, 3>;

enum class Kind { points, splats, mesh };

enum class Axis { x, y, z, minus_x, minus_y, minus_z };

struct Points {
  std::vector<Double3> positions;          ///< Metres.
  std::vector<Rgb8> colors;                ///< Optional, sRGB.
  std::vector<std::uint16_t> intensities;  ///< Optional, in the sensor's own scale.
  std::vector<std::uint8_t> classes;       ///< Optional.
  std::vector<Float3> normals;             ///< Optional; a zero vector means unknown.
};

struct Splats {
  std::vector<Double3> positions;  ///< Metres.
  std::vector<Float3> scales;      ///< Standard deviations in metres, not their logarithms.
  std::vector<Float4> rotations;   ///< Quaternions w, x, y, z, of any length but zero.
  std::vector<float> opacities;    ///< 0 to 1, not logits.
  /// (sh_degree + 1)^2 RGB coefficients a splat, in the basis of 3DGS: colour = 0.5 + 0.28209 * first + ...
  std::vector<Float3> sh;
  int sh_degree = 0;         ///< 0 to 3.
  bool antialiased = false;  ///< Trained with opacity compensation for the screen-space filter.
};

/// 8-bit RGBA, top row first.
struct Image {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> rgba;
};

enum class Wrap { repeat, clamp, mirror };

struct Texture {
  std::shared_ptr<const Image> image;  ///< Null for no texture.
  Wrap wrap_u = Wrap::repeat;
  Wrap wrap_v = Wrap::repeat;
};

enum class AlphaMode { opaque, mask, blend };

/// The metallic-roughness model of glTF. Factors are linear and multiply their textures.
struct Material {
  std::string name;
  Float4 base_color = {0.8F, 0.8F, 0.8F, 1};
  Float3 emission = {0, 0, 0};
  float metallic = 0;
  float roughness = 1;
  AlphaMode alpha_mode = AlphaMode::opaque;
  float alpha_cutoff = 0.5F;
  bool double_sided = true;
  bool unlit = false;
  Texture base_color_texture;          ///< sRGB, with alpha.
  Texture emission_texture;            ///< sRGB.
  Texture metallic_roughness_texture;  ///< Roughness in green, metalness in blue.
  Texture normal_texture;              ///< Tangent space.
  float normal_scale = 1;
};

struct Mesh {
  std::vector<Double3> positions;                       ///< Metres.
  std::vector<std::array<std::uint32_t, 3>> triangles;  ///< Counter-clockwise seen from the front.
  std::vector<Float3> normals;                          ///< Optional; without them the mesh is shaded flat.
  std::vector<Float2> uvs;                              ///< Optional; (0, 0) is the texture's top left corner.
  std::vector<Float4> colors;                           ///< Optional, linear RGBA; multiplies the base colour.
  Material material;
};

enum class LightType { point, spot, directional };

/// A lamp as in glTF. A white matte surface that faces one of intensity pi from a metre away is just white.
struct SCANLIGHT_API Light {
  LightType type = LightType::point;
  Double3 position = {0, 0, 0};
  Double3 direction = {0, 0, -1};  ///< The way its light goes.
  Double3 color = {1, 1, 1};       ///< Linear.
  double intensity = 100;
  std::optional<double> range;
  double inner_angle = 30, outer_angle = 45;  ///< Degrees from a spot's axis at which it starts to fade, and ends.
};

}  // namespace scanlight
