#include "io/meshes/mtl.h"

#include <algorithm>
#include "io/image/decode.h"

#include "io/meshes/statement_reader.h"
#include "math/scalar.h"

namespace scanlight::io {
namespace {

struct Map {
  std::string file;  ///< Empty for no map.
  Float2 scale = {1, 1};
  Float2 offset = {0, 0};
  Wrap wrap = Wrap::repeat;
};

/// A material as the file states it. Its statements may come in any order, and some depend on others.
struct Definition {
  std::optional<Float3> diffuse, emission;
  std::optional<float> dissolve;
  float transparency = 0;
  float metallic = 0;
  float roughness = 1;
  Map diffuse_map, emission_map, normal_map, dissolve_map;
};

Float3 read_color(StatementReader& in) {
  const auto red = static_cast<float>(in.number());
  const std::optional<double> green = in.optional_number();
  if (green) return {red, static_cast<float>(*green), static_cast<float>(in.number())};
  if (!in.word().empty()) in.lines().fail("a colour is one number or three. Correct the line.");
  return {red, red, red};
}

Float2 read_uv_option(StatementReader& in, double fallback) {
  const Float2 uv = {static_cast<float>(in.number()), static_cast<float>(in.optional_number().value_or(fallback))};
  in.optional_number();
  return uv;
}

Map read_map(StatementReader& in) {
  constexpr std::string_view kWithOneArgument[] = {"-blendu",  "-blendv", "-bm",   "-boost",     "-cc",
                                                   "-imfchan", "-texres", "-type", "-colorspace"};
  Map map;
  while (true) {
    map.file = in.rest();
    const std::string_view option = in.word();
    if (option == "-s") {
      map.scale = read_uv_option(in, 1);
    } else if (option == "-o") {
      map.offset = read_uv_option(in, 0);
    } else if (option == "-t" || option == "-mm") {
      read_uv_option(in, 0);
    } else if (option == "-clamp") {
      map.wrap = in.word() == "on" ? Wrap::clamp : Wrap::repeat;
    } else if (std::ranges::count(kWithOneArgument, option) > 0) {
      in.word();
    } else {
      map.file = unquoted(map.file);
      return map;
    }
  }
}

void read_statement(StatementReader& in, Definition& material) {
  if (in.is("kd")) material.diffuse = read_color(in);
  if (in.is("ke")) material.emission = read_color(in);
  if (in.is("d") && in.rest().starts_with("-halo")) in.word();
  if (in.is("d")) material.dissolve = in.number();
  if (in.is("tr")) material.transparency = in.number();
  if (in.is("pm")) material.metallic = in.number();
  if (in.is("pr")) material.roughness = in.number();
  if (in.is("map_kd")) material.diffuse_map = read_map(in);
  if (in.is("map_ke")) material.emission_map = read_map(in);
  if (in.is("map_d")) material.dissolve_map = read_map(in);
  if (in.is("norm")) material.normal_map = read_map(in);
}

/// An opacity map keeps its values in alpha if it has any, and else in grey.
Image with_opacity(Image color, const Image& opacity) {
  std::size_t channel = 0;
  for (std::size_t i = 3; i < opacity.rgba.size(); i += 4) channel = opacity.rgba[i] < 255 ? 3 : channel;
  if (color.rgba.empty()) color = {opacity.width, opacity.height, std::vector<std::uint8_t>(opacity.rgba.size(), 255)};
  for (std::int64_t y = 0; y < color.height; ++y) {
    for (std::int64_t x = 0; x < color.width; ++x) {
      const std::int64_t nearest = y * opacity.height / color.height * opacity.width + x * opacity.width / color.width;
      color.rgba[4 * (y * color.width + x) + 3] = opacity.rgba[4 * nearest + channel];
    }
  }
  return color;
}

MtlMaterial convert(const std::string& name, const Definition& stated, const std::filesystem::path& path,
                    TextureLoader& textures) {
  const auto texture_of = [&](const Map& map) {
    if (map.file.empty()) return Texture{};
    const auto load = [path, file = map.file] { return read_sibling_image(path, file); };
    return Texture{textures.request_file(map.file, load), map.wrap, map.wrap};
  };
  // Exporters write black, or nothing, for a colour that a texture replaces.
  const auto factor_of = [](const std::optional<Float3>& color, const Map& map, const Float3& fallback) {
    return !map.file.empty() && color.value_or(Float3{}) == Float3{} ? Float3{1, 1, 1} : color.value_or(fallback);
  };

  Material material{.name = name, .metallic = stated.metallic, .roughness = stated.roughness};
  const Float3 grey = {material.base_color[0], material.base_color[1], material.base_color[2]};
  std::ranges::copy(factor_of(stated.diffuse, stated.diffuse_map, grey), material.base_color.begin());
  // Some exporters write `Tr 1` for opaque, and nobody exports a surface in order to hide it.
  material.base_color[3] = clamp(stated.dissolve.value_or(stated.transparency < 1 ? 1 - stated.transparency : 1), 0, 1);
  material.emission = factor_of(stated.emission, stated.emission_map, {});
  material.base_color_texture = texture_of(stated.diffuse_map);
  material.emission_texture = texture_of(stated.emission_map);
  material.normal_texture = texture_of(stated.normal_map);
  if (const std::string& opacity = stated.dissolve_map.file; !opacity.empty()) {
    material.alpha_mode = AlphaMode::mask;
    const std::string& color = stated.diffuse_map.file;
    if (opacity != color) {
      material.base_color_texture.image =
          textures.request(color.empty() ? opacity + " as opacity" : color + " with " + opacity, [=] {
            return with_opacity(color.empty() ? Image{} : decode_image(read_sibling_image(path, color)),
                                decode_image(read_sibling_image(path, opacity)));
          });
    }
  }
  if (material.base_color[3] < 1) material.alpha_mode = AlphaMode::blend;
  return {std::move(material), stated.diffuse_map.scale, stated.diffuse_map.offset};
}

}  // namespace

void read_mtl(const InputFile& file, MaterialLibrary& library, TextureLoader& textures,
              std::vector<std::string>& notes) {
  std::map<std::string, Definition> definitions;
  Definition* current = nullptr;
  StatementReader in(file);
  while (in.next()) {
    if (in.is("newmtl")) {
      current = &(definitions[std::string(in.rest())] = {});
    } else if (current != nullptr) {
      try {
        read_statement(in, *current);
      } catch (const Error& error) {
        notes.push_back(fmt::format("A statement was left out of {}", error.what()));
      }
    }
  }
  in.finish(notes);
  for (const auto& [name, stated] : definitions) library[name] = convert(name, stated, file.path(), textures);
}

}  // namespace scanlight::io
