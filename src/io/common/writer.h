#pragma once

#include <cstdint>

#include "io/common/reader.h"
#include "math/box.h"

namespace scanlight::io {

/// What a writer knows before the first batch. Every batch has exactly the arrays named here.
struct WritePlan {
  std::uint64_t count = 0;
  Box3d bounds_m;  ///< Holds every position, though perhaps not tightly.
  Axis up = Axis::z;
  Georeference georeference;
  bool has_colors = false;
  bool has_intensities = false;
  bool has_classes = false;
  bool has_normals = false;
  int sh_degree = 0;
  bool antialiased = false;
};

/// Writes one file from batches of Points or Splats. Nothing appears under the file's name before finish().
template <class Batch>
class Writer {
 public:
  virtual ~Writer() = default;
  virtual void add(const Batch& batch) = 0;
  /// Returns one sentence for each thing that the format could not keep.
  virtual std::vector<std::string> finish() = 0;
};

}  // namespace scanlight::io
