// Splats that change every frame.
#pragma once

#include "scanlight/asset.h"
#include "scanlight/camera.h"

namespace scanlight {

/// Rows of numbers in the caller's memory. The numbers of one row are adjacent.
struct Column {
  enum class Type { float32, float16, int32, int64 };

  const void* data = nullptr;  ///< Null if it is not given.
  std::int64_t row_bytes = 0;  ///< From the start of one row to that of the next.
  Type type = Type::float32;
  Device device = Device::cpu;
};

/// The columns mean what those of Splats do, and hold float32 or float16.
struct SplatArrays {
  static constexpr std::int64_t kLargestCapacity = 100'000'000;

  std::int64_t capacity = 0;  ///< The rows of each column.
  Column positions, opacities;
  Column scales, rotations;
  Column covariances;  ///< xx, xy, xz, yy, yz, zz, in place of scales and rotations.
  Column sh;
  int sh_degree = 0;
  Column colors;  ///< sRGB from 0 to 1, in place of sh.
  Column count;   ///< One integer: how many rows are drawn. Without it, all are.
  bool antialiased = false;
  std::shared_ptr<const void> owner;  ///< Held for as long as the columns are read.
};

/// What a frame is about to show.
struct SplatRequest {
  double clock = 0;  ///< The setting of that name.
  Camera camera = Camera::pinhole(1920, 1080, 60);
  Pose camera_from_object = kIdentity;
};

using SplatSource = std::function<SplatArrays(const SplatRequest&)>;

/// An asset that shows whatever the arrays hold when a frame is rendered. Work that writes them on a GPU must be on the
/// default stream, or complete.
SCANLIGHT_API Asset live_splats(const SplatArrays& arrays);

/// The same from a function, which is called now, and then for each frame, or with `per_view` for each view. It must
/// keep to one capacity, degree and `antialiased`, and must not use a scene that shows it.
SCANLIGHT_API Asset live_splats(SplatSource source, bool per_view = false);

}  // namespace scanlight
