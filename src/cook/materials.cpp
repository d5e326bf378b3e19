#include "cook/materials.h"

#include <tbb/parallel_for.h>

#include <cstring>
#include <map>

#include "base/fail.h"
#include "math/packing.h"

namespace scanlight {
namespace {

/// Averages blocks of about 2 x 2 texels; colour as squares, as the sampler mixes it.
void halve(const Word* large, int width, int height, bool srgb, Word* small) {
  const int columns = max(width / 2, 1), rows = max(height / 2, 1);
  tbb::parallel_for(0, rows, [&](int y) {
    const std::int64_t y0 = std::int64_t{y} * height / rows, y1 = std::int64_t{y + 1} * height / rows;
    for (int x = 0; x < columns; ++x) {
      const int x0 = 2 * x, x1 = x + 1 == columns ? width : x0 + 2;
      std::array<int, 4> sums{};
      for (std::int64_t row = y0; row < y1; ++row) {
        for (int column = x0; column < x1; ++column) {
          for (int channel = 0; channel < 4; ++channel) {
            const int value = bit_field(static_cast<int>(large[row * width + column]), 8 * channel, 8);
            sums[channel] += srgb && channel < 3 ? value * value : value;
          }
        }
      }
      const float share = 1.0F / static_cast<float>((y1 - y0) * (x1 - x0));
      Word texel = 0;
      for (int channel = 0; channel < 4; ++channel) {
        const float mean = static_cast<float>(sums[channel]) * share;
        texel |= static_cast<Word>(std::lrint(srgb && channel < 3 ? std::sqrt(mean) : mean)) << (8 * channel);
      }
      small[std::int64_t{y} * columns + x] = texel;
    }
  });
}

class TextureShelf {
 public:
  /// Its offsets count from the first texel.
  TextureRecord add(const Texture& texture, bool srgb) {
    if (!texture.image) return {};
    const auto [entry, added] = known_.try_emplace({texture.image.get(), srgb});
    if (added) entry->second = append(*texture.image, srgb);
    TextureRecord record = entry->second;
    record.wrap_u = texture.wrap_u;
    record.wrap_v = texture.wrap_v;
    return record;
  }
  const Page& texels() const { return texels_; }

 private:
  TextureRecord append(const Image& image, bool srgb) {
    constexpr std::size_t kMostTexels = 2'000'000'000;
    const std::size_t count = image.rgba.size() / 4;
    if (max(image.width, image.height) >= 1 << TextureRecord::kMaxLevels || texels_.size() + 2 * count > kMostTexels) {
      fail("the textures are too large: the limits are 65,535 texels a side and 8 GB in all. Scale them down.");
    }
    TextureRecord record{image.width, image.height};
    for (int width = image.width, height = image.height;; width = max(width / 2, 1), height = max(height / 2, 1)) {
      const int level = record.levels++;
      record.first_word[level] = static_cast<int>(texels_.size());
      texels_.resize(texels_.size() + std::int64_t{width} * height);
      Word* const words = &texels_[record.first_word[level]];
      if (level == 0) {
        std::memcpy(words, image.rgba.data(), image.rgba.size());
      } else {
        halve(&texels_[record.first_word[level - 1]], max(image.width >> (level - 1), 1),
              max(image.height >> (level - 1), 1), srgb, words);
      }
      if (width == 1 && height == 1) return record;
    }
  }

  std::map<std::pair<const Image*, bool>, TextureRecord> known_;
  Page texels_;
};

MaterialRecord make_record(const Material& material, TextureShelf& shelf) {
  const auto unit = [](float value) { return clamp(value, 0.0F, 1.0F); };
  const Float4& color = material.base_color;
  return {.base_color = {unit(color[0]), unit(color[1]), unit(color[2])},
          .alpha = unit(color[3]),
          .emission = max(to_vec(material.emission), Vec3f{}),
          .metallic = unit(material.metallic),
          .roughness = unit(material.roughness),
          .normal_scale = material.normal_scale,
          .alpha_cutoff = material.alpha_cutoff,
          .alpha_mode = material.alpha_mode,
          .double_sided = material.double_sided ? 1U : 0U,
          .unlit = material.unlit ? 1U : 0U,
          .base_color_texture = shelf.add(material.base_color_texture, true),
          .emission_texture = shelf.add(material.emission_texture, true),
          .metallic_roughness_texture = shelf.add(material.metallic_roughness_texture, false),
          .normal_texture = shelf.add(material.normal_texture, false)};
}

}  // namespace

MaterialTable build_material_table(std::span<const Material* const> materials) {
  using Bits = std::array<Word, kMaterialWords>;
  TextureShelf shelf;
  MaterialTable table;
  std::map<Bits, std::uint16_t> known;
  std::vector<MaterialRecord> records;
  for (const Material* material : materials) {
    const MaterialRecord record = make_record(*material, shelf);
    const auto [entry, added] = known.try_emplace(std::bit_cast<Bits>(record), records.size());
    if (added) records.push_back(record);
    if (records.size() > 65535) fail("there are more than 65,535 different materials. Merge some, or split the file.");
    table.index_of.push_back(entry->second);
  }

  table.count = records.size();
  for (MaterialRecord& record : records) {
    for (TextureRecord* texture : record.textures()) {
      for (int level = 0; level < texture->levels; ++level)
        texture->first_word[level] += static_cast<int>(table.count) * kMaterialWords;
    }
    std::ranges::copy(std::bit_cast<Bits>(record), std::back_inserter(table.words));
  }
  table.words.insert(table.words.end(), shelf.texels().begin(), shelf.texels().end());
  return table;
}

}  // namespace scanlight
