// A mesh asset's materials in one block of words: the MaterialRecords, then the texels of every texture.
#pragma once

#include "format/cluster.h"
#include "scanlight/data.h"

namespace scanlight {

/// A chain of RGBA8 pictures, each half the size of the last (rounded down, at least 1), to 1x1.
struct TextureRecord {
  static constexpr int kMaxLevels = 16;
  std::int32_t width = 0, height = 0;
  std::int32_t levels = 0;  ///< 0 for no texture.
  Wrap wrap_u = Wrap::repeat, wrap_v = Wrap::repeat;
  std::int32_t first_word[kMaxLevels] = {};  ///< Of each level, from the start of the table.

  SL_HD bool present() const { return levels > 0; }
};

struct MaterialRecord {
  Vec3f base_color;
  float alpha = 1;
  Vec3f emission;
  float metallic = 0, roughness = 1, normal_scale = 1, alpha_cutoff = 0;
  AlphaMode alpha_mode = AlphaMode::opaque;
  std::uint32_t double_sided = 1, unlit = 0;
  TextureRecord base_color_texture, emission_texture, metallic_roughness_texture, normal_texture;

  SL_HD bool has_alpha_mask() const {
    return alpha_mode == AlphaMode::mask || (alpha_mode == AlphaMode::blend && base_color_texture.present());
  }
  std::array<TextureRecord*, 4> textures() {
    return {&base_color_texture, &emission_texture, &metallic_roughness_texture, &normal_texture};
  }
};

inline constexpr int kMaterialWords = sizeof(MaterialRecord) / sizeof(Word);

SL_HD const MaterialRecord& material_at(const Word* table, int index) {
  return reinterpret_cast<const MaterialRecord*>(table)[index];
}

}  // namespace scanlight
