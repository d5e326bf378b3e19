#pragma once

#include "format/point_planes.h"

namespace scanlight {

struct PointRecord {
  static constexpr std::uint16_t kNoNormal = 0xFFFF;  ///< pack_direction never gives it.

  Vec3d position_m;
  Word color = 0;  ///< As in the colour plane.
  std::uint16_t intensity = 0;
  std::uint16_t normal = kNoNormal;
};
static_assert(sizeof(PointRecord) == 32);

inline std::uint16_t pack_point_normal(const Vec3f& normal) {
  return pack_direction<PointPlanes<Word>::kNormalBits>(normal);
}

}  // namespace scanlight
