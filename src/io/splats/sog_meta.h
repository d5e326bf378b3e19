// What the JSON files of SOG say, checked and with the two versions made alike.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "io/splats/batch.h"
#include "io/splats/sog_bundle.h"

namespace scanlight::io {

/// `meta.json`: splats stored a pixel each in several images.
struct SogMeta {
  /// The final value for each byte. Version 2 lists these; version 1 gives a range.
  using Table = std::array<float, 256>;
  enum ImageRole { means_low, means_high, quaternions, scales, colors, sh_palette, sh_labels };

  std::uint64_t count = 0;
  /// Version 1 leaves the degree to the width of the palette image, and 3 stands here if there is one.
  SplatStyle style;
  bool states_sh_degree = false;
  std::vector<std::string> images;  ///< By ImageRole; the last two only above degree 0.
  Double3 log_position_low{};
  Double3 log_position_high{};
  std::array<Table, 3> scale{};
  std::array<Table, 3> color{};
  Table opacity{};
  Table sh{};
  std::uint64_t palette_size = 1 << 16;
};

/// `lod-meta.json`: which splats of which files make up the finest level and the environment.
struct SogIndex {
  struct Range {
    std::uint64_t first = 0;
    std::uint64_t count = 0;
  };
  struct Part {
    std::filesystem::path path;
    std::vector<Range> ranges;  ///< Ascending and disjoint; empty for the whole file.
  };

  std::vector<Part> parts;
};

std::variant<SogMeta, SogIndex> parse_sog_description(const SogBundle& bundle);

}  // namespace scanlight::io
