// Points from binary records whose layout is described by the file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/file.h"
#include "io/points/raw_points.h"

namespace scanlight::io {

/// Loads one little-endian number.
using LoadNumber = double (*)(const std::byte*);

/// `kind` is 'I', 'U' or 'F' for signed, unsigned or floating point. Null if there is no such type.
LoadNumber number_loader(char kind, std::uint64_t bytes);

/// Point i has the value load(offset + i * stride) * scale + shift.
struct BinaryColumn {
  Field field;
  LoadNumber load;
  std::size_t offset;
  std::size_t stride;
  double scale = 1;
  double shift = 0;
};

/// Gives `count` points of `bytes`, which must hold them, in batches.
void read_columns(std::span<const std::byte> bytes, const std::vector<BinaryColumn>& columns, std::size_t count,
                  const TakeBatch& take);

/// The same for records that start at `offset` in a file. The columns all have the record's size as their stride.
void read_columns(const InputFile& file, std::uint64_t offset, const std::vector<BinaryColumn>& columns,
                  std::uint64_t count, const TakeBatch& take);

}  // namespace scanlight::io
