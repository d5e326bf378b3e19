#pragma once

#include "light/film.h"

namespace scanlight {

/// The outputs of a batch of views, in the executor's memory. The film has their size. Any may be null.
struct PicturePlanes {
  Film film;
  float *depth_m = nullptr, *range_m = nullptr, *normals = nullptr;
  std::uint16_t* labels = nullptr;
  std::uint8_t* filled = nullptr;
  float* openness = nullptr;  ///< Ambient occlusion.

  PicturePlanes layers(int first, int count) const {
    const std::int64_t pixel = std::int64_t{first} * film.extent.width * film.extent.height;
    const auto shifted = [&](auto* values, int channels) {
      return values == nullptr ? values : values + channels * pixel;
    };
    return {film.layers(first, count), shifted(depth_m, 1), shifted(range_m, 1), shifted(normals, 3),
            shifted(labels, 1),        shifted(filled, 1),  shifted(openness, 1)};
  }
};

}  // namespace scanlight
