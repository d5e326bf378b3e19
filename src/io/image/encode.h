// Encoders that store the given values as they are. Pixels that a format cannot hold are a UsageError.
#pragma once

#include <cstddef>

#include "base/file.h"

namespace scanlight::io {

enum class Sample { u8, u16, f32 };

/// Interleaved samples in the machine's byte order, top row first, without padding.
struct Pixels {
  const void* data = nullptr;
  int width = 0;
  int height = 0;
  int channels = 0;
  Sample type = Sample::u8;

  std::size_t sample_bytes() const { return type == Sample::u8 ? 1 : type == Sample::u16 ? 2 : 4; }
  std::size_t row_bytes() const { return sample_bytes() * channels * width; }
};

/// u8 or u16 with 1, 3 or 4 channels. Favours speed over size.
Bytes encode_png(const Pixels& pixels);

/// u8 with 1, 3 or 4 channels, of which the fourth is left out. Quality 95, with colour at full resolution.
Bytes encode_jpeg(const Pixels& pixels);
/// Quality 80, with colour at half resolution, for a picture that is seen only for a moment.
Bytes encode_small_jpeg(const Pixels& pixels);

/// f32, lossless. One channel is named Z; three or four are R, G, B and A.
Bytes encode_exr(const Pixels& pixels);

/// Any type. The shape is (height, width) for one channel and (height, width, channels) for more.
Bytes encode_npy(const Pixels& pixels);

}  // namespace scanlight::io
